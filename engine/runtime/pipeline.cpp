#include "runtime/pipeline.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/aggregate/group_table.h"
#include "runtime/operators.h"
#include "runtime/rows/row_page.h"
#include "storage/scan_cursor.h"

namespace hotshard {
namespace {

constexpr uint32_t step_output_bytes = 128 * 1024;
constexpr uint32_t least_step_rows = 16;
/// A scan whose conditions leave few rows makes up to this many calls in a step, so that the
/// operators above it get spans that are worth a step of theirs.
constexpr uint32_t max_scan_calls = 4;

class RowPipeline final : public TreeOperator {
 public:
  RowPipeline(OperatorSetup& setup, const PipelineSpec& spec, Tally tally)
      : TreeOperator(setup),
        runner_(query_, spec.kernel, layout_, setup.reader),
        input_stride_(setup.spec.inputs[0].layout.stride),
        tally_(tally) {}

  Poll next(RowSpan& out) override {
    if (const Poll poll = refill(*inputs_[0], pending_); poll != Poll::rows) {
      return poll;
    }
    const RowSpan output = runner_.step(pending_, input_stride_);
    tally_.add(runner_.call().passed);
    return give(out, output);
  }

 private:
  PipelineRunner runner_;
  uint32_t input_stride_;
  Tally tally_;
  RowSpan pending_;
};

class ScanPipeline final : public TreeOperator {
 public:
  ScanPipeline(OperatorSetup& setup, const ScanSpec& spec, Tally tally)
      : TreeOperator(setup),
        spec_(spec),
        runner_(query_, spec.kernel, layout_, setup.reader),
        tally_(tally),
        cursor_(query_.environment.store(), spec),
        memos_(spec.memo_columns.size()) {
    runner_.call().node = query_.options.node;
    runner_.call().memos = memos_.data();
  }

  Poll next(RowSpan& out) override {
    if (rows_left_ == 0 && !open_chunk()) {
      return Poll::done;
    }
    KernelCall& call = runner_.call();
    const uint32_t step_rows = runner_.step_rows();
    const uint32_t enough_rows = step_rows / 2;
    runner_.begin(std::min(rows_left_, step_rows + enough_rows));
    const uint32_t most_calls = step_rows == max_step_rows ? max_scan_calls : 1;
    for (uint32_t calls = 0; calls < most_calls && rows_left_ > 0; ++calls) {
      call.first_row = next_row_;
      const uint32_t consumed = runner_.offer(std::min(rows_left_, step_rows));
      next_row_ += consumed;
      rows_left_ -= consumed;
      account_.counters.rows_in += consumed;
      tally_.add(call.passed);
      if (runner_.output().count > enough_rows || runner_.is_scratch_full()) {
        break;
      }
    }
    return give(out, runner_.output());
  }

 private:
  bool open_chunk() {
    const ScannedChunk* chunk = cursor_.next();
    account_.counters.pruned_chunks = cursor_.pruned_chunks();
    if (chunk == nullptr) {
      return false;
    }
    KernelCall& call = runner_.call();
    call.columns = chunk->columns;
    call.deleted = chunk->deleted;
    call.first_row_id = chunk->first_row_id;
    call.shard = chunk->shard;
    // A row is at home on one node, whichever copy of it is read.
    if (!spec_.replicated) call.node = chunk->shard / ShardMap::shards_per_node;
    next_row_ = 0;
    rows_left_ = chunk->rows;
    clear_memos(chunk->columns);
    return true;
  }

  void clear_memos(const ColumnView* columns) {
    size_t size = 0;
    for (const uint32_t column : spec_.memo_columns) {
      size += columns[column].entries;
    }
    if (size == 0) {
      return;
    }
    if (size > memo_bytes_.size()) {
      memo_bytes_ = Block(query_.memory, size);
    }
    std::memset(memo_bytes_.data(), 0, size);
    auto* next = reinterpret_cast<uint8_t*>(memo_bytes_.data());
    for (size_t i = 0; i < memos_.size(); ++i) {
      memos_[i] = next;
      next += columns[spec_.memo_columns[i]].entries;
    }
  }

  const ScanSpec& spec_;
  PipelineRunner runner_;
  Tally tally_;
  ScanCursor cursor_;
  std::vector<uint8_t*> memos_;
  Block memo_bytes_;
  uint32_t next_row_ = 0;
  uint32_t rows_left_ = 0;
};

}  // namespace

PipelineRunner::PipelineRunner(QueryContext& query, KernelId kernel, const RowLayout& output,
                               const OperatorSpec* reader)
    : memory_(query.memory),
      kernel_(query.kernel<Kernel>(kernel)),
      stride_(output.stride),
      most_rows_(
          std::bit_floor(std::clamp(step_output_bytes / stride_, least_step_rows, max_step_rows))),
      pacer_(query.pacer),
      loop_(pacer_.add_loop()),
      frame_(query) {
  if (const auto* spec =
          reader != nullptr ? std::get_if<AggregateSpec>(&reader->details) : nullptr) {
    groups_ = &query.tables[spec->table];
  }
}

uint32_t PipelineRunner::step_rows() {
  const uint32_t rows = std::min(most_rows_, pacer_.rows(loop_));
  return groups_ == nullptr
             ? rows
             : std::min(rows, static_cast<GroupTable*>(groups_->owner)->most_step_rows());
}

RowSpan PipelineRunner::step(RowSpan& input, uint32_t input_stride) {
  const uint32_t rows = std::min(input.count, step_rows());
  begin(std::bit_ceil(rows));
  frame_.call.input = input.rows;
  take_rows(input, offer(rows), input_stride);
  return output();
}

void PipelineRunner::begin(uint32_t rows) {
  if (frame_.context.scratch_bytes > 0) {
    frame_.context.reset_scratch();
  }
  produced_ = 0;
  if (const size_t size = size_t{rows} * stride_; size > output_.size()) {
    output_ = Block();
    output_ = Block(memory_, size);
  }
}

uint32_t PipelineRunner::offer(uint32_t rows) {
  KernelCall& call = frame_.call;
  call.count = rows;
  call.output = output_.data() + (size_t{produced_} * stride_);
  call.consumed = call.produced = call.passed = 0;
  kernel_(&call);
  produced_ += call.produced;
  return call.consumed;
}

OperatorPointer make_operator(OperatorSetup& setup, const ScanSpec& spec, Tally tally) {
  return std::make_unique<ScanPipeline>(setup, spec, tally);
}

OperatorPointer make_operator(OperatorSetup& setup, const PipelineSpec& spec, Tally tally) {
  return std::make_unique<RowPipeline>(setup, spec, tally);
}

}  // namespace hotshard
