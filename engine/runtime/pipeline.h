// Calls a pipeline kernel, and owns the rows that it writes.
#pragma once

#include <cstdint>

#include "runtime/context.h"

namespace hotshard {

/// Its buffers count against the query, and not against any operator's work_mem.
class PipelineRunner {
 public:
  /// `reader` is null for a stage's root.
  PipelineRunner(QueryContext& query, KernelId kernel, const RowLayout& output,
                 const OperatorSpec* reader);

  /// Offers the front of `input`, and takes what was consumed off it. The output lasts until the
  /// next step.
  RowSpan step(RowSpan& input, uint32_t input_stride);

  // A step in parts, for a source that makes several calls to fill the output.
  /// Empties the output, and makes room for this many rows.
  void begin(uint32_t rows);
  /// Adds to the output, and returns how many rows were consumed.
  uint32_t offer(uint32_t rows);
  [[nodiscard]] RowSpan output() const { return {output_.data(), produced_}; }

  /// The most rows to offer at once: fewer than max_step_rows when they are wide or slow.
  uint32_t step_rows();
  [[nodiscard]] bool is_scratch_full() const {
    return frame_.context.scratch_bytes > FunctionContext::scratch_step_bytes;
  }
  KernelCall& call() { return frame_.call; }

 private:
  MemoryTracker& memory_;
  Kernel kernel_;
  uint32_t stride_;
  uint32_t most_rows_;
  const TableView* groups_ = nullptr;  ///< of the aggregate that it updates, if any
  Pacer& pacer_;
  Pacer::Loop loop_;
  CallFrame frame_;
  Block output_;
  uint32_t produced_ = 0;
};

}  // namespace hotshard
