#include "sql/partition/partition_keys.h"

#include <algorithm>

#include "base/quoting.h"
#include "plan/immutability.h"
#include "sql/expression/expressions.h"
#include "sql/opaque_use.h"
#include "sql/parse/tokens.h"

namespace hotshard::sql {
namespace {

constexpr size_t max_keys = 32;

ExpressionId bind_over(Binder& binder, const Node* syntax, NamedValues columns,
                       const std::string& table_name) {
  // Every session must route a row alike.
  const Override dialect(binder.build.warehouse, Warehouse::hotshard);
  Level level{.clause = {"partition key expressions"}};
  const Scope scope{.level = &level,
                    .sources = {{table_name, std::make_shared<ColumnSet>(std::move(columns))}}};
  const ExpressionId value = binder.build.settle(bind_expression(binder, syntax, scope));
  if (level.subqueries > 0) fail("0A000", "cannot use subquery in partition key expression");
  return value;
}

/// `row` has a value for each column of the gathered table.
ExpressionId bind_partition_key(Binder& binder, const PartitionKey& key,
                                std::span<const ExpressionId> row) {
  if (key.sql.empty()) return row[key.columns[0].column];
  NamedValues columns;
  for (const KeyColumn& read : key.columns) columns.push_back({read.name, row[read.column]});
  return with_position(-1, [&] {
    const ParseTree tree("SELECT " + key.sql);
    const Items<ResTarget> items(as<SelectStmt>(tree.root()).targetList);
    return bind_over(binder, items[0]->val, std::move(columns), "");
  });
}

/// A call or a bracketed expression, without the collation and operator class after it.
std::string expression_text(std::string_view text, int32_t position) {
  const Tokens tokens(text);
  const size_t first = tokens.at_offset(position);
  const uint32_t end = tokens[tokens.skip(tokens.find(first, {'('})) - 1].end();
  return std::string(text.substr(position, end - position));
}

void check_ordering(const PartitionElem& syntax, const Table& table, const PartitionKey& key,
                    PartitionStrategy strategy) {
  const bool is_ordered = strategy == PartitionStrategy::range;
  if (syntax.collation != nullptr && is_ordered && !is_bytewise(last_name(syntax.collation)))
    unsupported("a range partition key with a collation", syntax.location);
  if (syntax.opclass != nullptr) {
    const std::string_view name = last_name(syntax.opclass);
    if (!name.ends_with("_ops") || !find_type(name.substr(0, name.find('_'))))
      unsupported(concat("the operator class ", name), syntax.location);
  }
  for (const KeyColumn& read : key.columns) {
    const Column& column = table.columns[column_index(table, read.name)];
    if (column.generated)
      fail("42P17", "cannot use generated column in partition key", syntax.location);
    const bool is_collated = column.opaque_type.starts_with(collation_prefix);
    if (is_collated ? is_ordered && syntax.collation == nullptr : !column.opaque_type.empty())
      unsupported(concat("a partition key of ", column.opaque_type), syntax.location);
  }
}

PartitionKey read_key(const Definer& definer, const Table& table, const PartitionElem& syntax,
                      std::string_view text) {
  Binder binder(definer.context, definer.catalog);
  std::vector<ViewSource> named;
  binder.view_sources = &named;
  NamedValues columns;
  for (const Column& column : table.columns)
    columns.push_back({column.name, binder.read(binder.add_column(column.name, column.type))});
  if (syntax.name != nullptr && !find_column(table, syntax.name)) {
    fail("42703", concat("column ", quoted(syntax.name), " named in partition key does not exist"),
         syntax.location);
  }
  const ExpressionId value = syntax.name != nullptr
                                 ? columns[column_index(table, syntax.name)].expression
                                 : bind_over(binder, syntax.expr, columns, "");
  // Replacing one would leave the stored rows in the wrong partitions.
  if (!named.empty()) unsupported("a function or domain of the database in a partition key");
  if (!is_immutable(binder.plan.expressions, value))
    fail("42P17", "functions in partition key expression must be marked IMMUTABLE");
  if (binder.build[value].is_constant)
    fail("42P17", "cannot use constant expression as partition key");
  PartitionKey key{.type = binder.build.type(value)};
  if (!is_comparable(key.type)) {
    fail("42704", concat("data type ", standard_name(key.type),
                         " has no default operator class for access method \"btree\""));
  }
  if (binder.build[value].kind != ExpressionKind::column)
    key.sql = expression_text(text, syntax.location);
  for (const ColumnId index : binder.plan.expressions.columns_of({&value, 1})) {
    if (index < table.columns.size())
      key.columns.push_back({table.columns[index].name, table.columns[index].storage_id});
  }
  return key;
}

}  // namespace

Partitioning read_partitioning(const Definer& definer, const Table& table,
                               const PartitionSpec& syntax, std::string_view text) {
  Partitioning partitioning{
      .strategy = syntax.strategy == PARTITION_STRATEGY_LIST    ? PartitionStrategy::list
                  : syntax.strategy == PARTITION_STRATEGY_RANGE ? PartitionStrategy::range
                                                                : PartitionStrategy::hash};
  if (length(syntax.partParams) > max_keys)
    fail("54011", concat("cannot partition using more than ", max_keys, " columns"));
  if (partitioning.strategy == PartitionStrategy::list && length(syntax.partParams) > 1)
    fail("42P17", "cannot use \"list\" partition strategy with more than one column");
  for (const PartitionElem* element : Items<PartitionElem>(syntax.partParams)) {
    partitioning.keys.push_back(read_key(definer, table, *element, text));
    check_ordering(*element, table, partitioning.keys.back(), partitioning.strategy);
  }
  return partitioning;
}

bool is_in_partition_key(const Table& table, std::string_view column) {
  const std::optional<uint32_t> index = find_column(table, column);
  return table.partitioning && index &&
         std::ranges::any_of(table.partitioning->keys, [&](const PartitionKey& key) {
           return std::ranges::contains(key.columns, table.columns[*index].storage_id,
                                        &KeyColumn::column);
         });
}

std::shared_ptr<const Table> as_named(const Binder& binder,
                                      const std::shared_ptr<const Table>& table,
                                      const RangeVar& relation) {
  return relation.inh ? with_descendants(binder.catalog, table)
                      : without_partitions(head_of(table));
}

ExpressionIds bind_partition_keys(Binder& binder, const Family& family, const ExpressionIds& row) {
  ExpressionIds values;
  for (const PartitionKey& key : family.keys)
    values.push_back(bind_partition_key(binder, key, row));
  return values;
}

void add_partition_keys(Binder& binder, Scan& scan) {
  if (!scan.table->family) return;
  ExpressionIds row;
  for (const ScanColumn& column : scan.columns) row.push_back(binder.read(column.column));
  scan.partition_keys = bind_partition_keys(binder, *scan.table->family, row);
}

void route_write(Binder& binder, Write& write) {
  const bool inserts = !write.values.empty();
  if (!write.table->family && (write.table->partitioning || (write.table->bound && inserts)))
    write.table = std::make_shared<const Table>(gather_family(binder.catalog, write.table));
  if (!write.table->family || !inserts) return;
  if (has_heirs(*write.table)) {
    for (const Family::Member& member : write.table->family->members) {
      if (!write.row_id || member.table->columns.size() == write.values.size()) continue;
      throw SqlError{
          "0A000",
          concat("updating ", quoted(write.table->name.name), " with its child ",
                 quoted(member.table->name.name), ", which has more columns, is not supported"),
          "", "Update each table by itself, with ONLY."};
    }
    write.values.push_back(write.row_id.value_or(binder.build.null({TypeId::int8})));
    return;
  }
  write.values.append_range(bind_partition_keys(binder, *write.table->family, write.values));
}

}  // namespace hotshard::sql
