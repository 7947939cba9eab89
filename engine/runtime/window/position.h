// What all of a window's functions share while they work on one row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/context.h"
#include "runtime/spill/spool.h"

namespace hotshard {

/// Rows are named by their numbers in the spool, and a range excludes its end.
struct WindowPosition {
  uint64_t row = 0;
  uint64_t partition_first = 0;
  uint64_t partition_end = 0;
  uint64_t peers_first = 0;
  uint64_t peers_end = 0;
  uint64_t peer_groups = 0;  ///< in the partition so far, this row's included
};

/// It is empty unless `first` is less than `end`.
struct RowRange {
  uint64_t first = 0;
  uint64_t end = 0;

  bool operator==(const RowRange&) const = default;
};

/// What EXCLUDE leaves of a frame: the rows before the gap, the current row, and those after it.
using FramePieces = std::array<RowRange, 3>;

struct WindowState {
  QueryContext& query;
  Account& account;
  Spool& rows;
  CallFrame& frame;
  WindowPosition at{};
  const std::byte* previous = nullptr;  ///< the output's row before, if this step made it
  /// The rows that this step may still visit. Whatever finds none left returns false, keeps its
  /// progress, and is called again for the same row in the next step.
  int32_t work_left = 0;

  bool spend() { return --work_left >= 0; }
};

}  // namespace hotshard
