#include "types/text/strings.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/interrupt.h"
#include "types/text/ascii.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

template <char (*map_ascii)(char)>
Bytes map_case(FunctionContext& context, std::string_view text, char32_t (*map)(char32_t)) {
  char* result = context.allocate(text.size());
  uint8_t all_bits = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    all_bits |= text[at];
    result[at] = map_ascii(text[at]);
  }
  if (all_bits < 0x80) {
    return {result, text.size()};
  }
  std::string mapped;
  for (size_t at = 0; at < text.size();) {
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
  a.view().copy(result, a.size());
  b.view().copy(result + a.size(), b.size());
  return {result, a.size() + b.size()};
}

Bytes text_to_lower(FunctionContext& context, Bytes text) {
  return map_case<ascii::to_lower>(context, text.view(), lower_case);
}

Bytes text_to_upper(FunctionContext& context, Bytes text) {
  return map_case<ascii::to_upper>(context, text.view(), upper_case);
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
