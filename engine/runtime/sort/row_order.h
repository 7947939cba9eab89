// The order of a sort's rows, and the sorting of one run of them. Both are stable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/bytes.h"
#include "program/kernel.h"

namespace hotshard {

struct [[gnu::packed, gnu::aligned(4)]] SortEntry {
  uint64_t prefix;
  const std::byte* row;

  static SortEntry of(const std::byte* row) { return {.prefix = load<uint64_t>(row), .row = row}; }
};

struct RowOrder {
  RowKernel kernel;
  KernelCall* call;
  bool has_exact_prefix = false;  ///< as in SortSpec

  [[nodiscard]] bool settles(uint64_t prefix) const {
    return has_exact_prefix && prefix != UINT64_MAX;
  }

  /// Whether `a` sorts strictly before `b`.
  [[nodiscard]] bool precedes(const SortEntry& a, const SortEntry& b) const {
    return a.prefix != b.prefix ? a.prefix < b.prefix
                                : !settles(a.prefix) && kernel(call, a.row, b.row) < 0;
  }
};

/// `spare` has room for as many entries.
void sort_entries(std::span<SortEntry> entries, SortEntry* spare, RowOrder order);

}  // namespace hotshard
