// One bit for each probe row of a looping batch, by position: whether any fragment so far has
// matched it. One window of the bits is in memory, and the rest are on disk.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "program/rows.h"
#include "runtime/account.h"

namespace hotshard {

class MatchBits {
 public:
  MatchBits(Account& account, uint32_t stride, uint32_t matched_offset);

  static size_t window_bytes(const Account& account) { return account.page_bytes() / 4; }

  /// Begins a pass over the probe rows.
  void rewind();
  /// Sets the matched bytes of the next rows, at most max_step_rows, from their bits.
  void load(RowSpan rows);
  /// Sets the same rows' bits from their matched bytes, and moves past them.
  void save(RowSpan rows);

  /// Fills in `matched_rows` and `match_bits`, for the pass that has just ended.
  void describe(JoinEvent& event) const;

 private:
  static constexpr size_t ranges = 64;

  void move_window(uint64_t first_byte);

  Account& account_;
  uint32_t stride_;
  uint32_t matched_offset_;
  SpillStream stream_;
  Block window_;
  uint64_t window_start_ = 0;  ///< in bytes
  bool changed_ = false;
  uint64_t position_ = 0;
  /// Set bits in this pass, by equal ranges of rows. The ranges widen as rows come.
  std::array<uint64_t, ranges> matches_{};
  uint32_t range_shift_ = 0;
};

}  // namespace hotshard
