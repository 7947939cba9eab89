// What a precompiled SQL function may use besides its arguments. There is one per pipeline.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/memory.h"

namespace hotshard {

struct FunctionContext {
  /// Past this much scratch, a kernel ends its step early.
  static constexpr size_t scratch_step_bytes = size_t{128} * 1024;

  FunctionContext(MemoryTracker& tracker, uint64_t seed) : scratch(tracker), random_state(seed) {}

  /// Memory for a result. It lasts until the pipeline's next step.
  char* allocate(size_t size) {
    scratch_bytes += size;
    return scratch.allocate(size);
  }
  void reset_scratch() {
    scratch.reset();
    scratch_bytes = 0;
  }

  uint32_t scratch_bytes = 0;  ///< first, because generated code reads it
  Arena scratch;
  uint64_t random_state;
};

}  // namespace hotshard
