#include "types/text/order.h"

#include <algorithm>
#include <bit>

#include "base/bytes.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

/// The length of the start that they share.
[[gnu::always_inline]] size_t shared_bytes(std::string_view a, std::string_view b) {
  const size_t size = std::min(a.size(), b.size());
  size_t at = 0;
  for (; at + 8 <= size; at += 8) {
    if (const uint64_t differing = load<uint64_t>(a.data() + at) ^ load<uint64_t>(b.data() + at)) {
      return at + (std::countr_zero(differing) / 8);
    }
  }
  while (at < size && a[at] == b[at]) ++at;
  return at;
}

/// The end of a string comes before any byte.
int32_t byte_at(std::string_view text, size_t at) {
  return at < text.size() ? static_cast<uint8_t>(text[at]) : -1;
}

}  // namespace

int32_t compare_text(std::string_view a, std::string_view b) {
  const size_t at = shared_bytes(a, b);
  return byte_at(a, at) - byte_at(b, at);
}

int32_t compare_padded(std::string_view a, std::string_view b) {
  const size_t at = shared_bytes(a, b);
  // Only against a control character does it matter whether a blank is padding.
  const auto next = [&](std::string_view text) {
    return at < text.size() ? byte_at(text, at) : ' ';
  };
  if (next(a) != next(b) && std::min(next(a), next(b)) >= ' ') return next(a) - next(b);
  if (at == a.size() && at == b.size()) return 0;
  return compare_text(without_padding(a.substr(at)), without_padding(b.substr(at)));
}

}  // namespace hotshard
