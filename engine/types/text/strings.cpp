#include "types/text/strings.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/interrupt.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

/// `first` is the first of the 26 ASCII letters that change.
template <char first>
Bytes map_case(FunctionContext& context, std::string_view text, char32_t (*map)(char32_t)) {
  char* result = context.allocate(text.size());
  constexpr uint64_t ones = 0x0101010101010101;
  uint64_t all_bits = 0;
  size_t at = 0;
  for (; text.size() >= 8 && at < text.size(); at += 8) {
    // The last word overlaps the one before it.
    at = std::min(at, text.size() - 8);
    const auto word = load<uint64_t>(text.data() + at);
    const uint64_t letters =
        (word + (ones * (0x80 - first))) & ~(word + (ones * (0x80 - first - 26)));
    store(result + at, word ^ ((letters & (ones * 0x80)) >> 2U));
    all_bits |= word;
  }
  for (; at < text.size(); ++at) {
    all_bits |= static_cast<uint8_t>(text[at]);
    result[at] =
        static_cast<char>(text[at] ^ (text[at] >= first && text[at] < first + 26 ? 0x20 : 0));
  }
  if ((all_bits & (ones * 0x80)) == 0) {
    return {result, text.size()};
  }
  std::string mapped;
  for (at = 0; at < text.size();) {
    count_work(1);
    append_character(mapped, map(next_character(text, at)));
  }
  return context.keep(mapped);
}

}  // namespace

void check_text_size(uint64_t size) {
  if (size > max_text_bytes) {
    fail("54000", concat("requested length too large: a text value takes at most ",
                         max_text_bytes >> 20U, " MB"));
  }
}

Bytes concatenate(FunctionContext& context, Bytes a, Bytes b) {
  check_text_size(uint64_t{a.size()} + b.size());
  char* result = context.allocate(a.size() + b.size());
  copy_short(result, a.data(), a.size());
  copy_short(result + a.size(), b.data(), b.size());
  return {result, a.size() + b.size()};
}

Bytes text_to_lower(FunctionContext& context, Bytes text) {
  return map_case<'A'>(context, text.view(), lower_case);
}

Bytes text_to_upper(FunctionContext& context, Bytes text) {
  return map_case<'a'>(context, text.view(), upper_case);
}

Bytes substring_from(Bytes text, int32_t start) {
  const size_t skipped = start > 1 ? skip_characters(text.view(), start - 1) : 0;
  return {text.data() + skipped, text.size() - skipped};
}

Bytes substring_for(Bytes text, int32_t start, int32_t count) {
  if (count < 0) {
    fail("22011", "negative substring length not allowed");
  }
  const Bytes rest = substring_from(text, start);
  const int64_t kept = int64_t{count} + std::min(start, 1) - 1;
  return {rest.data(), kept > 0 ? skip_characters(rest.view(), kept) : 0};
}

}  // namespace hotshard
