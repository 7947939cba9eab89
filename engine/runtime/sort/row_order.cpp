#include "runtime/sort/row_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace hotshard {
namespace {

constexpr size_t most_inserted = 8;
/// Below this, clearing the counts costs more than comparing.
constexpr size_t least_radix_sorted = 64;
constexpr int digit_bits = 9;
constexpr uint32_t digit_values = 1U << digit_bits;

void insertion_sort(SortEntry* entries, size_t count, RowOrder order) {
  for (size_t i = 1; i < count; ++i) {
    const SortEntry entry = entries[i];
    size_t at = i;
    for (; at > 0 && order.precedes(entry, entries[at - 1]); --at) {
      entries[at] = entries[at - 1];
    }
    entries[at] = entry;
  }
}

// std::stable_sort would allocate, where no tracker sees it.
void merge_sort(SortEntry* entries, size_t count, SortEntry* spare, RowOrder order) {
  if (count <= most_inserted) {
    insertion_sort(entries, count, order);
    return;
  }
  const size_t half = count / 2;
  merge_sort(entries, half, spare, order);
  merge_sort(entries + half, count - half, spare, order);
  if (!order.precedes(entries[half], entries[half - 1])) {
    return;
  }
  std::copy_n(entries, half, spare);
  const SortEntry* left = spare;
  const SortEntry* right = entries + half;
  SortEntry* out = entries;
  while (left != spare + half) {
    const bool take_right = right != entries + count && order.precedes(*right, *left);
    *out++ = take_right ? *right++ : *left++;
  }
}

/// A stable pass by the digit that starts at that bit of the prefix.
void counting_sort(std::span<const SortEntry> from, SortEntry* to, int shift) {
  const auto digit = [&](const SortEntry& entry) {
    return static_cast<uint32_t>(entry.prefix >> shift) % digit_values;
  };
  std::array<uint32_t, digit_values> starts{};
  for (const SortEntry& entry : from) {
    ++starts[digit(entry)];
  }
  uint32_t total = 0;
  for (uint32_t& start : starts) {
    total += std::exchange(start, total);
  }
  for (const SortEntry& entry : from) {
    to[starts[digit(entry)]++] = entry;
  }
}

}  // namespace

// The two highest digits in which the prefixes differ leave few ties, which are then sorted alike.
void sort_entries(std::span<SortEntry> entries, SortEntry* spare, RowOrder order) {
  uint64_t differing = 0;
  bool in_order = true;
  for (size_t i = 1; i < entries.size(); ++i) {
    differing |= entries[i].prefix ^ entries[0].prefix;
    in_order &= entries[i - 1].prefix <= entries[i].prefix;
  }
  if (differing == 0 && !entries.empty() && order.settles(entries[0].prefix)) return;
  if (entries.size() < least_radix_sorted || differing == 0) {
    merge_sort(entries.data(), entries.size(), spare, order);
    return;
  }
  const int shift = in_order ? 0 : std::max(std::bit_width(differing) - (2 * digit_bits), 0);
  if (!in_order) {
    counting_sort(entries, spare, shift);
    counting_sort({spare, entries.size()}, entries.data(), shift + digit_bits);
  }
  for (size_t first = 0, end = 0; first < entries.size(); first = end) {
    while (end < entries.size() && (entries[end].prefix ^ entries[first].prefix) >> shift == 0) {
      ++end;
    }
    if (end - first > most_inserted) {
      sort_entries(entries.subspan(first, end - first), spare, order);
    } else {
      insertion_sort(&entries[first], end - first, order);
    }
  }
}

}  // namespace hotshard
