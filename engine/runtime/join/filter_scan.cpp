#include "runtime/join/filter_scan.h"

#include <algorithm>

namespace hotshard {
namespace {

constexpr uint32_t group_rows = 8;

/// `passes` gives 0 or 1 for the row that is `ahead` of `row`. A selection with no gaps is not
/// read.
uint32_t keep_passing(uint16_t* selection, uint32_t count, auto passes) {
  uint16_t* kept = selection;
  uint32_t at = 0;
  if (const uint32_t first = selection[0]; selection[count - 1] == first + count - 1) {
    for (; at + group_rows <= count; at += group_rows) {
#pragma clang loop unroll(full)
      for (uint32_t i = 0; i < group_rows; ++i) {
        *kept = first + at + i;
        kept += passes(first + at, i);
      }
    }
  }
#pragma clang loop unroll_count(4)
  for (; at < count; ++at) {
    const uint32_t row = selection[at];
    *kept = row;
    kept += passes(row, 0);
  }
  return kept - selection;
}

template <class Code>
uint32_t filter_codes(JoinFilter filter, const ColumnView& column, uint16_t* selection,
                      uint32_t count) {
  const auto* codes = reinterpret_cast<const Code*>(column.codes);
  const uint32_t offset = static_cast<uint32_t>(column.base) - filter.lowest;
  const auto* words = reinterpret_cast<const uint32_t*>(filter.bits);
  const auto is_set = [=](uint32_t bit) { return (words[bit / 32] >> (bit % 32)) & 1U; };
  if (filter.multiplier == 1) {
    return keep_passing(selection, count, [=](uint32_t row, uint32_t ahead) {
      return is_set(std::min((codes + row)[ahead] + offset, filter.last));
    });
  }
  return keep_passing(selection, count, [=](uint32_t row, uint32_t ahead) {
    return is_set((((codes + row)[ahead] + offset) * filter.multiplier) >> filter.shift);
  });
}

}  // namespace

uint32_t filter_selection(const JoinFilter& filter, const ColumnView& column, uint16_t* selection,
                          uint32_t count) {
  if (count == 0) {
    return 0;
  }
  switch (column.width) {
    case 1: return filter_codes<uint8_t>(filter, column, selection, count);
    case 2: return filter_codes<uint16_t>(filter, column, selection, count);
    case 4: return filter_codes<uint32_t>(filter, column, selection, count);
    default: {
      const uint8_t code = 0;
      uint16_t row = 0;
      const ColumnView constant{.base = column.base,
                                .codes = reinterpret_cast<const std::byte*>(&code)};
      return count * filter_codes<uint8_t>(filter, constant, &row, 1);
    }
  }
}

}  // namespace hotshard
