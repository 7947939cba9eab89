#include "sql/partition/classic_partitions.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "sql/expression/expressions.h"
#include "sql/partition/classic_elements.h"
#include "sql/partition/hierarchy.h"
#include "sql/partition/inherited_constraints.h"
#include "sql/partition/partition_bounds.h"
#include "sql/partition/partition_keys.h"
#include "sql/statement/alter_table.h"
#include "sql/statement/schema_objects.h"
#include "sql/statement/truncate.h"
#include "sql/warehouse/default_distribution.h"
#include "types/text/utf8.h"

namespace hotshard::sql {
namespace {

using TablePointer = std::shared_ptr<const Table>;

constexpr size_t max_made_partitions = 8192;
constexpr size_t max_name_bytes = 63;

/// The first level becomes the table's PARTITION BY.
Partitioning partitioning_of(const Definer& definer, const Table& table,
                             std::span<const SubpartitionLevel> levels) {
  return with_position(-1, [&] {
    const std::string text = "CREATE TABLE t () PARTITION BY " + levels[0].key;
    const ParseTree tree(text);
    const PartitionSpec& syntax = *as<CreateStmt>(tree.root()).partspec;
    if (length(syntax.partParams) > 1 || syntax.strategy == PARTITION_STRATEGY_HASH)
      unsupported("a list of partitions by hash, or by several columns,");
    Partitioning partitioning = read_partitioning(definer, table, syntax, text);
    partitioning.levels = {levels.begin() + 1, levels.end()};
    return partitioning;
  });
}

/// Binds a list of values for the key, or with no key of whatever types they have.
ExpressionIds bind_values(Binder& binder, const std::string& text, const PartitionKey* key) {
  return with_position(-1, [&] {
    const ParseTree tree(concat("VALUES (", text, "\n)"));
    ExpressionIds values;
    for (const Node* node : Items(Items(as<SelectStmt>(tree.root()).valuesLists)[0])) {
      values.push_back(key != nullptr ? bind_bound_value(binder, node, *key)
                                      : bind_standalone(binder, node, "EVERY"));
    }
    return values;
  });
}

/// As in `sales_1_prt_north`: the parent, the level, and the name or number.
std::string table_name_of(const Catalog& catalog, const Table& parent, std::string_view name) {
  size_t level = 1;
  for (TablePointer above = parent_of(catalog, parent); above; above = parent_of(catalog, *above))
    ++level;
  const std::string suffix = concat('_', level, "_prt_", name);
  std::string prefix = parent.name.name;
  while (prefix.size() + suffix.size() > max_name_bytes && !prefix.empty())
    prefix.resize(skip_characters(prefix, count_characters(prefix) - 1));
  return prefix + suffix;
}

/// Makes the partitions of one table from a list.
class PartitionMaker {
 public:
  PartitionMaker(Definer& definer, TablePointer parent)
      : definer_(definer),
        parent_(std::move(parent)),
        key_(parent_->partitioning->keys[0]),
        binder_(definer.context, definer.catalog) {}

  void make(std::vector<ClassicElement> elements) {
    // Greenplum numbers the default partition first.
    const auto rest = std::ranges::find_if(elements, &ClassicElement::is_default);
    if (rest != elements.end()) std::rotate(elements.begin(), rest, rest + 1);
    const Partitioning& partitioning = *parent_->partitioning;
    for (size_t i = 0; i < elements.size(); ++i) {
      const ClassicElement& element = elements[i];
      const bool is_list = partitioning.strategy == PartitionStrategy::list;
      if (element.is_default) {
        add(element, element.name, {.is_default = true});
      } else if (is_list == element.values.empty() || partitioning.keys.size() > 1 ||
                 partitioning.strategy == PartitionStrategy::hash) {
        fail("42P16", concat("invalid boundary specification for a partition of ",
                             quoted(parent_->name.name)));
      } else if (is_list) {
        add(element, element.name, list_bound(values_of(element.values), key_.type.id));
      } else {
        add_ranges(element, i + 1 < elements.size() ? &elements[i + 1] : nullptr);
      }
    }
  }

