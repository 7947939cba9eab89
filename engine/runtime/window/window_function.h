// One window function: its frame, and its result for each row in turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "runtime/window/position.h"
#include "runtime/window/sliding_aggregate.h"
#include "runtime/window/value_index.h"

namespace hotshard {

/// What a function needs to know beyond its own row.
struct WindowNeeds {
  bool peers_first = false;
  bool peers_end = false;
  bool later_rows = false;  ///< so its partition must have been read whole
  size_t cursors = 0;

  void add(const WindowCallSpec& spec);
};

class WindowFunction {
 public:
  WindowFunction(WindowState& window, const WindowCallSpec& spec, size_t memory_bytes);

  /// Lets it mark rows that are about to be spooled.
  void prepare(RowSpan rows, uint32_t stride);
  void start_partition();
  /// Called before the memory of states that grow is freed.
  void forget_states();
  /// Sets its field of the row, which is a copy of the current one. False when the step's work ran
  /// out first.
  bool evaluate(std::byte* row);

 private:
  struct Edge {
    Spool::Cursor cursor;
    uint64_t row = 0;
  };

  bool evaluate_in_frame(std::byte* row);
  /// Moves the frame's first row, or with `is_end` its end, to this bound.
  bool move_edge(Edge& edge, const BoundSpec& bound, bool is_end, const std::byte* row);
  [[nodiscard]] FramePieces pieces() const;
  /// The row of the frame that is the nth from its start or its end, among those that count.
  std::optional<uint64_t> find_nth(const FramePieces& frame, uint64_t nth, bool from_end);
  void repeat_result(std::byte* row) const;
  void write_ntile(std::byte* row);
  void write_shifted(std::byte* row);
  void write_nth(std::byte* row);
  void write_argument(std::byte* row, size_t argument, const std::byte* from) const;
  void write_null(std::byte* row) const;
  void keep_result(std::byte* row) const;

  WindowState& window_;
  const WindowCallSpec& spec_;
  Edge first_;
  Edge end_;
  RowRange last_frame_;  ///< of the aggregate's last result
  Spool::Cursor cursor_;
  std::unique_ptr<SlidingAggregate> aggregate_;
  std::unique_ptr<SlidingAggregate> after_gap_;  ///< with EXCLUDE
  std::unique_ptr<ValueIndex> values_;           ///< with IGNORE NULLS
  std::optional<int64_t> tiles_;  ///< ntile's argument, which counts once in a partition
  uint64_t first_tiled_ = 0;
};

}  // namespace hotshard
