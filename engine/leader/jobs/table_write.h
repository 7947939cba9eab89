// Runs a program that writes one record, and gives the table with that record added.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "leader/jobs/partition_records.h"
#include "leader/jobs/written_table.h"
#include "leader/running_statement.h"

namespace hotshard {

/// With no stage on the nodes, all that they do is finish the record.
Program empty_program();

class TableWrite final : private RowSink {
 public:
  /// Starts at once. Each of the program's result rows holds a count of rows written.
  /// With `duties`, the record is left for start_enforcement to check, and to merge with others.
  TableWrite(RunningStatement& statement, const std::shared_ptr<const PackedProgram>& packed,
             const std::shared_ptr<const Table>& table, const ShardMap& shard_map,
             std::shared_ptr<const WriteDuties> duties = nullptr);

  /// For a write that others of the statement follow, which may name rows of its partitions.
  void keep_row_ids() { keeps_row_ids_ = true; }
  /// As Job::run.
  Poll run(double until_ms);

  // Once it is done. What it wrote to tables beneath this one is in the statement's catalog.
  [[nodiscard]] const std::shared_ptr<const Table>& table() const { return table_; }
  [[nodiscard]] int64_t counted_rows() const { return counted_rows_; }

 private:
  void take(const RowLayout& layout, RowSpan& span) override;
  void add_record();
  Poll survey_key();

  RunningStatement& statement_;
  std::shared_ptr<const Table> table_;
  /// Made before the run, so that its going also drops what a failed run left on the nodes.
  std::shared_ptr<RecordSummary> record_;
  std::shared_ptr<const WriteDuties> duties_;
  uint32_t absorbed_ = 0;
  int64_t counted_rows_ = 0;
  int64_t rows_before_ = 0;
  bool keeps_row_ids_ = false;
  std::optional<PartitionRecords> partitions_;
  std::optional<WrittenKeySurvey> key_survey_;
};

}  // namespace hotshard