 private:
  std::vector<Value> values_of(const std::string& text) {
    return evaluate_bound_values(binder_, bind_values(binder_, text, &key_));
  }

  Cut cut_at(const std::string& text, bool is_after) {
    std::vector<Value> values = values_of(text);
    if (values.size() != 1 || is_null(values[0]))
      fail("42P17", "START and END take one value that is not NULL");
    return {is_after ? Cut::Kind::after : Cut::Kind::before, std::move(values[0])};
  }

  /// An open end meets the nearest partition that the table has on that side.
  [[nodiscard]] Cut open_end(const Cut& other_end, bool is_upper) const {
    Cut nearest{is_upper ? Cut::Kind::maximum : Cut::Kind::minimum};
    const int side = is_upper ? 1 : -1;
    for (const TablePointer& sibling : children_of(definer_.catalog, *parent_)) {
      if (sibling->bound->is_default) continue;
      const Cut& edge = (is_upper ? sibling->bound->lower : sibling->bound->upper)[0];
      if (side * compare_cuts(edge, other_end, key_.type.id) > 0 &&
          side * compare_cuts(edge, nearest, key_.type.id) < 0) {
        nearest = edge;
      }
    }
    return nearest;
  }

  void add_ranges(const ClassicElement& element, const ClassicElement* next) {
    if (!element.every.empty() && (element.start.empty() || element.end.empty()))
      fail("42P16", "EVERY clause requires START and END");
    Cut lower;
    if (!element.start.empty()) lower = cut_at(element.start, element.excludes_start);
    const Cut upper = !element.end.empty() ? cut_at(element.end, element.includes_end)
                      : next != nullptr && !next->start.empty()
                          ? cut_at(next->start, next->excludes_start)
                          : open_end(lower, true);
    if (element.start.empty()) lower = open_end(upper, false);
    // A dump lists each partition by itself, and keeps the EVERY that once made it.
    if (element.every.empty() || !element.table_name.empty())
      return add(element, element.name, {.lower = {lower}, .upper = {upper}});
    size_t number = 0;
    for (Cut& end : steps(lower, upper, element.every)) {
      add(element, element.name.empty() ? "" : concat(element.name, '_', ++number),
          {.lower = {lower}, .upper = {end}});
      lower = std::move(end);
    }
  }

  /// The ends of the partitions. Each is counted from the start, so short months cause no drift.
  std::vector<Cut> steps(const Cut& lower, const Cut& upper, const std::string& every) {
    Builder& build = binder_.build;
    ExpressionId step = bind_values(binder_, every, nullptr)[0];
    if (build.is_untyped(step))
      step = build.convert(step, is_datetime(key_.type.id) ? TypeId::interval : key_.type.id);
    const ExpressionId start = build.constant(lower.value, key_.type);
    std::vector<Cut> ends;
    for (size_t batch = 16; ends.size() <= max_made_partitions; batch *= 2) {
      ExpressionIds values;
      for (size_t i = 1; i <= batch; ++i) {
        const ExpressionId count = build.integer(static_cast<int64_t>(ends.size() + i));
        values.push_back(
            build.cast(build.call("+", {start, build.call("*", {step, count})}), key_.type));
      }
      // One that overflows lies past the end.
      for (std::optional<Value>& value : definer_.context.fold(binder_.plan.expressions, values)) {
        if (value && is_null(*value)) fail("42P17", "EVERY must not be NULL");
        Cut end = value ? Cut{lower.kind, std::move(*value)} : upper;
        if (compare_cuts(end, ends.empty() ? lower : ends.back(), key_.type.id) <= 0)
          fail("42P17", "EVERY must lead from START towards END");
        const bool is_last = compare_cuts(end, upper, key_.type.id) >= 0;
        ends.push_back(is_last ? upper : end);
        if (is_last) return ends;
      }
    }
    fail_too_many();
  }

