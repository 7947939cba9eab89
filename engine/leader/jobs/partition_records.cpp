#include "leader/jobs/partition_records.h"

#include <algorithm>
#include <set>

#include "catalog/record_ids.h"
#include "leader/jobs/enforcement.h"
#include "leader/jobs/table_write.h"
#include "sql/partition/inherited_constraints.h"

namespace hotshard {
namespace {

/// In the terms of a table beneath the target.
std::shared_ptr<const WriteDuties> duties_in(const Table& table, const Table& target,
                                             const WriteDuties& duties, bool moves_rows) {
  auto own = std::make_shared<WriteDuties>(table.oid, duties.adds_rows || moves_rows);
  for (const uint32_t id : duties.assigned) {
    const uint32_t index = sql::column_index(table, stored_column_name(target, id));
    own->assigned.push_back(table.columns[index].storage_id);
  }
  return own;
}

}  // namespace

bool PartitionRecords::are_pending(const RunningStatement& statement) {
  return std::ranges::any_of(statement.query->written(),
                             [](const RecordSummary& record) { return !record.parts.empty(); });
}

PartitionRecords::PartitionRecords(RunningStatement& statement,
                                   const std::shared_ptr<const Table>& target, RecordId written,
                                   const WriteDuties* duties, bool keeps_row_ids)
    : statement_(statement), profile_(statement.profile) {
  std::set<uint32_t> oids;
  for (const RecordSummary& of_node : statement.query->written()) {
    for (const RecordSummary& part : of_node.parts) oids.insert(part.id);
  }
  QuerySpec spec = statement.query_spec();
  spec.record = written;
  const Tables family = descendants_of(statement.catalog_to_change(), target);
  const bool moves_rows = duties != nullptr && sql::may_move_rows(family, *duties);
  for (const std::shared_ptr<const Table>& table : family) {
    if (!oids.contains(table->oid)) continue;
    const bool is_checked =
        duties != nullptr && (keeps_row_ids || has_enforced_constraints(*table));
    // A commit can add this record to another session's only while it replaces none.
    const uint32_t absorbed = is_checked || statement.session.is_stale(table->name)
                                  ? 0
                                  : records_to_absorb(table->records);
    parts_.push_back({table, statement.make_record(*table, spec.shard_map.nodes), absorbed,
                      is_checked ? duties_in(*table, *target, *duties, moves_rows) : nullptr});
    HandedPart& handed = spec.handed_parts.emplace_back(table->oid, parts_.back().record->id);
    handed.absorbed = ids_of(std::span(table->records).last(absorbed));
  }
  ensure(parts_.size() == oids.size(), "each written partition in the catalog");
  statement.profile.outline.reset();
  statement.launch(std::make_shared<PackedProgram>(empty_program()), std::move(spec), *this);
}

Poll PartitionRecords::run(double until_ms) {
  const Poll poll = statement_.run_query(until_ms);
  if (poll != Poll::done) return poll;
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    std::vector<RecordSummary> of_nodes;
    for (const RecordSummary& of_node : statement_.query->written())
      of_nodes.push_back(of_node.parts.at(i));
    *part.record =
        combine_summaries(of_nodes, part.table->distribution == DistributionKind::replicated);
    auto table = std::make_shared<Table>(*part.table);
    table->records.resize(table->records.size() - part.absorbed);
    const ShardSummary total =
        total_of(std::array{std::shared_ptr<const RecordSummary>(part.record)});
    if (total.chunks + total.deleted_rows > 0) table->records.push_back(part.record);
    if (part.duties) unchecked_of(statement_).written.push_back({table, part.record, part.duties});
    statement_.catalog_to_change().tables[part.table->name] = std::move(table);
  }
  statement_.profile = std::move(profile_);
  return Poll::done;
}

void PartitionRecords::take(const RowLayout& /*layout*/, RowSpan& /*span*/) { broken("no rows"); }

}  // namespace hotshard
