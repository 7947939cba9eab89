#include "node/local_query.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "copy/copy_reader.h"
#include "node/errors.h"
#include "types/definition.h"

namespace hotshard {
namespace {

/// Past the largest, sending gets no faster, and pages fall out of the processor's cache.
constexpr uint64_t largest_page_bytes = 128 * 1024;
constexpr uint64_t smallest_page_bytes = 2 * 1024;
/// The pages of all queries stay within this part of their limit, at the default
/// exchange_max_batches.
constexpr uint64_t exchange_share = 8;
constexpr uint64_t pages_per_peer = 6;
constexpr double flush_interval_ms = 25;
/// Short enough that a query of a few slices still shows its memory rise and fall.
constexpr double longest_span_ms = 0.5;

bool is_motion(const Stage& stage) {
  return stage.output != StageOutput::result && stage.output != StageOutput::shared;
}

class Receiver final : public Operator {
 public:
  explicit Receiver(Channel& channel) : channel_(channel) {}

  Poll next(RowSpan& out) override { return channel_.next(out); }
  void close() override { channel_.close(); }

 private:
  Channel& channel_;
};

}  // namespace

LocalQuery::LocalQuery(WorkerBase& worker, Store& store, QuerySpec spec, const Program& program,
                       RowSink* sink)
    : worker_(worker),
      store_(store),
      spec_(std::move(spec)),
      place_(spec_.loan.places.place_of(worker.address)),
      program_(program),
      sink_(sink) {
  spec_.options.node = place_;
  spec_.options.seed = hash_word(spec_.options.seed + place_);
  memory_.emplace(worker.budgets, spec_.limits, spec_.query_id);
  channels_.resize(program.stages.size());
  for (uint32_t stage = 0; stage < channels_.size(); ++stage) {
    if (!is_motion(program.stages[stage])) continue;
    channels_[stage] =
        std::make_unique<Channel>(worker.mailer, place_, spec_, program, stage, memory_->tracker());
  }
}

std::unique_ptr<Operator> LocalQuery::open_receiver(uint32_t stage, const RowLayout& /*layout*/) {
  ensure(spec_.receivers[stage].contains(place_), "a reader only where rows are sent");
  return std::make_unique<Receiver>(*channels_[stage]);
}

std::unique_ptr<Operator> LocalQuery::open_copy(const CopySpec& spec, const RowLayout& layout) {
  return make_copy_reader(spec, layout, place_, files_of(worker_.host), memory_->tracker());
}

void LocalQuery::receive(Address from, const MessageHeader& header,
                         std::span<const std::byte> body) {
  if (has_ended()) return;
  std::optional<uint32_t> motion;
  try {
    ensure(header.stage < channels_.size() && channels_[header.stage], "a motion for each message");
    motion = program_.stages[header.stage].motion_id;
    channels_[header.stage]->receive(spec_.loan.places.place_of(from), header, body);
  } catch (...) {
    note_failure(motion);
    stop();
  }
}

size_t LocalQuery::page_bytes() const {
  const uint64_t motions = std::count_if(program_.stages.begin(), program_.stages.end(), is_motion);
  const uint64_t pages = std::max<uint64_t>(motions, 1) * spec_.shard_map.nodes * pages_per_peer;
  const uint32_t queries = worker_.budgets.queries(spec_.limits.database);
  return std::clamp(spec_.limits.usable_bytes() / exchange_share / queries / pages,
                    smallest_page_bytes, largest_page_bytes);
}

void LocalQuery::start() {
  const double began_ms = now_ms();
  learn_types(program_.types);
  module_ = worker_.modules.load(program_);
  report_.compile_ms = now_ms() - began_ms;
  flush_ms_ = began_ms + flush_interval_ms;
  if (spec_.record != 0 && AddressRange{0, spec_.shard_map.nodes}.contains(place_)) {
    writer_.emplace(store_, spec_.record, spec_.shard_map, place_, spec_.absorbed);
    if (!spec_.handed_parts.empty()) writer_->hand_out(spec_.handed_parts);
  }
  operators_.emplace(program_, module_->exports(), spec_.options, memory_->tracker(),
                     static_cast<Environment&>(*this));
  // The last stages are the deepest, and the others wait for their rows.
  for (uint32_t number = program_.stages.size(); number-- > 0;) {
    if (!runs_on(program_.stages[number], place_)) continue;
    RunningStage& stage = stages_.emplace_back(number);
    if (channels_[number] == nullptr) continue;
    stage.sender = std::make_unique<Sender>(*operators_, program_, number, *channels_[number],
                                            spec_, page_bytes());
  }
}

Poll LocalQuery::run(double until_ms) {
  if (has_ended()) return Poll::done;
  span_start_ms_ = now_ms();
  Poll poll = Poll::done;
  try {
    if (span_start_ms_ >= spec_.deadline_ms) throw timeout_error();
    if (!operators_) {
      start();
      end_span(now_ms());
    }
    poll = work(std::min(until_ms, spec_.deadline_ms));
  } catch (...) {
    note_failure(operators_ ? operators_->failed_operator() : std::nullopt);
  }
  end_span(now_ms());
  if (poll == Poll::done) stop();
  return poll;
}

void LocalQuery::end_span(double end_ms) {
  const double start_ms = std::exchange(span_start_ms_, end_ms);
  const MemoryTracker& memory = memory_->tracker();
  const bool has_peaked = memory.peak_bytes() > span_peak_bytes_;
  span_peak_bytes_ = memory.peak_bytes();
  TimeSpan span{.start_ms = start_ms - spec_.start_ms,
                .end_ms = end_ms - spec_.start_ms,
                .busy_ms = end_ms - start_ms,
                .memory_bytes = has_peaked ? memory.peak_bytes() : memory.used_bytes()};
  if (operators_ && !report_.timeline.spans().empty()) {
    span.operator_id = static_cast<int32_t>(operators_->stopwatch().take_busiest());
    span.spilling = operators_->take_spilled();
  }
  report_.busy_ms += span.busy_ms;
  report_.timeline.add(span);
}

Poll LocalQuery::work(double until_ms) {
  const size_t bytes = page_bytes();
  for (const RunningStage& stage : stages_) {
    if (stage.sender) stage.sender->set_page_bytes(bytes);
  }
  Poll poll = Poll::working;
  double time_ms = now_ms();
  do {
    poll = step();
    const double began_ms = std::exchange(time_ms, now_ms());
    operators_->end_step(time_ms - began_ms);
    if (time_ms - span_start_ms_ >= longest_span_ms) end_span(time_ms);
  } while (poll == Poll::working && time_ms < until_ms);
  if (poll == Poll::done) return poll;
  // A stage that never blocks must not starve the others.
  ++current_;
  flush_stale_pages(time_ms);
  return take_stirred() ? Poll::working : poll;
}

/// Steps the current stage, or the next that is not blocked.
Poll LocalQuery::step() {
  if (stages_.empty()) {
    if (!writer_) return Poll::done;
    if (!writer_->finish_step()) return Poll::working;
    ending_.written = writer_->summary();
    return Poll::done;
  }
  for (size_t tried = 0; tried < stages_.size(); ++tried, ++current_) {
    current_ %= stages_.size();
    const Poll poll = step_stage(stages_[current_]);
    if (poll == Poll::done) retire_current_stage();
    if (poll != Poll::blocked) return Poll::working;
  }
  return take_stirred() ? Poll::working : Poll::blocked;
}

Poll LocalQuery::step_stage(RunningStage& stage) {
  if (stage.sender) return stage.sender->step();
  if (program_.stages[stage.number].output == StageOutput::result) return step_result();
  RowSpan none;
  const Poll poll = operators_->root(stage.number).next(none);
  ensure(poll != Poll::rows, "a shared stage that keeps its rows");
  return poll;
}

Poll LocalQuery::step_result() {
  if (result_rows_.count == 0) {
    RowSpan span;
    const Poll poll = operators_->root(0).next(span);
    if (poll == Poll::done) operators_->root(0).close();
    if (poll != Poll::rows) return poll;
    result_rows_ = span;
  }
  const uint32_t offered = result_rows_.count;
  if (sink_ == nullptr) {
    result_rows_ = {};
  } else {
    sink_->take(program_.stages[0].root.layout, result_rows_);
  }
  return result_rows_.count == offered ? Poll::blocked : Poll::working;
}

void LocalQuery::retire_current_stage() {
  stages_.erase(stages_.begin() + static_cast<ptrdiff_t>(current_));
  const bool has_readers = std::any_of(stages_.begin(), stages_.end(), [&](const auto& stage) {
    return program_.stages[stage.number].output != StageOutput::shared;
  });
  if (has_readers) return;
  // Nothing here will read a shared stage or a channel again, so let their senders go.
  stages_.clear();
  for (const auto& channel : channels_) {
    if (channel) channel->close();
  }
}

bool LocalQuery::take_stirred() {
  bool stirred = false;
  for (const auto& channel : channels_) stirred |= channel && channel->take_stirred();
  return stirred;
}

void LocalQuery::flush_stale_pages(double now_ms) {
  if (now_ms < flush_ms_) return;
  flush_ms_ = now_ms + flush_interval_ms;
  for (const RunningStage& stage : stages_) {
    if (stage.sender) stage.sender->flush();
  }
}

double LocalQuery::alarm_ms() const {
  if (has_ended()) return never_ms;
  const bool holds_rows = std::any_of(stages_.begin(), stages_.end(), [](const auto& stage) {
    return stage.sender && stage.sender->can_flush();
  });
  return std::min(spec_.deadline_ms, holds_rows ? flush_ms_ : never_ms);
}

void LocalQuery::note_failure(std::optional<uint32_t> operator_id) {
  ending_.failure = {current_error(), worker_.address, operator_id};
  if (ending_.failure->error.code == "53200") ending_.failure->memory = memory_->usage();
}

const WorkerReport& LocalQuery::report() {
  if (has_ended()) return report_;
  report_.peak_memory_bytes = memory_->tracker().peak_bytes();
  if (!operators_) return report_;
  report_.operators = operators_->snapshot();
  report_.tallies.assign_range(operators_->tallies());
  for (uint32_t stage = 0; stage < channels_.size(); ++stage) {
    if (channels_[stage] == nullptr) continue;
    report_.operators[program_.stages[stage].motion_id].memory_bytes +=
        channels_[stage]->peak_bytes();
  }
  return report_;
}

void LocalQuery::abandon(SqlError error) {
  if (!has_ended()) ending_.failure = {std::move(error), worker_.address};
  stop();
}

void LocalQuery::stop() {
  if (has_ended()) return;
  report();
  stages_.clear();
  operators_.reset();
  writer_.reset();
  module_.reset();
  channels_.clear();
  try {
    ensure(memory_->tracker().used_bytes() == 0, "a query to give back all its memory");
  } catch (...) {
    if (!ending_.failure) note_failure(std::nullopt);
  }
  memory_.reset();
  report_.stopped_ms = now_ms() - spec_.start_ms;
}

}  // namespace hotshard
