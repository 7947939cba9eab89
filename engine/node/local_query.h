// One query's part on one worker, the leader or a node: it drives the stages that run here until
// they are done, one fails, or it is stopped. However it ends, its memory is returned at once.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "node/exchange/channel.h"
#include "node/exchange/sender.h"
#include "node/messages.h"
#include "node/row_sink.h"
#include "node/worker_base.h"
#include "runtime/query_operators.h"
#include "storage/record_writer.h"

namespace hotshard {

class LocalQuery final : private Environment {
 public:
  /// The store and the program must outlive it. Only the leader has a sink.
  LocalQuery(WorkerBase& worker, Store& store, QuerySpec spec, const Program& program,
             RowSink* sink);

  // None of these throws: an error ends the query, and is kept in `ending`.
  void receive(Address from, const MessageHeader& header, std::span<const std::byte> body);
  /// As Task::run.
  Poll run(double until_ms);
  void stop();
  void abandon(SqlError error);

  /// From now on, the result's rows go nowhere.
  void discard_result() { sink_ = nullptr; }
  [[nodiscard]] double alarm_ms() const;
  [[nodiscard]] const QuerySpec& spec() const { return spec_; }
  [[nodiscard]] bool has_ended() const { return report_.stopped_ms.has_value(); }
  [[nodiscard]] const QueryEnding& ending() const { return ending_; }
  /// So far.
  const WorkerReport& report();

 private:
  struct RunningStage {
    uint32_t number = 0;
    std::unique_ptr<Sender> sender;  ///< null for the result and for a shared stage
  };

  double now_ms() override { return worker_.host.now_ms(); }
  double wall_ms() override { return worker_.host.wall_ms(); }
  std::unique_ptr<Operator> open_receiver(uint32_t stage, const RowLayout& layout) override;
  std::unique_ptr<Operator> open_copy(const CopySpec& spec, const RowLayout& layout) override;
  const Store& store() override { return store_; }
  RecordWriter& writer() override { return *writer_; }
  SpillFile& spill_file() override { return worker_.spill_file; }
  SequenceAccess* sequences() override { return spec_.sequences; }

  void start();
  void end_span(double end_ms);
  Poll work(double until_ms);
  Poll step();
  Poll step_stage(RunningStage& stage);
  Poll step_result();
  void retire_current_stage();
  bool take_stirred();
  void flush_stale_pages(double now_ms);
  void note_failure(std::optional<uint32_t> operator_id);
  [[nodiscard]] size_t page_bytes() const;

  WorkerBase& worker_;
  Store& store_;
  QuerySpec spec_;
  const Address place_;
  const Program& program_;
  RowSink* sink_;
  WorkerReport report_;
  QueryEnding ending_;

  // Each borrows from those before it.
  std::optional<QueryMemory> memory_;
  std::vector<std::unique_ptr<Channel>> channels_;  ///< by stage; null where it has no motion
  std::shared_ptr<const LoadedModule> module_;
  std::optional<RecordWriter> writer_;
  std::optional<QueryOperators> operators_;
  std::vector<RunningStage> stages_;

  size_t current_ = 0;  ///< an index into `stages_`
  RowSpan result_rows_;
  double flush_ms_ = 0;
  double span_start_ms_ = 0;
  uint64_t span_peak_bytes_ = 0;  ///< the peak when the last span ended
};

}  // namespace hotshard
