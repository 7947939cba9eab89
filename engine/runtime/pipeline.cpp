#include "runtime/pipeline.h"

#include <algorithm>
#include <bit>

#include "runtime/aggregate/group_table.h"
#include "runtime/operators.h"
#include "runtime/rows/row_page.h"

namespace hotshard {
namespace {

constexpr uint32_t step_output_bytes = 128 * 1024;
constexpr uint32_t least_step_rows = 16;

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

OperatorPointer make_operator(OperatorSetup& setup, const PipelineSpec& spec, Tally tally) {
  return std::make_unique<RowPipeline>(setup, spec, tally);
}

}  // namespace hotshard
