#include "runtime/join/filter_builder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/rows/row_page.h"

namespace hotshard {
namespace {

/// This much stays in the fastest cache, so it is spent freely.
constexpr uint64_t cheap_bits = 1U << 18U;
/// One step can zero this much.
constexpr uint64_t most_bits = 1U << 26U;
/// An exact bitmap is worth more space: it passes nothing in error, and clustered keys read it in
/// order.
constexpr uint64_t most_exact_bits_per_row = 256;
/// At most one in sixteen absent keys then passes.
constexpr uint64_t hashed_bits_per_row = 16;

/// Enough that a stretch of clustered matches does not condemn a good filter.
constexpr uint64_t least_reviewed_rows = 65536;
constexpr uint64_t most_passed_percent = 75;

}  // namespace

void FilterBuilder::observe(RowSpan rows, uint32_t stride) {
  int32_t lowest = lowest_;
  int32_t highest = highest_;
  const std::byte* row = rows.rows;
  for (uint32_t i = 0; i < rows.count; ++i, row += stride) {
    const auto hash = static_cast<int32_t>(header_of(row).hash);
    lowest = std::min(lowest, hash);
    highest = std::max(highest, hash);
  }
  lowest_ = lowest;
  highest_ = highest;
}

void FilterBuilder::start(uint32_t rows) {
  if (rows == 0) {
    return;
  }
  const uint64_t affordable = std::min(uint64_t{account_.room_bytes()} * 8, most_bits);
  const auto range = static_cast<uint64_t>(int64_t{highest_} - lowest_ + 1);
  uint64_t bits = range + 1;
  if (bits <= std::min(std::max(rows * most_exact_bits_per_row, cheap_bits), affordable)) {
    filter_ = {.lowest = static_cast<uint32_t>(lowest_), .last = static_cast<uint32_t>(range)};
  } else {
    bits = std::bit_ceil(
        std::max(rows * hashed_bits_per_row, std::min(rows * most_exact_bits_per_row, cheap_bits)));
    bits = std::min(bits, std::bit_floor(affordable));
    if (bits < std::max<uint64_t>(rows * hashed_bits_per_row / 4, 8)) {
      return;
    }
    filter_ = {.multiplier = scatter_multiplier,
               .shift = 32U - std::countr_zero(bits),
               .last = static_cast<uint32_t>(bits - 1)};
  }
  if (auto block = Block::try_allocate(account_.memory, (bits + 31) / 32 * 4)) {
    bits_ = std::move(*block);
    std::memset(bits_.data(), 0, bits_.size());
    filter_.bits = reinterpret_cast<const uint8_t*>(bits_.data());
  }
}

void FilterBuilder::add(RowSpan rows, uint32_t stride) {
  std::byte* bits = bits_.data();
  if (bits == nullptr) {
    return;
  }
  JoinFilter filter = filter_;
  const std::byte* row = rows.rows;
  for (uint32_t i = 0; i < rows.count; ++i, row += stride) {
    const uint32_t hash = header_of(row).hash;
    filter.keys += filter.passes(hash) ? 0 : 1;
    const uint32_t bit = filter.bit_of(hash);
    bits[bit / 8] |= std::byte{1} << (bit % 8);
  }
  filter_.keys = filter.keys;
}

void FilterBuilder::publish() {
  published_ = filter_;
  published_.least = lowest_;
  published_.greatest = highest_;
}

void FilterBuilder::review(bool may_withdraw) {
  if (published_.bits == nullptr) {
    return;
  }
  tested_ += std::exchange(published_.tested, 0);
  passed_ += std::exchange(published_.passed, 0);
  account_.counters.filtered_rows = tested_ - passed_;
  if (may_withdraw && tested_ >= least_reviewed_rows &&
      passed_ * 100 > tested_ * most_passed_percent) {
    clear();
  }
}

void FilterBuilder::clear() {
  published_ = filter_ = {};
  bits_ = Block();
}

}  // namespace hotshard
