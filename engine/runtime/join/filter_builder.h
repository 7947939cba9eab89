// Builds the JoinFilter with which scans drop probe rows early, and withdraws one that does not
// pay.
#pragma once

#include <cstdint>

#include "program/kernel.h"
#include "program/rows.h"
#include "runtime/account.h"

namespace hotshard {

class FilterBuilder {
 public:
  /// Kernels read `published`.
  FilterBuilder(Account& account, JoinFilter& published)
      : account_(account), published_(published) {}
  FilterBuilder(const FilterBuilder&) = delete;
  FilterBuilder& operator=(const FilterBuilder&) = delete;
  ~FilterBuilder() { clear(); }

  /// Sees every build row before `start`, for the range of their hashes.
  void observe(RowSpan rows, uint32_t stride);
  /// Makes an empty filter for this many rows, if there is memory for one. Without one, the calls
  /// below do nothing.
  void start(uint32_t rows);
  void add(RowSpan rows, uint32_t stride);
  void publish();
  /// Takes the kernels' counts, and may withdraw a filter that rejects little.
  void review(bool may_withdraw);
  void clear();

 private:
  Account& account_;
  JoinFilter& published_;
  JoinFilter filter_;
  Block bits_;
  // Signed, so that small integer keys on both sides of 0 are a narrow range.
  int32_t lowest_ = INT32_MAX;
  int32_t highest_ = INT32_MIN;
  uint64_t tested_ = 0;
  uint64_t passed_ = 0;
};

}  // namespace hotshard
