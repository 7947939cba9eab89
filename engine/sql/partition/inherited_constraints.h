// The constraints that a table has because its parent does. Each child has its own copy, so that
// they hold when it is written by its own name, and stay with it when it is detached.
#pragma once

#include <deque>

#include "catalog/constraints.h"
#include "catalog/partitions.h"
#include "sql/constraint/duties.h"
#include "sql/statement/definer.h"

namespace hotshard::sql {

/// For comparing a parent's SQL with a child's: without its blanks, comments and outer brackets.
std::string words_of(const std::string& sql);

/// Gives the child those of the parent's that it lacks, and has its rows checked against them. A
/// partition gets all kinds, and any other child CHECK alone. `known` are left out.
void inherit_constraints(Definer& definer, Table& child, const Table& parent,
                         std::span<const ConstraintPointer> known = {});
/// Fails with 42804 unless the table, which is to become a child, has each CHECK of the parent.
void require_checks(const Table& child, const Table& parent);
/// After the parent has changed from `before`: drops or renames the copies as it did its own.
void follow_constraints(Table& child, const Table& before, const Table& parent, bool keeps_dropped);
/// Those that none of its parents has any more become its own.
void adopt_constraints(const Catalog& catalog, Table& child);

/// Those of the table and of its partitions that say the same.
std::vector<ConstraintId> copies_of(const Catalog& catalog, const OwnedConstraint& original);
/// The foreign keys that point at the table, or at one that it is a partition of.
std::vector<OwnedConstraint> references_to_rows(const Catalog& catalog, const Table& table);
/// Those that point at a table beneath it. Fails with 0A000 where the write could not follow one.
std::vector<OwnedConstraint> references_beneath(const Catalog& catalog, const Table& table,
                                                const WriteDuties& write);
/// Whether a write to the first of these tables sets a partition key of any.
bool may_move_rows(const Tables& family, const WriteDuties& write);
/// Replaces the probes of many partitions' copies of a constraint by one of the original, which
/// takes all records from its only one on as new.
void combine_probes(const Catalog& catalog, std::deque<Probe>& probes);

/// Fails with 0A000 for a key of a partitioned table whose equal rows could be in two partitions.
void check_keys_cover_partitioning(const Table& table);

}  // namespace hotshard::sql
