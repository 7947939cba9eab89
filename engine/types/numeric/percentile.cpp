#include "types/numeric/percentile.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>

#include "base/interrupt.h"

namespace hotshard {
namespace {

struct [[gnu::packed]] Key {
  int64_t value;
};

constexpr size_t most_inserted = 12;
constexpr int digit_bits = 8;

std::span<Key> keys_of(Bytes list) {
  return {reinterpret_cast<Key*>(const_cast<char*>(list.data())), list.size() / sizeof(Key)};
}

/// The key with that many before it. Each pass counts the keys by the highest digit in which they
/// differ, and goes on with those of the one digit that has it. So no order of keys makes it slow.
int64_t select(std::span<Key> keys, size_t index) {
  while (keys.size() > most_inserted) {
    count_work(keys.size());
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;
    for (const Key key : keys) {
      least = std::min(least, +key.value);
      greatest = std::max(greatest, +key.value);
    }
    if (least == greatest) return least;
    const auto above_least = [least](uint64_t value) { return value - least; };
    const int shift = std::max(std::bit_width(above_least(greatest)) - digit_bits, 0);
    std::array<uint32_t, 1U << digit_bits> counts{};
    for (const Key key : keys) ++counts[above_least(key.value) >> shift];
    uint32_t digit = 0;
    for (; index >= counts[digit]; ++digit) index -= counts[digit];
    size_t kept = 0;
    for (Key& key : keys) {
      if (above_least(key.value) >> shift == digit) std::swap(key, keys[kept++]);
    }
    keys = keys.first(kept);
  }
  for (size_t i = 1; i < keys.size(); ++i) {
    for (size_t at = i; at > 0 && keys[at].value < keys[at - 1].value; --at)
      std::swap(keys[at], keys[at - 1]);
  }
  return keys[index].value;
}

int64_t nth(std::span<Key> keys, double place, bool descending) {
  const auto index = static_cast<size_t>(place);
  return select(keys, descending ? keys.size() - 1 - index : index);
}

double as_double(int64_t key) { return std::bit_cast<double>(ordered_bits(key)); }

}  // namespace

int64_t whole_percentile(Bytes list, double fraction, bool descending) {
  const std::span keys = keys_of(list);
  return nth(keys, std::max(std::ceil(fraction * static_cast<double>(keys.size())), 1.0) - 1,
             descending);
}

double discrete_percentile(Bytes list, double fraction, bool descending) {
  return as_double(whole_percentile(list, fraction, descending));
}

double continuous_percentile(Bytes list, double fraction, bool descending) {
  const std::span keys = keys_of(list);
  const double place = fraction * static_cast<double>(keys.size() - 1);
  const double below = std::floor(place);
  const double low = as_double(nth(keys, below, descending));
  if (place == below) return low;
  return low + ((as_double(nth(keys, below + 1, descending)) - low) * (place - below));
}

}  // namespace hotshard
