// Functions of text. Those that return a part of their argument do not copy it.
#include "types/text/strings.h"

#include <algorithm>
#include <cstdio>
#include <cwctype>
#include <string>

#include "base/error.h"
#include "base/interrupt.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "types/text/ascii.h"
#include "types/text/parts.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

using Text = std::string_view;

SqlValue octet_length(const FunctionCall& call) {
  return make_value({TypeId::int4}, size_of(call.arguments[0].value));
}

std::string overlay(Text text, Text replacement, int32_t start, int32_t count) {
  if (start <= 0) {
    fail("22011", "negative substring length not allowed");
  }
  if (int64_t{start} + count > INT32_MAX) {
    fail("22003", "integer out of range");
  }
  const Text tail = substring_from(Bytes(text), start + count).view();
  check_text_size(text.size() + replacement.size());
  return concat(left(text, start - 1), replacement, tail);
}

Bytes repeat(FunctionContext& context, Text text, int32_t times) {
  const uint64_t size = uint64_t{text.size()} * std::max(times, 0);
  check_text_size(size);
  char* result = context.allocate(size);
  for (size_t filled = text.copy(result, size); filled < size; filled *= 2) {
    std::memcpy(result + filled, result, std::min<size_t>(filled, size - filled));
  }
  return {result, static_cast<size_t>(size)};
}

template <bool on_left>
Bytes pad(FunctionContext& context, Text text, int32_t length, Text fill) {
  const Bytes kept(left(text, std::max(length, 0)));
  const int64_t missing = int64_t{length} - count_characters(kept.view());
  if (missing <= 0 || fill.empty()) {
    return kept;
  }
  const Bytes fills = repeat(context, fill, ((missing - 1) / count_characters(fill)) + 1);
  const Bytes padding(left(fills.view(), missing));
  return on_left ? concatenate(context, padding, kept) : concatenate(context, kept, padding);
}

std::string initcap(Text text) {
  std::string result;
  bool in_word = false;
  for (size_t at = 0; at < text.size();) {
    count_work(1);
    const char32_t character = next_character(text, at);
    append_character(result, in_word ? lower_case(character) : upper_case(character));
    in_word = std::iswalnum(character) != 0;
  }
  return result;
}

int32_t code_of(Text text) {
  size_t at = 0;
  return text.empty() ? 0 : next_character(text, at);
}

std::string character_of(int32_t code) {
  if (code < 0) {
    fail("22023", "character number must be positive");
  }
  if (code == 0) {
    fail("54000", "null character not permitted");
  }
  if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
    fail("54000", concat("requested character not valid for encoding: ", code));
  }
  std::string result;
  append_character(result, code);
  return result;
}

/// What follows a backslash: four hexadecimal digits, also after `u`, six after `+` or eight after
/// `U`.
char32_t take_code_point(Text& rest) {
  size_t size = 4;
  if (!ascii::consume(rest, 'u')) {
    size = ascii::consume(rest, '+') ? 6 : ascii::consume(rest, 'U') ? 8 : 4;
  }
  char32_t code = 0;
  for (; size > 0; --size, rest.remove_prefix(1)) {
    if (rest.empty() || ascii::digit_value(rest[0]) == 16) {
      throw SqlError{.code = "42601",
                     .message = "invalid Unicode escape",
                     .hint = R"(Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.)"};
    }
    code = (code * 16) + ascii::digit_value(rest[0]);
  }
  if (code == 0 || code > 0x10FFFF) {
    std::array<char, 16> digits;
    std::snprintf(digits.data(), digits.size(), "%04X", code);
    fail("22023", concat("invalid Unicode code point: ", Text(digits.data())));
  }
  return code;
}

std::string unistr(Text rest) {
  const auto takes_escape = [&] { return ascii::consume(rest, '\\') && !rest.starts_with('\\'); };
  std::string result;
  while (!rest.empty()) {
    count_work(1);
    if (!takes_escape()) {
      result += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    char32_t code = take_code_point(rest);
    if (code >= 0xD800 && code <= 0xDFFF) {
      const char32_t low = code < 0xDC00 && takes_escape() ? take_code_point(rest) : 0;
      if (low < 0xDC00 || low > 0xDFFF) fail("42601", "invalid Unicode surrogate pair");
      code = 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
    }
    append_character(result, code);
  }
  return result;
}

template <class Unsigned, int base>
std::string in_base(Unsigned value) {
  std::string digits;
  do {
    digits.insert(0, 1, ascii::hex_digits[value % base]);
    value /= base;
  } while (value != 0);
  return digits;
}

// clang-format off
constexpr FunctionDefinition definitions[] = {
    {"length char_length character_length len(text) int4", native<count_characters>, never_fails},
    {"octet_length(text) int4", octet_length, branch_free},
    {"octet_length(bpchar) int4", octet_length, branch_free},
    {"bit_length(text) int4", native<[](Text text) { return 8 * text.size(); }>, never_fails},
    {"lower(text) text", native<text_to_lower>, never_fails},
    {"upper(text) text", native<text_to_upper>, never_fails},
    {"initcap(text) text", native<initcap>, never_fails},
    {"substring substr(text, int4) text", native<substring_from>, never_fails},
    {"substring substr(text, int4, int4) text", native<substring_for>},
    {"left(text, int4) text", native<left>, never_fails},
    {"right(text, int4) text", native<right>, never_fails},
    {"position strpos(text, text) int4", native<position>, never_fails},
    {"charindex(text, text) int4", commuted<native<position>>, never_fails},
    {"^@ starts_with(text, text) boolean", native<[](Text a, Text b) { return a.starts_with(b); }>, never_fails},
    {"overlay(text, text, int4, int4) text", native<overlay>},
    {"overlay(text, text, int4) text", native<[](Text a, Text b, int32_t start) { return overlay(a, b, start, count_characters(b)); }>},
    {"ltrim(text, text=' ') text", native<trim_left>, never_fails},
    {"rtrim(text, text=' ') text", native<trim_right>, never_fails},
    {"btrim(text, text=' ') text", native<[](Text a, Text b) { return trim_left(trim_right(a, b), b); }>, never_fails},
    {"lpad(text, int4, text=' ') text", native<pad<true>>},
    {"rpad(text, int4, text=' ') text", native<pad<false>>},
    {"repeat(text, int4) text", native<repeat>},
    {"replace(text, text, text) text", native<replace_text>},
    {"translate(text, text, text) text", native<translate>},
    {"reverse(text) text", native<reverse_text>, never_fails},
    {"split_part(text, text, int4) text", native<split_part>},
    {"ascii(text) int4", native<code_of>, never_fails},
    {"chr(int4) text", native<character_of>},
    {"unistr(text) text", native<unistr>},
    {"to_hex(int4) text", native<in_base<uint32_t, 16>>, never_fails},
    {"to_hex(int8) text", native<in_base<uint64_t, 16>>, never_fails},
    {"to_oct(int4) text", native<in_base<uint32_t, 8>>, never_fails},
    {"to_oct(int8) text", native<in_base<uint64_t, 8>>, never_fails},
    {"to_bin(int4) text", native<in_base<uint32_t, 2>>, never_fails},
    {"to_bin(int8) text", native<in_base<uint64_t, 2>>, never_fails},
};
// clang-format on

}  // namespace

FunctionDefinitions string_functions() { return definitions; }

}  // namespace hotshard
