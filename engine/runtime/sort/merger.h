// Merges sorted runs, in memory or on disk, through a tree of losers. Equal rows come in the order
// of their runs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/row_file.h"
#include "runtime/sort/row_order.h"

namespace hotshard {

class Merger {
 public:
  Merger(RowOrder order, uint32_t stride) : order_(order), stride_(stride) {}

  // Runs are borrowed, and are all added before the first take.
  void add(std::span<const SortEntry> run);
  void add(RowFile& run);

  /// Writes the addresses of the next rows, which last until the next call. 0 is the end.
  uint32_t take(std::span<const std::byte*> rows);

 private:
  struct Source {
    SortEntry head{};  ///< its row is null when the run has ended
    std::span<const SortEntry> entries{};
    RowFile* file = nullptr;
    RowBatch page{};
  };

  void advance(Source& source) const;
  [[nodiscard]] bool beats(uint32_t a, uint32_t b) const;
  uint32_t play_all(uint32_t node);
  void replace_winner();

  RowOrder order_;
  uint32_t stride_;
  std::vector<Source> sources_;
  std::vector<uint32_t> losers_;  ///< a binary heap's shape, whose leaves would be the sources
  uint32_t winner_ = 0;
  bool winner_taken_ = false;
};

}  // namespace hotshard