  [[noreturn]] static void fail_too_many() {
    fail("54000", concat("a statement can make at most ", max_made_partitions, " partitions"));
  }

  void add(const ClassicElement& element, const std::string& name, PartitionBound bound) {
    Catalog& catalog = definer_.catalog;
    if (catalog.next_oid - definer_.context.catalog.next_oid > max_made_partitions) fail_too_many();
    Table table{.oid = catalog.next_oid++, .name = {parent_->name.schema, element.table_name}};
    for (++number_; table.name.name.empty();) {
      table.name.name = table_name_of(catalog, *parent_, name.empty() ? concat(number_) : name);
      if (!name.empty() || !definer_.search_path().exists(table.name)) break;
      table.name.name.clear();
      ++number_;
    }
    if (!definer_.claim(table.name, false, -1)) return;
    const std::vector<SubpartitionLevel>& levels = parent_->partitioning->levels;
    if (levels.empty() && !element.subpartitions.empty())
      fail("42P16", "subpartitions are listed, but there is no SUBPARTITION BY");
    start_partition(definer_, table, *parent_, std::move(bound));
    if (!levels.empty())
      table.partitioning = std::make_shared<Partitioning>(partitioning_of(definer_, table, levels));
    inherit_constraints(definer_, table, *parent_);
    distribute_by_default(definer_, table, parent_.get());
    const TablePointer stored = definer_.store(std::move(table));
    check_default_partition(definer_, *stored);
    if (levels.empty()) return;
    const std::string& listed =
        element.subpartitions.empty() ? levels[0].elements : element.subpartitions;
    if (listed.empty())
      fail("42P16", concat("no subpartitions are given for ", quoted(stored->name.name)));
    PartitionMaker(definer_, stored).make(ClassicReader(listed).take_elements());
  }

