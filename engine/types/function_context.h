// What a precompiled SQL function may use besides its arguments. There is one per pipeline.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/memory.h"

namespace hotshard {

class RegexCache;
class SequenceAccess;

struct FunctionContext {
  static constexpr uint32_t returned_null_offset = 4;
  /// Past this much scratch, a kernel ends its step early.
  static constexpr size_t scratch_step_bytes = size_t{128} * 1024;

  FunctionContext(MemoryTracker& tracker, uint64_t seed) : scratch(tracker), random_state(seed) {}

  /// Memory for a result. It lasts until the pipeline's next step.
  char* allocate(size_t size) {
    scratch_bytes += size;
    return scratch.allocate(size);
  }
  /// Puts a result in that memory.
  Bytes keep(std::string_view bytes) {
    char* copy = allocate(bytes.size());
    copy_short(copy, bytes.data(), bytes.size());
    return {copy, bytes.size()};
  }
  /// An empty string to build a result in, which keeps its memory from row to row.
  std::string& start_draft() {
    draft.clear();
    return draft;
  }
  template <class Boxed>
  Bytes box(const Boxed& value) {
    char* copy = allocate(sizeof value);
    store(copy, value);
    return {copy, sizeof value};
  }
  void reset_scratch() {
    if (draft.capacity() > scratch_step_bytes) std::string().swap(draft);
    scratch.reset();
    scratch_bytes = 0;
  }

  uint32_t scratch_bytes = 0;  ///< first, because generated code reads it
  bool returned_null = false;  ///< of the last function that can return NULL
  Arena scratch;
  std::string draft;
  uint64_t random_state;
  std::function<double()> wall_ms;      ///< as in Host; absent where nothing volatile runs
  RegexCache* regexes = nullptr;        ///< the query's
  SequenceAccess* sequences = nullptr;  ///< on the leader only
  uint64_t* tallies = nullptr;          ///< the query's, Program::tally_count of them
};

}  // namespace hotshard
