// Finds the keys that many rows share, with the Space-Saving sketch over a thinning sample.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "program/counters.h"
#include "program/rows.h"

namespace hotshard {

KeyValue read_key(std::span<const Field> fields, const std::byte* row);

class HeavyKeys {
 public:
  /// The key is the layout's first `key_count` fields. The layout must outlive the sketch.
  HeavyKeys(const RowLayout& layout, uint32_t key_count);

  void observe(RowSpan span) {
    if (span.count > skip_) {
      sample(span);
    } else {
      skip_ -= span.count;
    }
    seen_ += span.count;
  }

  /// The keys that hold at least about 2% of the rows, the heaviest first.
  [[nodiscard]] std::vector<HotKey> hot_keys() const;

 private:
  /// A key competes only with those of its own set, so that a sample takes a few instructions.
  static constexpr size_t sets = 16;
  static constexpr size_t ways = 4;
  static constexpr size_t slots = sets * ways;

  struct Candidate {
    uint64_t sure_rows = 0;  ///< counted since it took its slot
    uint32_t samples = 0;
    uint64_t hash = 0;
    KeyValue key;  ///< read once it has enough samples, which most keys never get
  };

  void sample(RowSpan span);
  [[nodiscard]] uint64_t hash_of(const std::byte* row) const;
  [[nodiscard]] uint64_t identity_of(const std::byte* row) const;
  void count(const std::byte* row, uint32_t weight);

  std::span<const Field> fields_;
  uint32_t stride_;
  uint64_t seen_ = 0;
  uint32_t skip_ = 0;
  uint32_t weight_ = 1;  ///< how many rows the next sample stands for
  uint32_t random_ = 0;
  std::array<uint64_t, slots> identities_{};
  std::array<uint64_t, slots> rows_{};
  std::array<Candidate, slots> candidates_;
};

}  // namespace hotshard
