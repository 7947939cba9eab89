// Gives back the memory of large tables' deleted rows, before a statement adds more.
//
// One merge copies a bounded piece of a table, and the old chunks can go only with the old records.
// So each merged record replaces them at once and in place, for every snapshot that holds that
// version of the table. It has the same rows, so no transaction can tell, and none has to commit. A
// query that is running holds the records that it reads.
#include <algorithm>
#include <utility>

#include "catalog/record_ids.h"
#include "leader/jobs/jobs.h"
#include "leader/jobs/table_write.h"
#include "leader/keeping/keeper.h"
#include "storage/store.h"

namespace hotshard {
namespace {

using TablePointer = std::shared_ptr<const Table>;

/// On a node that is more than half full, even this little is worth the copying.
constexpr uint64_t tight_one_in = 50;

bool has_half_full_node(const Catalog& catalog) {
  std::vector<uint64_t> bytes(catalog.shard_map.nodes);
  uint64_t replicated_bytes = 0;
  for (const auto& [name, table] : catalog.tables) {
    const bool is_replicated = table->distribution == DistributionKind::replicated;
    for (const auto& record : table->records) {
      for (size_t shard = 0; shard < record->shards.size(); ++shard) {
        (is_replicated ? replicated_bytes : bytes[catalog.shard_map.node_of_shard[shard]]) +=
            record->shards[shard].bytes;
      }
    }
  }
  return std::ranges::max(bytes) + replicated_bytes > Store::default_budget_bytes / 2;
}

/// A clone, an older snapshot or a running query would keep the old chunks beside the new.
bool is_held_elsewhere(const Table& table, const Database& database) {
  const int holders = database.keeper && database.keeper->lists(table) ? 2 : 1;
  return std::ranges::any_of(table.records,
                             [&](const auto& record) { return record.use_count() > holders; });
}

std::vector<TablePointer> wasteful_tables(const RunningStatement& statement) {
  std::vector<TablePointer> tables;
  for (const auto& [name, table] : statement.catalog->tables) {
    const ShardSummary total = total_of(table->records);
    // A commit can add this session's records to another's only while it replaces none.
    if (total.bytes <= merge_piece_bytes || !has_deleted_one_in(total, tight_one_in) ||
        statement.session.is_stale(name)) {
      continue;
    }
    if (has_half_full_node(*statement.catalog)
            ? !is_held_elsewhere(*table, statement.session.database())
            : has_deleted_one_in(total, wasteful_one_in)) {
      tables.push_back(table);
    }
  }
  return tables;
}

class CompactionJob final : public Job, private RowSink {
 public:
  CompactionJob(RunningStatement& statement, std::vector<TablePointer> tables)
      : statement_(statement), tables_(std::move(tables)) {}

  Poll run(double until_ms) override {
    if (!merged_) {
      // The statement keeps half of its time for itself, and the next one goes on from here.
      const double left_ms = statement_.deadline_ms - statement_.cluster.host.now_ms();
      if (tables_.empty() || left_ms < statement_.elapsed_ms()) return Poll::done;
      launch(*tables_.back());
    }
    const Poll poll = statement_.run_query(until_ms);
    if (poll != Poll::done) return poll;
    const Table& table = *tables_.back();
    *merged_ = combine_summaries(statement_.query->written(),
                                 table.distribution == DistributionKind::replicated);
    statement_.query.reset();
    Database& database = statement_.session.database();
    if (database.keeper) {
      database.keeper->replace_records(tables_.back(), std::exchange(merged_, nullptr));
    } else {
      table.records = {std::exchange(merged_, nullptr)};
    }
    database.plans.drop_readers(table.oid);
    if (total_of(table.records).deleted_rows == 0) tables_.pop_back();
    return Poll::working;
  }

 private:
  void launch(const Table& table) {
    QuerySpec spec = statement_.query_spec();
    merged_ = statement_.make_record(table, spec.shard_map.nodes);
    spec.record = merged_->id;
    spec.absorbed = ids_of(table.records);
    statement_.launch(std::make_shared<PackedProgram>(empty_program()), std::move(spec), *this);
  }

  void take(const RowLayout& /*layout*/, RowSpan& /*span*/) override { broken("no rows"); }

  RunningStatement& statement_;
  std::vector<TablePointer> tables_;
  std::shared_ptr<RecordSummary> merged_;  ///< while the nodes write it
};

}  // namespace

std::unique_ptr<Job> start_compaction(RunningStatement& statement) {
  std::vector<TablePointer> tables = wasteful_tables(statement);
  return tables.empty() ? nullptr : std::make_unique<CompactionJob>(statement, std::move(tables));
}

}  // namespace hotshard
