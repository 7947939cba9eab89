// How hard a partial aggregate tries. It only saves traffic, so its table starts small enough for
// the processor's cache, grows while that pays, and stops looking for groups when rows seldom meet.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/rows/row_page.h"

namespace hotshard {

class PartialPolicy {
 public:
  PartialPolicy(double estimated_groups, const RowShape& group);

  /// The table is being emptied of these groups. `rows` counts from the aggregate's start.
  void end_round(uint64_t rows, uint32_t groups);

  [[nodiscard]] size_t limit_bytes() const;
  /// While this holds, every row is a group of its own.
  [[nodiscard]] bool is_passing() const { return passing_rounds_ > 0; }

 private:
  size_t limit_bytes_;
  uint64_t rows_before_ = 0;
  uint32_t passing_rounds_ = 0;
};

}  // namespace hotshard
