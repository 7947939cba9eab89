// How one quantity lies over the nodes. The canvas includes this too, so it needs no source file.
#pragma once

#include <cstdint>

namespace hotshard {

struct Spread {
  /// What `measure` gives for each item, where an item is a node's.
  template <class Items, class Measure>
  static Spread of(const Items& per_node, Measure measure) {
    Spread spread;
    uint32_t node = 0;
    for (const auto& item : per_node) {
      const auto amount = static_cast<double>(measure(item));
      spread.total += amount;
      if (amount > spread.largest) {
        spread.largest = amount;
        spread.largest_node = node;
      }
      ++node;
    }
    if (node > 0) spread.mean = spread.total / node;
    return spread;
  }
  static Spread of(const auto& amounts) {
    return of(amounts, [](auto amount) { return amount; });
  }

  /// The largest over the mean: 1 is even, and so is nothing at all.
  [[nodiscard]] double skew() const { return total > 0 ? largest / mean : 1; }
  [[nodiscard]] double excess() const { return largest - mean; }

  double total = 0;
  double mean = 0;
  double largest = 0;
  uint32_t largest_node = 0;  ///< the first that has it
};

}  // namespace hotshard
