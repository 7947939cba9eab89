// The contract between generated functions (kernels) and the runtime. Code generation takes every
// offset from these structs. A kernel fails by calling a function that throws.
#pragma once

#include <cstddef>
#include <cstdint>

#include <algorithm>
#include "base/bytes.h"
#include "program/column_view.h"
#include "types/function_context.h"

namespace hotshard {

/// The most rows that one call of a pipeline or match kernel is given.
inline constexpr uint32_t max_step_rows = 1024;

/// A single integer key is its own row hash. Neighbouring keys then get neighbouring buckets, so
/// clustered data probes in order, while each run of 1,024 starts at a scattered place.
inline constexpr uint32_t scatter_multiplier = 0x9E3779B1;
constexpr uint32_t bucket_of(uint32_t hash, uint32_t mask) {
  const uint32_t scattered = (hash >> 10U) * scatter_multiplier;
  return (hash + (scattered ^ (scattered >> 15U))) & mask;
}

/// Tells scans which row hashes a join's build side may hold. A hash passes when bit number
/// min(((hash - lowest) * multiplier) >> shift, last) is set. With multiplier 1 and shift 0 that is
/// an exact bitmap over a narrow range, whose bit `last` stays clear.
struct JoinFilter {
  const uint8_t* bits = nullptr;  ///< null lets every row pass: not built yet, spilled, or useless
  uint32_t lowest = 0;
  uint32_t multiplier = 1;
  uint32_t shift = 0;
  uint32_t last = 0;
  int32_t least = 0;  ///< of the hashes, as signed numbers
  int32_t greatest = 0;
  uint32_t keys = 0;  ///< the bits that are set
  // Kernels add to these, so that the runtime can drop a filter that rejects little.
  uint32_t tested = 0;
  uint32_t passed = 0;

  [[nodiscard]] bool is_exact() const { return multiplier == 1; }
  [[nodiscard]] uint32_t bit_of(uint32_t hash) const {
    return std::min(((hash - lowest) * multiplier) >> shift, last);
  }
  [[nodiscard]] bool passes(uint32_t hash) const {
    return ((bits[bit_of(hash) / 8] >> (bit_of(hash) % 8)) & 1U) != 0;
  }
};

/// A join's or aggregate's chained hash table, as kernels see it. The runtime may replace the
/// directory between steps only.
struct TableView {
  uint32_t* directory = nullptr;  ///< per bucket, the address of its first row, or 0
  uint32_t mask = 0;
  std::byte* only_group = nullptr;  ///< of an aggregate with no keys
  Arena* states = nullptr;          ///< for aggregate states of varying size
  void* owner = nullptr;
  JoinFilter filter;
  /// Not 0: an aggregate's input pipeline stages every row, and looks for no group.
  uint32_t defers = 0;
  uint32_t numbered = 0;  ///< of a window's partitions: how many have been given a number
  /// Of a sort with a limit, which has no table: rows with a greater prefix are not wanted.
  uint64_t last_prefix = UINT64_MAX;
};

/// Adds a group whose header and keys are those of the staged row, with an all-zero state, to the
/// table and its directory. Returns null when there is no room; after that, there is none for any
/// new group until the table is emptied.
std::byte* insert_group(TableView* table, const std::byte* staged);

/// The one argument of pipeline and match kernels, and the first of all others.
struct KernelCall {
  const std::byte* constants = nullptr;  ///< Program::constants, aligned to 8
  TableView* tables = nullptr;           ///< Program::table_count of them, one array per query
  FunctionContext* context = nullptr;
  /// Program::workspace_bytes, aligned to 16. It holds nothing between calls, so all share it.
  std::byte* workspace = nullptr;

  const std::byte* input = nullptr;  ///< the first row; for a scan, 16-bit row numbers, in order
  uint32_t count = 0;                ///< rows offered
  std::byte* output = nullptr;       ///< with room for `count` rows

  // For a scan, which offers some rows of one chunk.
  const ColumnView* columns = nullptr;  ///< one for each of ScanSpec::columns
  int64_t first_row_id = 0;             ///< of the chunk's row 0; the others follow
  uint32_t shard = 0;
  uint32_t node = 0;
  /// Per entry of ScanSpec::memo_columns, one byte for each of that column's entries. The runtime
  /// zeroes them for each chunk, and the kernel remembers a condition's result there.
  uint8_t* const* memos = nullptr;

  // For a match kernel, which is offered probe rows.
  uint32_t output_capacity = 0;  ///< in pairs
  /// 0 for a new span. Otherwise the build row at which the first probe row goes on; the kernel
  /// sets it when it stops for lack of room or budget, and is then offered the unconsumed rows.
  /// A scan that stops early sets it to the number of the next row, and leaves `consumed` alone.
  uint32_t resume_at = 0;

  // Results.
  uint32_t consumed = 0;  ///< rows that are done with; offer the rest again
  uint32_t produced = 0;  ///< rows in `output`
  uint32_t passed = 0;    ///< rows that reached the pipeline's end, be it `output` or an aggregate
};

/// A build row is a candidate for a probe row with the same hash, and neither number smaller.
struct [[gnu::packed]] SearchKeys {
  uint32_t hash;
  uint64_t first;
  uint64_t second;
};

/// What a hash join gives: rows of this shape, with no header. Null stands for the missing side.
/// Semi, anti and mark joins give the one row and null, and a mark is the probe row's matched byte.
struct JoinPair {
  const std::byte* probe;
  const std::byte* build;
};

using Kernel = void (*)(KernelCall* call);
using RowKernel = int32_t (*)(KernelCall* call, const std::byte* a, const std::byte* b);
/// Works on an aggregate state and a row or another state, and returns 0.
using StateKernel = int32_t (*)(KernelCall* call, std::byte* state, std::byte* other);

}  // namespace hotshard
