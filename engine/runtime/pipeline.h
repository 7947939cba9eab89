// Calls a pipeline kernel, and owns the rows that it writes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/context.h"

namespace hotshard {

/// The most rows for one step of the pipeline that `reader` reads. An aggregate whose states grow
/// can act only between steps, so with little memory those must be short.
uint32_t most_step_rows(QueryContext& query, const OperatorSpec* reader);

/// Its buffers count against the query, and not against any operator's work_mem.
class PipelineRunner {
 public:
  PipelineRunner(QueryContext& query, KernelId kernel, const RowLayout& output, uint32_t most_rows);

  /// Offers the front of `input`, and takes what was consumed off it. The output lasts until the
  /// next step.
  RowBatch step(RowBatch& input, uint32_t input_stride);

  // A step in parts, for a source that makes several calls to fill the output.
  /// Empties the output, and makes room for this many rows.
  void begin(uint32_t rows);
  /// Adds to the output, and returns how many rows were consumed.
  uint32_t offer(uint32_t rows);
  [[nodiscard]] RowBatch output() const { return {output_.data(), produced_}; }

  /// The most rows to offer at once: fewer than max_step_rows when they are wide or slow.
  uint32_t step_rows() { return std::min(most_rows_, pacer_.rows(loop_)); }
  [[nodiscard]] bool is_scratch_full() const {
    return frame_.context.scratch_bytes > FunctionContext::scratch_step_bytes;
  }
  KernelCall& call() { return frame_.call; }

 private:
  MemoryTracker& memory_;
  Kernel kernel_;
  uint32_t stride_;
  uint32_t most_rows_;
  Pacer& pacer_;
  Pacer::Loop loop_;
  CallFrame frame_;
  Block output_;
  uint32_t produced_ = 0;
};

}  // namespace hotshard
