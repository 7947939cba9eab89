// ASCII character classes, which no locale changes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace hotshard::ascii {

constexpr bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char32_t c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char32_t c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char32_t c) { return is_upper(c) || is_lower(c); }
constexpr bool is_space(char32_t c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr char to_upper(char c) { return is_lower(c) ? static_cast<char>(c - ('a' - 'A')) : c; }

inline constexpr std::string_view hex_digits = "0123456789abcdef";

/// The value of a digit in bases up to 16, and 16 for any other character.
constexpr int digit_value(char c) {
  if (is_digit(c)) {
    return c - '0';
  }
  const char lower = to_lower(c);
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), [](char x, char y) {
           return to_lower(x) == to_lower(y);
         });
}

/// Removes the character from the front of the text, if it is there.
constexpr bool consume(std::string_view& text, char c) {
  const bool found = text.starts_with(c);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

/// Removes a sign from the front of the text, and tells whether it was a minus.
constexpr bool consume_sign(std::string_view& text) {
  return !consume(text, '+') && consume(text, '-');
}

/// Removes and returns the characters at the front that are in the class.
constexpr std::string_view take_while(std::string_view& text, bool (*in_class)(char32_t),
                                      size_t most = SIZE_MAX) {
  size_t size = 0;
  while (size < text.size() && size < most && in_class(text[size])) {
    ++size;
  }
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

/// The value of a run of digits, which stops growing once it is past any 32-bit number.
constexpr int64_t value_of(std::string_view digits) {
  int64_t value = 0;
  for (const char digit : digits) {
    value = value > INT64_MAX / 100 ? value : (value * 10) + (digit - '0');
  }
  return value;
}

/// Appends a number, with zeros in front up to `width` digits.
void append_digits(std::string& out, uint64_t value, size_t width = 0);

}  // namespace hotshard::ascii
