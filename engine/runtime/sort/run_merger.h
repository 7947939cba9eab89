// Merges sorted runs in memory. Equal rows come in the order of their runs.
//
// It takes from every run the rows up to one bound, and sorts those as it would a run. A radix sort
// in the processor's cache costs a row less than half of what a tree of losers does.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/memory.h"
#include "runtime/rows/row_page.h"
#include "runtime/sort/row_order.h"

namespace hotshard {

class RunMerger {
 public:
  /// Merging several runs takes as much memory as the longest of them.
  RunMerger(RowOrder order, const RowShape& shape, MemoryTracker& memory)
      : order_(order), shape_(shape), memory_(memory) {}

  /// Runs are borrowed, and are all added before the first take.
  void add(std::span<const SortEntry> run);

  /// Writes the addresses of the next rows. 0 is the end.
  uint32_t take(std::span<const std::byte*> rows);

 private:
  struct Run {
    std::span<const SortEntry> take() {
      return std::exchange(left, left.subspan(share)).first(share);
    }

    std::span<const SortEntry> left;
    size_t share = 0;  ///< of the next rows
  };

  /// Counts each run's rows up to the first that is `depth_` rows into any run, and gives the sum.
  size_t count_shares();
  void refill();

  RowOrder order_;
  const RowShape& shape_;
  MemoryTracker& memory_;
  std::vector<Run> runs_;
  size_t depth_ = 0;
  size_t capacity_ = 0;
  Block entries_;  ///< twice the capacity, since sorting needs a spare
  std::span<const SortEntry> ready_;
};

}  // namespace hotshard
