#include "catalog/merge.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "catalog/constraints.h"
#include "catalog/notes.h"
#include "catalog/objects.h"
#include "catalog/partitions.h"

namespace hotshard {
namespace {

using TablePointer = std::shared_ptr<const Table>;

bool same_shape(const Table& a, const Table& b) {
  return a.oid == b.oid && a.columns == b.columns && a.distribution == b.distribution &&
         a.key_columns == b.key_columns && a.constraints == b.constraints &&
         a.has_triggers_disabled == b.has_triggers_disabled;
}

TablePointer merge_inserts(const Table& base, const Table& mine, const Table& theirs) {
  if (!same_shape(base, mine) || !same_shape(base, theirs)) fail_to_serialize();
  // Only the records of `mine` are taken, so it must have changed nothing else.
  if (mine.truncations != base.truncations || mine.next_storage_id != base.next_storage_id ||
      mine.primary_key != base.primary_key || mine.indexes != base.indexes ||
      mine.distribution_declared != base.distribution_declared) {
    fail_to_serialize();
  }
  const auto [kept, added] = std::mismatch(base.records.begin(), base.records.end(),
                                           mine.records.begin(), mine.records.end());
  if (kept != base.records.end()) fail_to_serialize();
  auto merged = std::make_shared<Table>(theirs);
  for (auto record = added; record != mine.records.end(); ++record) {
    for (const ShardSummary& shard : (*record)->shards) {
      if (shard.deleted_rows > 0) fail_to_serialize();
    }
    merged->records.push_back(*record);
  }
  return merged;
}

/// `resolve` gives the entry that both sides have changed, or fails.
template <class Map>
void merge_entries(const Map& base, const Map& mine, Map& merged, auto resolve) {
  for (const auto& [name, old] : base) {
    if (mine.contains(name)) continue;
    if (merged.contains(name) && merged.at(name) != old) fail_to_serialize();
    merged.erase(name);
  }
  for (const auto& [name, changed] : mine) {
    const auto old = base.find(name);
    if (old != base.end() && old->second == changed) continue;
    if ((old != base.end()) != merged.contains(name)) fail_to_serialize();
    auto& entry = merged[name];
    entry =
        old == base.end() || entry == old->second ? changed : resolve(old->second, changed, entry);
  }
}

/// A view that only `own` has made reads what the other side must have left in shape.
void check_new_views(const Catalog& base, const Catalog& own, const Catalog& other) {
  std::set<uint32_t> read;
  for (const auto& [name, view] : own.views) {
    if (base.views.contains(name) && base.views.at(name) == view) continue;
    for (const ViewSource& source : view->sources) read.insert(source.oid);
  }
  for (const auto& [name, table] : base.tables) {
    if (!read.contains(table->oid)) continue;
    const auto now = other.tables.find(name);
    if (now == other.tables.end() || now->second->oid != table->oid ||
        now->second->columns != table->columns) {
      fail_to_serialize();
    }
  }
  for (const auto& [name, view] : base.views) {
    if (read.contains(view->oid) && (!other.views.contains(name) || other.views.at(name) != view))
      fail_to_serialize();
  }
}

/// The other side knew nothing of a foreign key that only `own` has, and so must have left alone
/// the table that it points at.
void check_new_references(const Catalog& base, const Catalog& own, const Catalog& other) {
  for (const auto& [name, table] : own.tables) {
    const auto old = base.tables.find(name);
    for (const ConstraintPointer& key : table->constraints) {
      const uint32_t oid = key->reference.table;
      if (oid == 0 ||
          (old != base.tables.end() && std::ranges::contains(old->second->constraints, key)))
        continue;
      if (differ(base, table_with_oid(base, oid), other, table_with_oid(other, oid)))
        fail_to_serialize();
    }
  }
}

}  // namespace

void fail_to_serialize() {
  throw SqlError{.code = "40001",
                 .message = "could not serialize access due to concurrent update",
                 .hint = "Roll back, and run the transaction again."};
}

Catalog merge_catalogs(const Catalog& base, const Catalog& mine, const Catalog& theirs) {
  if (theirs.shard_map.nodes != base.shard_map.nodes) fail_to_serialize();
  Catalog merged = theirs;
  merged.shard_map = mine.shard_map;
  merged.next_oid = std::max(mine.next_oid, theirs.next_oid);
  for (const std::string& schema : base.schemas) {
    if (!mine.schemas.contains(schema)) merged.schemas.erase(schema);
  }
  for (const std::string& schema : mine.schemas) {
    if (!base.schemas.contains(schema)) merged.schemas.insert(schema);
  }
  const auto refuse = []<class Entry>(const Entry&, const Entry&, const Entry&) -> Entry {
    fail_to_serialize();
  };
  merge_entries(base.views, mine.views, merged.views, refuse);
  merge_entries(base.declared_types, mine.declared_types, merged.declared_types, refuse);
  merge_entries(base.sequences, mine.sequences, merged.sequences, refuse);
  merge_entries(base.domains, mine.domains, merged.domains, refuse);
  merge_entries(base.functions, mine.functions, merged.functions, refuse);
  if (undermines(base, mine, theirs) || undermines(base, theirs, mine)) fail_to_serialize();
  merge_entries(base.tables, mine.tables, merged.tables,
                [](const TablePointer& old, const TablePointer& ours, const TablePointer& others) {
                  return merge_inserts(*old, *ours, *others);
                });
  // One side dropped the schema in which the other made a table or a view.
  const auto is_homeless = [&](const auto& entry) {
    return base.schemas.contains(entry.first.schema) &&
           !merged.schemas.contains(entry.first.schema);
  };
  if (std::ranges::any_of(merged.tables, is_homeless) ||
      std::ranges::any_of(merged.views, is_homeless)) {
    fail_to_serialize();
  }
  merge_notes(base, mine, merged);
  check_families(base, mine, theirs);
  check_new_views(base, mine, theirs);
  check_new_views(base, theirs, mine);
  check_new_references(base, mine, theirs);
  check_new_references(base, theirs, mine);
  return merged;
}

}  // namespace hotshard
