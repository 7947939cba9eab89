#include "runtime/sort/row_order.h"

#include <algorithm>
#include <array>
#include <utility>

namespace hotshard {
namespace {

constexpr size_t most_inserted = 8;
/// Below this, clearing the counts costs more than comparing.
constexpr size_t least_radix_sorted = 128;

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

/// One counting pass for each byte in which the prefixes differ.
void radix_sort(std::span<SortEntry> entries, SortEntry* spare) {
  uint64_t differing = 0;
  bool in_order = true;
  for (size_t i = 1; i < entries.size(); ++i) {
    differing |= entries[i].prefix ^ entries[0].prefix;
    in_order &= entries[i - 1].prefix <= entries[i].prefix;
  }
  if (in_order) {
    return;
  }
  SortEntry* from = entries.data();
  SortEntry* to = spare;
  for (size_t byte = 0; byte < sizeof differing; ++byte) {
    if (static_cast<uint8_t>(differing >> (8 * byte)) == 0) {
      continue;
    }
    const auto digit = [&](size_t i) { return reinterpret_cast<const uint8_t*>(from + i)[byte]; };
    std::array<uint32_t, 256> starts{};
    for (size_t i = 0; i < entries.size(); ++i) {
      ++starts[digit(i)];
    }
    uint32_t total = 0;
    for (uint32_t& start : starts) {
      total += std::exchange(start, total);
    }
    for (size_t i = 0; i < entries.size(); ++i) {
      to[starts[digit(i)]++] = from[i];
    }
    std::swap(from, to);
  }
  if (from == spare) {
    std::copy_n(spare, entries.size(), entries.data());
  }
}

}  // namespace

void sort_entries(std::span<SortEntry> entries, SortEntry* spare, RowOrder order) {
  if (entries.size() < least_radix_sorted) {
    merge_sort(entries.data(), entries.size(), spare, order);
    return;
  }
  radix_sort(entries, spare);
  for (size_t first = 0, end = 0; first < entries.size(); first = end) {
    while (end < entries.size() && entries[end].prefix == entries[first].prefix) {
      ++end;
    }
    if (end - first > 1) {
      merge_sort(&entries[first], end - first, spare, order);
    }
  }
}

}  // namespace hotshard
