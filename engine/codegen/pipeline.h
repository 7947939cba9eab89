// The frame of a pipeline's kernel: its loop, its early end, and the results that it reports.
#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "codegen/compiler.h"

namespace hotshard {

/// Emits one row's filters, projections and sink, once its columns are bound.
using RowBody = FunctionRef<RowLayout(Row& row)>;

class PipelineKernel {
 public:
  explicit PipelineKernel(Compiler& compiler);

  /// Runs `body` as `cursor` counts up to `end`. When the rows so far have used enough scratch
  /// memory, it stops early, and `note_stop` then emits what tells the runtime where.
  RowLayout emit_loop(Scalar cursor, Scalar end, uint32_t step, const RowBody& body,
                      const Emitter::Body& note_stop);
  KernelId finish(std::string_view role, const RowLayout& layout);

  Emitter emitter;

 private:
  Compiler& compiler_;
  Scalar output_;
  Scalar passed_;
};

/// For a loop whose rows leave nothing in scratch memory: frees it when the code that `body` emits
/// has used much.
void with_scratch_reset(Emitter& emitter, const Emitter::Body& body);

/// A JoinFilter's members, read before a loop. Use them only where `bits` is not 0.
struct FilterProbe {
  FilterProbe(Emitter& emitter, const KeyFilter& filter);

  /// 1 where the row's keys may be on the join's build side.
  [[nodiscard]] Scalar test(const Compiler& compiler, Evaluator& values) const;
  void count(Scalar tested, Scalar passed) const;

  const KeyFilter& filter;
  Scalar view, bits, lowest, multiplier, shift, last;
};

}  // namespace hotshard