  Definer& definer_;
  TablePointer parent_;
  const PartitionKey& key_;
  Binder binder_;
  size_t number_ = 0;
};

void require_partitioned(const Table& table) {
  if (!table.partitioning)
    fail("42809", concat("table ", quoted(table.name.name), " is not partitioned"));
}

TablePointer partition_for(Definer& definer, const Table& parent, const Tables& partitions,
                           const std::string& text) {
  if (ClassicReader reader(text); reader.take("rank")) {
    const auto rank = std::get<int64_t>(parse_value(reader.take_group(), {TypeId::int4}));
    const bool exists = rank >= 1 && std::cmp_less_equal(rank, partitions.size()) &&
                        !partitions[rank - 1]->bound->lower.empty();
    return exists ? partitions[rank - 1] : nullptr;
  }
  const Partitioning& partitioning = *parent.partitioning;
  Binder binder(definer.context, definer.catalog);
  const std::vector<Value> key =
      evaluate_bound_values(binder, bind_values(binder, text, partitioning.keys.data()));
  if (key.size() != 1 || partitioning.keys.size() != 1) unsupported("FOR with several values");
  std::vector<const PartitionBound*> bounds;
  for (const TablePointer& table : partitions) bounds.push_back(table->bound.get());
  const PartitionIndex index(partitioning.strategy, partitioning.types(), std::move(bounds));
  const std::optional<uint32_t> found = index.find(key);
  return found && found != index.default_partition() ? partitions[*found] : nullptr;
}

/// Reads `DEFAULT PARTITION`, `PARTITION name` or `PARTITION FOR (…)`. Null after IF EXISTS.
TablePointer take_partition(Definer& definer, const Table& parent, ClassicReader& reader) {
  require_partitioned(parent);
  const bool is_default = reader.take("default");
  reader.expect("partition");
  const bool may_lack = reader.take("if") && reader.take("exists");
  const Tables partitions = children_of(definer.catalog, parent);
  std::string what = "default partition";
  TablePointer found;
  if (is_default) {
    if (!partitions.empty() && partitions.back()->bound->is_default) found = partitions.back();
  } else if (reader.take("for")) {
    const std::string value = reader.take_group();
    what = concat("partition for (", value, ')');
    found = partition_for(definer, parent, partitions, value);
  } else {
    const std::string name = reader.take_name();
    what = concat("partition ", quoted(name));
    const std::string table_name = table_name_of(definer.catalog, parent, name);
    for (const TablePointer& table : partitions) {
      if (table->name.name == table_name) found = table;
    }
  }
  if (found) return found;
  const std::string message = concat(what, " of ", quoted(parent.name.name), " does not exist");
  if (!may_lack) fail("42704", message);
  definer.notice(message + ", skipping");
  return nullptr;
}

void set_template(Definer& definer, const Table& table, const std::string& elements) {
  require_partitioned(table);
  auto partitioning = std::make_shared<Partitioning>(*table.partitioning);
  if (partitioning->levels.empty()) {
    // A dump of Greenplum 7 attaches the subpartitions, and so declares no level.
    return definer.note_no_effect("SET SUBPARTITION TEMPLATE without SUBPARTITION BY");
  }
  partitioning->levels[0].elements = Tokens(elements).size() == 0 ? "" : elements;
  Table changed = table;
  changed.partitioning = std::move(partitioning);
  definer.store(std::move(changed));
}

/// The tables beneath it that are named after it follow.
void rename_partition(Definer& definer, const Table& parent, const TablePointer& partition,
                      const std::string& name) {
  const std::string renamed = table_name_of(definer.catalog, parent, name);
  for (const TablePointer& each : descendants_of(definer.catalog, partition)) {
    if (!each->name.name.starts_with(partition->name.name)) continue;
    Table table = *each;
    table.name.name.replace(0, partition->name.name.size(), renamed);
    if (!definer.claim(table.name, false, -1)) continue;
    definer.catalog.tables.erase(each->name);
    definer.store(std::move(table));
  }
}

}  // namespace

Partitioning read_classic_partitioning(const Definer& definer, const Table& table,
                                       std::string_view clause) {
  return partitioning_of(definer, table, ClassicReader(clause).take_levels());
}

void create_classic_partitions(Definer& definer, const TablePointer& table,
                               std::string_view clause) {
  ClassicReader reader(clause);
  reader.take_levels();
  const std::string listed = reader.take_group();
  reader.expect_end();
  PartitionMaker(definer, table).make(ClassicReader(listed).take_elements());
}

void alter_classic_partitions(Definer& definer, const QualifiedName& name,
                              std::string_view action) {
  ClassicReader reader(action);
  TablePointer table = definer.catalog.tables.at(name);
  while (table && reader.take("alter")) table = take_partition(definer, *table, reader);
  if (!table) return;
  const std::string verb = reader.take_name();
  if (verb == "add") {
    require_partitioned(*table);
    PartitionMaker(definer, table).make({reader.take_element()});
  } else if (verb == "set" && reader.take("subpartition") && reader.take("template")) {
    set_template(definer, *table, reader.take_group());
  } else if (verb == "drop" || verb == "truncate") {
    const TablePointer partition = take_partition(definer, *table, reader);
    const DropBehavior behavior =
        !reader.take("restrict") && reader.take("cascade") ? DROP_CASCADE : DROP_RESTRICT;
    if (partition && verb == "drop") drop_relations(definer, {partition->name}, "table", behavior);
    if (partition && verb == "truncate")
      truncate(definer, descendants_of(definer.catalog, partition), false, behavior);
  } else if (verb == "rename") {
    const TablePointer partition = take_partition(definer, *table, reader);
    reader.expect("to");
    if (partition) rename_partition(definer, *table, partition, reader.take_name());
  } else {
    throw SqlError{"0A000", concat(to_upper(verb), " PARTITION is not supported"), "",
                   "Use DETACH PARTITION and ATTACH PARTITION."};
  }
  reader.expect_end();
}

}  // namespace hotshard::sql
