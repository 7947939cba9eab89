#include "sql/partition/inherited_constraints.h"

#include <algorithm>
#include <map>
#include <utility>

#include "catalog/partitions.h"
#include "sql/constraint/admission.h"
#include "sql/constraint/duties.h"
#include "sql/parse/tokens.h"
#include "sql/partition/partition_keys.h"

namespace hotshard::sql {
namespace {

bool is_passed_on(const TableConstraint& constraint, const Table& child) {
  return constraint.is_inheritable &&
         (child.bound || (constraint.kind == ConstraintKind::check && !constraint.is_exclusion()));
}

/// Whether the child's constraint is the parent's.
bool corresponds(const Table& child, const TableConstraint& own, const Table& parent,
                 const TableConstraint& wanted) {
  if (own.kind == ConstraintKind::check || wanted.kind == ConstraintKind::check)
    return own.kind == wanted.kind && own.name == wanted.name;
  const auto same_part = [&](const KeyPart& a, const KeyPart& b) {
    if (!a.sql.empty() || !b.sql.empty()) return words_of(a.sql) == words_of(b.sql);
    return stored_column_name(child, a.storage_id) == stored_column_name(parent, b.storage_id);
  };
  const Reference& a = own.reference;
  const Reference& b = wanted.reference;
  return own.kind == wanted.kind && own.is_index == wanted.is_index &&
         own.is_enforced == wanted.is_enforced && own.nulls_match == wanted.nulls_match &&
         own.is_deferrable == wanted.is_deferrable &&
         std::ranges::equal(own.parts, wanted.parts, same_part) &&
         words_of(own.condition) == words_of(wanted.condition) && a.table == b.table &&
         a.columns == b.columns && a.on_delete == b.on_delete && a.on_update == b.on_update &&
         a.matches_full == b.matches_full;
}

/// Whether it is the same one of the same table, though perhaps renamed or validated. A number may
/// be used again once its constraint is dropped.
bool is_version_of(const TableConstraint& old, const TableConstraint& now) {
  return old.number == now.number && old.kind == now.kind && old.condition == now.condition &&
         old.reference.table == now.reference.table &&
         old.reference.columns == now.reference.columns &&
         old.reference.on_delete == now.reference.on_delete &&
         old.reference.on_update == now.reference.on_update && old.nulls_match == now.nulls_match &&
         std::ranges::equal(old.parts, now.parts, [](const KeyPart& a, const KeyPart& b) {
           return a.storage_id == b.storage_id && a.sql == b.sql;
         });
}

/// An index into the child's constraints.
std::optional<size_t> find_copy(const Table& child, const Table& parent,
                                const TableConstraint& wanted) {
  for (size_t i = 0; i < child.constraints.size(); ++i) {
    if (corresponds(child, *child.constraints[i], parent, wanted)) return i;
  }
  return std::nullopt;
}

TableConstraint& change(ConstraintPointer& constraint) {
  const auto copy = std::make_shared<TableConstraint>(*constraint);
  constraint = copy;
  return *copy;
}

/// The parent's constraint that this one is a copy of. Its table is null if there is none.
OwnedConstraint original_of(const Catalog& catalog, const OwnedConstraint& copy) {
  const std::shared_ptr<const Table> parent = parent_of(catalog, *copy.table);
  for (size_t i = 0; parent && i < parent->constraints.size(); ++i) {
    if (corresponds(*copy.table, *copy.constraint, *parent, *parent->constraints[i]))
      return {parent, parent->constraints[i]};
  }
  return {};
}

}  // namespace

std::string words_of(const std::string& sql) {
  const Tokens tokens(sql);
  size_t first = 0;
  size_t end = tokens.size();
  for (; tokens[first].is('(') && tokens.skip(first) == end; ++first) --end;
  std::string words;
  for (size_t at = first; at < end; ++at) words += tokens[at].value() + ' ';
  return words;
}

void inherit_constraints(Definer& definer, Table& child, const Table& parent,
                         std::span<const ConstraintPointer> known) {
  for (const ConstraintPointer& constraint : parent.constraints) {
    const auto is_same = [&](const ConstraintPointer& old) {
      return is_version_of(*old, *constraint) && old->is_valid == constraint->is_valid;
    };
    if (!is_passed_on(*constraint, child) || std::ranges::any_of(known, is_same)) continue;
    const std::optional<size_t> index = find_copy(child, parent, *constraint);
    if (!index) {
      TableConstraint copy = translate_constraint(*constraint, parent, child);
      copy.is_inherited = true;
      admit_copy(definer, child, std::move(copy));
      continue;
    }
    TableConstraint& own = change(child.constraints[*index]);
    if (!own.is_inherited && words_of(own.condition) != words_of(constraint->condition)) {
      fail("42804", concat("child table ", quoted(child.name.name),
                           " has different definition for check constraint ", quoted(own.name)));
    }
    own.is_inherited = true;
    if (constraint->is_valid && !std::exchange(own.is_valid, true) && own.is_enforced)
      definer.command.to_validate.push_back({child.oid, own.number});
  }
  check_keys_cover_partitioning(child);
}

void require_checks(const Table& child, const Table& parent) {
  for (const ConstraintPointer& constraint : parent.constraints) {
    if (constraint->kind == ConstraintKind::check && constraint->is_inheritable &&
        !find_copy(child, parent, *constraint)) {
      fail("42804", concat("child table is missing constraint ", quoted(constraint->name)));
    }
  }
}

void follow_constraints(Table& child, const Table& before, const Table& parent,
                        bool keeps_dropped) {
  for (const ConstraintPointer& old : before.constraints) {
    if (!is_passed_on(*old, child) || std::ranges::contains(parent.constraints, old)) continue;
    const std::optional<size_t> index = find_copy(child, before, *old);
    if (!index) continue;
    TableConstraint& own = change(child.constraints[*index]);
    const auto now = std::ranges::find(parent.constraints, old->number, &TableConstraint::number);
    if (now != parent.constraints.end() && is_version_of(*old, **now)) {
      if (own.kind == ConstraintKind::check) own.name = (*now)->name;
      own.is_deferrable = (*now)->is_deferrable;
      own.is_initially_deferred = (*now)->is_initially_deferred;
    } else if (keeps_dropped) {
      own.is_inherited = false;
    } else {
      if (own.kind == ConstraintKind::primary_key) child.primary_key.clear();
      child.constraints.erase(child.constraints.begin() + static_cast<ptrdiff_t>(*index));
    }
  }
}

void adopt_constraints(const Catalog& catalog, Table& child) {
  for (ConstraintPointer& constraint : child.constraints) {
    const bool is_inherited = std::ranges::any_of(child.parents, [&](uint32_t oid) {
      return find_constraint(*table_with_oid(catalog, oid), constraint->name) != nullptr;
    });
    if (constraint->is_inherited && !is_inherited) change(constraint).is_inherited = false;
  }
}

std::vector<ConstraintId> copies_of(const Catalog& catalog, const OwnedConstraint& original) {
  std::vector<ConstraintId> ids;
  for (const auto& table : descendants_of(catalog, original.table)) {
    if (const auto index = find_copy(*table, *original.table, *original.constraint))
      ids.push_back({table->oid, table->constraints[*index]->number});
  }
  return ids;
}

std::vector<OwnedConstraint> references_to_rows(const Catalog& catalog, const Table& table) {
  std::vector<OwnedConstraint> references = references_to(catalog, table.oid);
  for (auto above = parent_of(catalog, table); above; above = parent_of(catalog, *above))
    references.append_range(references_to(catalog, above->oid));
  // The original covers the rows of all the partitions that have a copy.
  std::erase_if(references,
                [](const OwnedConstraint& each) { return each.constraint->is_inherited; });
  return references;
}

std::vector<OwnedConstraint> references_beneath(const Catalog& catalog, const Table& table,
                                                const WriteDuties& write) {
  const Tables family = descendants_of(catalog, table_with_oid(catalog, table.oid));
  std::vector<OwnedConstraint> references;
  for (const auto& [name, owner] : catalog.tables) {
    for (const ConstraintPointer& key : owner->constraints) {
      const Reference& reference = key->reference;
      if (reference.table == 0 || !key->is_enforced || key->is_inherited) continue;
      const auto child = std::ranges::find(family, reference.table, &Table::oid);
      if (child == family.end() || child == family.begin()) continue;
      // The rows that went are those of all the children, among which a key may repeat.
      const auto is_of_parent = [&](uint32_t id) {
        return find_column(table, stored_column_name(**child, id)).has_value();
      };
      if (reference.on_delete != KeyAction::no_action ||
          reference.on_update != KeyAction::no_action ||
          !std::ranges::all_of(reference.columns, is_of_parent) || may_move_rows(family, write)) {
        unsupported(concat("this write through ", quoted(table.name.name), ", while ",
                           quoted(key->name), " refers to ", quoted((*child)->name.name), ','));
      }
      references.push_back({owner, key});
    }
  }
  return references;
}

bool may_move_rows(const Tables& family, const WriteDuties& write) {
  return std::ranges::any_of(write.assigned, [&](uint32_t id) {
    return std::ranges::any_of(family, [&](const std::shared_ptr<const Table>& table) {
      return is_in_partition_key(*table, stored_column_name(*family[0], id));
    });
  });
}

void combine_probes(const Catalog& catalog, std::deque<Probe>& probes) {
  constexpr size_t most_apart = 8;
  if (probes.size() <= most_apart) return;
  std::vector<ConstraintId> originals;
  std::map<ConstraintId, Probe> combined;
  for (const Probe& probe : probes) {
    originals.emplace_back();
    if (probe.scope != Probe::Scope::new_rows) continue;
    for (OwnedConstraint above = original_of(catalog, find_constraint(catalog, probe.constraint));
         above.table; above = original_of(catalog, above)) {
      // SET CONSTRAINTS may have told the copies apart.
      if (above.constraint->is_enforced && !above.constraint->is_deferrable)
        originals.back() = above.id();
    }
    if (originals.back().table != 0) combined[originals.back()].records.append_range(probe.records);
  }
  auto original = originals.begin();
  for (Probe& probe : std::exchange(probes, {})) {
    const ConstraintId id = *original++;
    Probe& whole = combined[id];
    if (whole.records.size() <= most_apart) {
      probes.push_back(std::move(probe));
    } else if (std::exchange(whole.constraint, id) != id) {
      probes.push_back(
          {.constraint = id, .records = {std::ranges::min(whole.records, {}, &RecordSummary::id)}});
    }
  }
}

void check_keys_cover_partitioning(const Table& table) {
  for (const ConstraintPointer& constraint : table.constraints) {
    if (!table.partitioning || !constraint->is_key() || !constraint->is_enforced) continue;
    const char* kind = constraint->kind == ConstraintKind::unique ? "UNIQUE" : "PRIMARY KEY";
    for (const PartitionKey& key : table.partitioning->keys) {
      if (!key.sql.empty())
        fail("0A000", concat("unsupported ", kind, " constraint with partition key definition"));
      if (std::ranges::any_of(constraint->parts, [&](const KeyPart& part) {
            return part.sql.empty() && part.storage_id == key.columns[0].column;
          })) {
        continue;
      }
      throw SqlError{
          "0A000", "unique constraint on partitioned table must include all partitioning columns",
          concat(kind, " constraint on table ", quoted(table.name.name), " lacks column ",
                 quoted(stored_column_name(table, key.columns[0].column)),
                 " which is part of the partition key.")};
    }
  }
}

}  // namespace hotshard::sql
