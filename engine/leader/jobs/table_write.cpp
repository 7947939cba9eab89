#include "leader/jobs/table_write.h"

#include <algorithm>
#include <utility>

#include "catalog/partitions.h"
#include "catalog/record_ids.h"
#include "leader/jobs/enforcement.h"
#include "runtime/rows/row_page.h"

namespace hotshard {

Program empty_program() {
  Program program;
  program.operator_count = 1;
  program.stages.push_back({.root = {.details = ValuesSpec{}}, .on_leader = true});
  return program;
}

TableWrite::TableWrite(RunningStatement& statement,
                       const std::shared_ptr<const PackedProgram>& packed,
                       const std::shared_ptr<const Table>& table, const ShardMap& shard_map,
                       std::shared_ptr<const WriteDuties> duties)
    : statement_(statement),
      table_(head_of(table)),
      record_(statement.make_record(*table_, shard_map.nodes)),
      duties_(std::move(duties)) {
  ensure(table_->is_scratch() || statement.session.holds_write_lock(), "the lock for each write");
  // A commit can add this record to another session's only while it replaces none.
  if (!duties_ && !statement.session.is_stale(table_->name))
    absorbed_ = records_to_absorb(table_->records);
  QuerySpec spec = statement.query_spec();
  spec.shard_map = shard_map;
  spec.record = record_->id;
  spec.first_dealt = table_->row_count() % shard_map.nodes;
  spec.absorbed = ids_of(std::span(table_->records).last(absorbed_));
  statement.profile.written =
      table_->partitioning ? with_partitions(statement.catalog_to_change(), table_) : table_;
  statement.profile.write_kind = kind_of_write(statement, *statement.profile.written);
  rows_before_ = statement.profile.written->row_count();
  statement.launch(packed, std::move(spec), *this);
}

void TableWrite::take(const RowLayout& layout, RowSpan& span) {
  const Value count = read_field(layout.fields[0], take_rows(span, 1, layout.stride).rows);
  if (!is_null(count)) counted_rows_ += std::get<int64_t>(count);
}

Poll TableWrite::run(double until_ms) {
  if (key_survey_) return key_survey_->run();
  const Poll poll = partitions_ ? partitions_->run(until_ms) : statement_.run_query(until_ms);
  if (poll != Poll::done) return poll;
  if (partitions_) return survey_key();
  add_record();
  if (!PartitionRecords::are_pending(statement_)) return survey_key();
  partitions_.emplace(statement_, table_, record_->id, duties_.get(), keeps_row_ids_);
  return Poll::working;
}

void TableWrite::add_record() {
  const RecordId id = record_->id;
  *record_ = combine_summaries(statement_.query->written(),
                               table_->distribution == DistributionKind::replicated);
  record_->id = id;
  record_->parts.clear();
  const bool is_empty =
      std::all_of(record_->shards.begin(), record_->shards.end(),
                  [](const ShardSummary& shard) { return shard.chunks + shard.deleted_rows == 0; });
  if (is_empty && absorbed_ == 0) return;
  auto table = std::make_shared<Table>(*table_);
  table->records.resize(table->records.size() - absorbed_);
  if (!is_empty) table->records.push_back(record_);
  statement_.profile.written = table_ = std::move(table);
  if (duties_) unchecked_of(statement_).written.push_back({table_, record_, duties_});
}

Poll TableWrite::survey_key() {
  std::shared_ptr<const Table>& written = statement_.profile.written;
  if (table_->partitioning) written = with_partitions(statement_.catalog_to_change(), table_);
  const bool is_unchanged = !partitions_ && !std::ranges::contains(table_->records, record_);
  return is_unchanged ? Poll::done : key_survey_.emplace(statement_, rows_before_).run();
}

}  // namespace hotshard
