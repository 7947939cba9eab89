#include "runtime/join/match_bits.h"

#include <algorithm>
#include <cstring>

namespace hotshard {

MatchBits::MatchBits(Account& account, uint32_t stride, uint32_t matched_offset)
    : account_(account),
      stride_(stride),
      matched_offset_(matched_offset),
      stream_(account.open_stream()),
      window_(account.memory, window_bytes(account)) {
  std::memset(window_.data(), 0, window_.size());
}

void MatchBits::rewind() {
  position_ = 0;
  matches_ = {};
  if (window_start_ != 0) {
    move_window(0);
  }
}

void MatchBits::move_window(uint64_t first_byte) {
  // The stream has no holes, so a window past its end is written even when it is all zeros.
  if (changed_ || window_start_ + window_.size() > stream_.size()) {
    account_.write(stream_, window_start_, {window_.data(), window_.size()});
  }
  window_start_ = first_byte;
  changed_ = false;
  const auto stored =
      static_cast<size_t>(std::min<uint64_t>(window_.size(), stream_.size() - first_byte));
  account_.read(stream_, first_byte, {window_.data(), stored});
  std::memset(window_.data() + stored, 0, window_.size() - stored);
}

void MatchBits::load(RowSpan rows) {
  if (position_ + rows.count > (window_start_ + window_.size()) * 8) {
    move_window(position_ / 8);
  }
  auto bit = static_cast<size_t>(position_ - (window_start_ * 8));
  std::byte* matched = rows.rows + matched_offset_;
  for (uint32_t i = 0; i < rows.count; ++i, ++bit, matched += stride_) {
    *matched = (window_.data()[bit / 8] >> (bit % 8)) & std::byte{1};
  }
}

void MatchBits::save(RowSpan rows) {
  while ((position_ + rows.count - 1) >> range_shift_ >= ranges) {
    for (size_t range = 0; range < ranges; ++range) {
      matches_[range] = range < ranges / 2 ? matches_[2 * range] + matches_[(2 * range) + 1] : 0;
    }
    ++range_shift_;
  }
  auto bit = static_cast<size_t>(position_ - (window_start_ * 8));
  const std::byte* matched = rows.rows + matched_offset_;
  for (uint32_t i = 0; i < rows.count; ++i, ++bit, matched += stride_) {
    if (*matched != std::byte{0}) {
      std::byte& bits = window_.data()[bit / 8];
      const std::byte before = bits;
      bits |= std::byte{1} << (bit % 8);
      changed_ |= bits != before;
      ++matches_[(position_ + i) >> range_shift_];
    }
  }
  position_ += rows.count;
}

void MatchBits::describe(JoinEvent& event) const {
  const uint64_t width = uint64_t{1} << range_shift_;
  for (size_t range = 0; range * width < position_; ++range) {
    const uint64_t rows = std::min(width, position_ - (range * width));
    event.matched_rows += matches_[range];
    // Rounding up keeps a lone match visible.
    event.match_bits.push_back(((matches_[range] * 255) + rows - 1) / rows);
  }
}

}  // namespace hotshard
