// Merges sorted runs on disk, through a tree of losers. Equal rows come in the order
// of their runs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/sort/row_order.h"
#include "runtime/spill/row_file.h"

namespace hotshard {

class FileMerger {
 public:
  FileMerger(RowOrder order, const RowShape& shape) : order_(order), shape_(shape) {}

  // Runs are borrowed, and are all added before the first take.
  void add(RowFile& run) { sources_.push_back({.file = &run}); }

  /// Writes the addresses of the next rows, which last until the next call. 0 is the end.
  uint32_t take(std::span<const std::byte*> rows);

 private:
  struct Source {
    const std::byte* head = nullptr;  ///< null when the run has ended
    RowFile* file = nullptr;
    RowSpan page{};
  };

  /// A source's head in the tree. Most games are decided without a look at the source.
  struct Player {
    uint64_t prefix = 0;
    uint32_t source = 0;
  };

  Player advance(uint32_t index);
  [[nodiscard]] bool beats(Player a, Player b) const;
  [[nodiscard]] bool wins_tie(uint32_t a, uint32_t b) const;
  Player play_all(uint32_t node);
  void replace_winner();

  RowOrder order_;
  const RowShape& shape_;
  std::vector<Source> sources_;
  std::vector<Player> losers_;  ///< a binary heap's shape, whose leaves would be the sources
  Player winner_;
  bool winner_taken_ = false;
};

}  // namespace hotshard
