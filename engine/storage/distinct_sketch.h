// Estimates how many distinct values there are, within about 3%, by HyperLogLog. The sketches of
// chunks and nodes merge into that of their union.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace hotshard {

struct DistinctSketch {
  static constexpr uint32_t index_bits = 10;
  static constexpr uint32_t size = 1U << index_bits;

  /// Reads the hash's high half only.
  void add(uint64_t hash) {
    const auto high = static_cast<uint32_t>(hash >> 32U);
    uint8_t& rank = registers[high & (size - 1)];
    rank = std::max<uint8_t>(rank, std::countl_zero(high | (size - 1)) + 1);
  }
  void merge(const uint8_t* other_registers);
  [[nodiscard]] double estimate() const;

  std::array<uint8_t, size> registers{};
};

}  // namespace hotshard
