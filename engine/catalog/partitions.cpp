#include "catalog/partitions.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/wire.h"
#include "catalog/constraints.h"
#include "catalog/merge.h"
#include "catalog/record_ids.h"
#include "program/routing.h"

namespace hotshard {
namespace {

using TablePointer = std::shared_ptr<const Table>;

void sort_children(const Table& parent, Tables& children) {
  const std::vector<TypeId> types =
      parent.partitioning ? parent.partitioning->types() : std::vector<TypeId>();
  const auto less = [&](const TablePointer& a, const TablePointer& b) {
    return a->bound ? comes_before(*a->bound, *b->bound, types) : a->oid < b->oid;
  };
  std::make_heap(children.begin(), children.end(), less);
  std::sort_heap(children.begin(), children.end(), less);
}

/// Members with their tables and children only.
std::vector<Family::Member> list_members(const Catalog& catalog, const TablePointer& head) {
  std::map<uint32_t, Tables> children;
  for (const auto& [name, table] : catalog.tables) {
    for (const uint32_t parent : table->parents) children[parent].push_back(table);
  }
  count_work(catalog.tables.size());
  std::vector<Family::Member> members{{head}};
  std::set<uint32_t> seen;
  for (size_t i = 0; i < members.size(); ++i) {
    const auto found = children.find(members[i].table->oid);
    if (found == children.end()) continue;
    sort_children(*members[i].table, found->second);
    members[i].first_child = members.size();
    members[i].child_count = found->second.size();
    for (TablePointer& child : found->second) {
      if (child->parents.size() == 1 || seen.insert(child->oid).second)
        members.push_back({std::move(child)});
    }
  }
  return members;
}

/// `likely` is looked at first. A parent and its child differ in their columns only halfway through
/// an ALTER TABLE, which then binds views and constraints but runs none, so any index will do.
uint32_t index_of_column(const Table& table, const std::string& name, uint32_t likely = 0) {
  if (likely < table.columns.size() && table.columns[likely].name == name) return likely;
  const auto found = std::ranges::find(table.columns, name, &Column::name);
  return found == table.columns.end() ? 0 : found - table.columns.begin();
}

std::vector<uint32_t> add_keys(Family& family, const Table& head, const Table& owner) {
  std::vector<uint32_t> indexes;
  for (PartitionKey key : owner.partitioning->keys) {
    for (KeyColumn& read : key.columns) {
      read.column =
          index_of_column(head, owner.columns[stored_column_index(owner, read.column)].name);
    }
    indexes.push_back(std::ranges::find(family.keys, key) - family.keys.begin());
    if (indexes.back() == family.keys.size()) family.keys.push_back(std::move(key));
  }
  return indexes;
}

/// With its columns' summaries where the head expects them. It keeps the record alive.
std::shared_ptr<const RecordSummary> renumbered(const std::shared_ptr<const RecordSummary>& record,
                                                const std::vector<uint32_t>& storage_ids) {
  const auto held =
      std::make_shared<std::pair<std::shared_ptr<const RecordSummary>, RecordSummary>>(record,
                                                                                       *record);
  const ShardSummary total = total_of({&record, 1});
  const ColumnSummary absent{
      .nulls = total.chunks > 0 ? static_cast<uint64_t>(std::max<int64_t>(total.rows, 1)) : 0};
  held->second.columns.clear();
  for (const uint32_t id : storage_ids)
    held->second.columns.push_back(id < record->columns.size() ? record->columns[id] : absent);
  return {held, &held->second};
}

void add_rows(Table& whole, Family& family, Family::Member& member) {
  const Table& table = *member.table;
  RecordOrigin origin{table.oid, std::vector<uint32_t>(whole.next_storage_id, UINT32_MAX)};
  bool is_renumbered = false;
  for (uint32_t i = 0; i < whole.columns.size(); ++i) {
    Column& column = whole.columns[i];
    member.columns.push_back(index_of_column(table, column.name, i));
    const Column& own = table.columns[member.columns.back()];
    origin.storage_ids[column.storage_id] = own.storage_id;
    is_renumbered = is_renumbered || own.storage_id != column.storage_id;
    column.not_null = column.not_null && own.not_null;
  }
  if (!is_renumbered) origin.storage_ids.clear();
  member.first_record = whole.records.size();
  for (const auto& record : table.records) {
    whole.records.push_back(is_renumbered ? renumbered(record, origin.storage_ids) : record);
    family.origins.push_back(origin);
  }
}

/// That of the tables that hold rows, if they agree.
void find_distribution(Table& whole, Family& family) {
  const Table* first = nullptr;
  for (const Family::Member& member : family.members) {
    const Table& table = *member.table;
    if (table.partitioning) continue;
    if (first == nullptr) first = &table;
    family.is_mixed = family.is_mixed || !same_distribution(*first, table);
    ensure((first->distribution == DistributionKind::replicated) ==
               (table.distribution == DistributionKind::replicated),
           "a family to be replicated whole or not at all");
  }
  if (first == nullptr) return;
  whole.distribution = family.is_mixed ? DistributionKind::random : first->distribution;
  whole.key_columns.clear();
  if (family.is_mixed) return;
  for (const uint32_t key : first->key_columns)
    whole.key_columns.push_back(index_of_column(whole, first->columns[key].name));
}

RoutingLevel level_of(const Table& whole, const Table& owner, std::span<const uint32_t> keys) {
  RoutingLevel level{.strategy = owner.partitioning->strategy};
  for (const uint32_t index : keys) {
    const PartitionKey& key = whole.family->keys[index];
    level.key_fields.push_back(whole.columns.size() + index);
    level.key_names +=
        concat(level.key_names.empty() ? "" : ", ",
               key.sql.empty() ? whole.columns[key.columns[0].column].name : key.sql);
  }
  return level;
}

bool same_place(const Table& a, const Table& b) {
  return a.oid == b.oid && a.parents == b.parents && a.bound == b.bound && a.columns == b.columns &&
         a.constraints == b.constraints && same_distribution(a, b);
}

}  // namespace

std::vector<TypeId> Partitioning::types() const {
  std::vector<TypeId> ids;
  for (const PartitionKey& key : keys) ids.push_back(key.type.id);
  return ids;
}

Tables children_of(const Catalog& catalog, const Table& table) {
  Tables children;
  for (const auto& [name, other] : catalog.tables) {
    if (std::ranges::contains(other->parents, table.oid)) children.push_back(other);
  }
  count_work(catalog.tables.size());
  sort_children(table, children);
  return children;
}

Tables descendants_of(const Catalog& catalog, const TablePointer& table) {
  if (table->bound && !table->partitioning) return {table};
  Tables tables;
  for (Family::Member& member : list_members(catalog, table))
    tables.push_back(std::move(member.table));
  return tables;
}

TablePointer parent_of(const Catalog& catalog, const Table& table) {
  return table.bound ? table_with_oid(catalog, table.parents[0]) : nullptr;
}

TablePointer root_of(const Catalog& catalog, TablePointer table) {
  while (table->bound) table = parent_of(catalog, *table);
  return table;
}

bool differ(const Catalog& one, const TablePointer& in_one, const Catalog& other,
            const TablePointer& in_other) {
  return in_one != in_other || (in_one && &one != &other &&
                                descendants_of(one, in_one) != descendants_of(other, in_other));
}

bool same_distribution(const Table& a, const Table& b) {
  return a.distribution == b.distribution &&
         std::ranges::equal(a.key_columns, b.key_columns, [&](uint32_t in_a, uint32_t in_b) {
           return a.columns[in_a].name == b.columns[in_b].name;
         });
}

Table gather_family(const Catalog& catalog, const TablePointer& table) {
  Table whole = *table;
  whole.records.clear();
  auto family = std::make_shared<Family>();
  const bool is_leaf = table->bound && !table->partitioning;
  family->members = is_leaf ? std::vector<Family::Member>{{table}} : list_members(catalog, table);
  for (Family::Member& member : family->members) {
    add_rows(whole, *family, member);
    if (member.table->partitioning) member.keys = add_keys(*family, whole, *member.table);
  }
  find_distribution(whole, *family);
  for (TablePointer child = table; child->bound; child = family->ancestors.back().table) {
    const TablePointer parent = parent_of(catalog, *child);
    family->ancestors.push_back(
        {parent, add_keys(*family, whole, *parent),
         child->bound->is_default ? children_of(catalog, *parent) : Tables{child}});
  }
  whole.family = std::move(family);
  return whole;
}

TablePointer with_descendants(const Catalog& catalog, TablePointer table) {
  const bool is_inherited_from = !table->family && !table->bound && !table->partitioning &&
                                 std::ranges::any_of(catalog.tables, [&](const auto& entry) {
                                   return std::ranges::contains(entry.second->parents, table->oid);
                                 });
  if (!is_inherited_from) return with_partitions(catalog, std::move(table));
  return std::make_shared<const Table>(gather_family(catalog, table));
}

TablePointer with_partitions(const Catalog& catalog, TablePointer table) {
  if (table->family || !table->partitioning) return table;
  return std::make_shared<const Table>(gather_family(catalog, table));
}

TablePointer without_partitions(const TablePointer& table) {
  if (!table->partitioning) return table;
  auto alone = std::make_shared<Table>(*table);
  auto family = std::make_shared<Family>();
  add_rows(*alone, *family, family->members.emplace_back(table));
  family->members[0].keys = add_keys(*family, *table, *table);
  alone->family = std::move(family);
  return alone;
}

TablePointer head_of(const TablePointer& table) {
  return table->family ? table->family->members[0].table : table;
}

bool has_heirs(const Table& gathered) {
  return gathered.family && !gathered.partitioning && gathered.family->members.size() > 1;
}

void keep_records(Table& gathered, RecordId first) {
  auto family = std::make_shared<Family>(*gathered.family);
  family->origins.clear();
  size_t index = 0;
  for (const auto& record : std::exchange(gathered.records, {})) {
    const RecordOrigin& origin = gathered.family->origins[index++];
    if (record->id < first) continue;
    gathered.records.push_back(record);
    family->origins.push_back(origin);
  }
  gathered.family = std::move(family);
  // The members no longer tell where their records are, so nothing may be pruned.
  gathered.partitioning.reset();
}

std::vector<std::byte> pack_routing(const Table& gathered, bool deletes) {
  const Family& family = *gathered.family;
  Routing routing{.misfit = family.misfit,
                  .is_broadcast = family.is_mixed && !deletes,
                  .keeps_tables = has_heirs(gathered)};
  for (const Family::Ancestor& ancestor : family.ancestors) {
    RoutingLevel level = level_of(gathered, *ancestor.table, ancestor.keys);
    for (const TablePointer& table : ancestor.partitions) level.bounds.push_back(*table->bound);
    level.index = level.bounds.size() - 1;
    routing.above.push_back(std::move(level));
  }
  for (const Family::Member& member : family.members) {
    const Table& table = *member.table;
    RoutedTable& routed = routing.tables.emplace_back(table.oid, table.name.name);
    routed.records = ids_of(table.records);
    if (deletes) continue;
    for (const uint32_t index : member.columns)
      routed.columns.push_back({table.columns[index].storage_id, table.columns[index].not_null});
    routed.distribution = table.distribution;
    for (const uint32_t key : table.key_columns)
      routed.key_fields.push_back(index_of_column(gathered, table.columns[key].name));
    if (!table.partitioning) continue;
    routed.level = level_of(gathered, table, member.keys);
    routed.level.index = member.first_child;
    for (uint32_t i = 0; i < member.child_count; ++i)
      routed.level.bounds.push_back(*family.members[member.first_child + i].table->bound);
  }
  WireWriter writer;
  writer.write(routing);
  return std::move(writer.bytes);
}

void check_families(const Catalog& base, const Catalog& mine, const Catalog& theirs) {
  // Tables that are related in any of the three lead to one representative.
  std::map<uint32_t, uint32_t> links;
  const auto group_of = [&](uint32_t oid) {
    while (links.contains(oid) && links[oid] != oid) oid = links[oid];
    return oid;
  };
  for (const Catalog* catalog : {&base, &mine, &theirs}) {
    for (const auto& [name, table] : catalog->tables) {
      for (const uint32_t parent : table->parents) {
        const uint32_t group = group_of(parent);
        links[group] = links[group_of(table->oid)] = group;
      }
    }
  }
  // For each group that one side has changed: whether in more than its rows.
  const auto changes = [&](const Catalog& side) {
    std::map<uint32_t, uint32_t> reshaped;
    for (const auto& [from, to] : {std::pair(&base, &side), std::pair(&side, &base)}) {
      for (const auto& [name, table] : from->tables) {
        const auto other = to->tables.find(name);
        const bool is_kept = other != to->tables.end();
        if (!links.contains(table->oid) || (is_kept && other->second == table)) continue;
        reshaped[group_of(table->oid)] |= !is_kept || !same_place(*table, *other->second);
      }
    }
    return reshaped;
  };
  if (links.empty()) return;
  const auto others = changes(theirs);
  for (const auto& [group, is_reshaped] : changes(mine)) {
    const auto other = others.find(group);
    if (other != others.end() && (is_reshaped != 0 || other->second != 0)) fail_to_serialize();
  }
}

}  // namespace hotshard
