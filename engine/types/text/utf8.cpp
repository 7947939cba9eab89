#include "types/text/utf8.h"

#include <algorithm>
#include <bit>
#include <cwctype>

#include "base/bytes.h"
#include "base/error.h"
#include "types/text/ascii.h"

namespace hotshard {
namespace {

constexpr uint64_t high_bits = 0x8080808080808080;
constexpr uint64_t low_bits = 0x0101010101010101;

size_t sequence_size(char first) { return std::max(1, std::countl_one<uint8_t>(first)); }

bool is_valid_sequence(std::string_view text) {
  const size_t size = sequence_size(text[0]);
  if (size == 1) {
    return static_cast<int8_t>(text[0]) > 0;
  }
  if (size > 4 || size > text.size() ||
      !std::all_of(text.begin() + 1, text.begin() + size, is_continuation)) {
    return false;
  }
  size_t offset = 0;
  const char32_t character = next_character(text, offset);
  const char32_t least = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
  return character >= least && character <= 0x10FFFF && (character < 0xD800 || character > 0xDFFF);
}

size_t characters_in(uint64_t word) { return 8 - std::popcount(word & ~(word << 1U) & high_bits); }

}  // namespace

size_t valid_utf8_prefix(std::string_view text) {
  size_t at = 0;
  while (at < text.size()) {
    if (at + 8 <= text.size()) {
      const auto word = load<uint64_t>(text.data() + at);
      if (((word | (word - low_bits)) & high_bits) == 0) {  // ASCII, and no NUL
        at += 8;
        continue;
      }
    }
    if (!is_valid_sequence(text.substr(at))) {
      break;
    }
    at += sequence_size(text[at]);
  }
  return at;
}

void check_utf8(std::string_view text) {
  const size_t at = valid_utf8_prefix(text);
  if (at == text.size()) {
    return;
  }
  std::string message = "invalid byte sequence for encoding \"UTF8\":";
  const size_t size = sequence_size(text[at]);
  for (const uint8_t byte : text.substr(at, size > 4 ? 1 : size)) {
    message += concat(" 0x", ascii::hex_digits[byte / 16], ascii::hex_digits[byte % 16]);
  }
  fail("22021", message);
}

size_t count_characters(std::string_view text) {
  size_t count = 0;
  size_t at = 0;
  for (; at + 8 <= text.size(); at += 8) {
    count += characters_in(load<uint64_t>(text.data() + at));
  }
  if (at > 0) {
    // The last word overlaps those counted, whose bytes are shifted out and then taken off.
    const size_t overlap = 8 - (text.size() - at);
    const uint64_t rest =
        load<uint64_t>(text.data() + text.size() - 8) >> (4 * overlap) >> (4 * overlap);
    return count + characters_in(rest) - overlap;
  }
  for (; at < text.size(); ++at) {
    count += is_continuation(text[at]) ? 0 : 1;
  }
  return count;
}

size_t skip_characters(std::string_view text, uint64_t count) {
  if (count >= text.size()) {
    return text.size();
  }
  size_t left = count;
  size_t at = 0;
  for (; left >= 8 && at + 8 <= text.size(); at += 8) {
    left -= characters_in(load<uint64_t>(text.data() + at));
  }
  while (at < text.size() && (is_continuation(text[at]) || left-- > 0)) {
    ++at;
  }
  return at;
}

char32_t next_character(std::string_view text, size_t& offset) {
  const uint8_t first = text[offset++];
  if (first < 0x80) {
    return first;
  }
  const size_t size = sequence_size(static_cast<char>(first));
  char32_t character = first & (0x7FU >> size);
  for (size_t i = 1; i < size && offset < text.size(); ++i) {
    character = (character << 6U) | (text[offset++] & 0x3FU);
  }
  return character;
}

void append_character(std::string& out, char32_t character) {
  if (character < 0x80) {
    out += static_cast<char>(character);
    return;
  }
  uint32_t following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xFF80U >> following) | (character >> (6 * following)));
  while (following-- > 0) {
    out += static_cast<char>(0x80U | ((character >> (6 * following)) & 0x3FU));
  }
}

char32_t lower_case(char32_t character) {
  return character < 0x80 ? ascii::to_lower(static_cast<char>(character))
                          : std::towlower(character);
}

char32_t upper_case(char32_t character) {
  if (character < 0x80) {
    return ascii::to_upper(static_cast<char>(character));
  }
  return character == U'ß' ? character : std::towupper(character);  // musl departs from Unicode
}

std::string_view without_padding(std::string_view text) {
  size_t size = text.size();
  for (; size >= 16; size -= 16) {
    const auto tail = load<ByteVector>(text.data() + size - 16);
    if (const uint32_t others = __builtin_wasm_bitmask_i8x16(tail != ' ')) {
      return {text.data(), size - 16 + std::bit_width(others)};
    }
  }
  while (size > 0 && text[size - 1] == ' ') --size;
  return {text.data(), size};
}

std::string_view fit_length(std::string_view text, Type type, bool may_cut) {
  if (type.length < 0) {
    return text;
  }
  const size_t size = skip_characters(text, type.length);
  if (!may_cut && text.find_first_not_of(' ', size) != std::string_view::npos) {
    fail("22001", concat("value too long for type character",
                         type.id == TypeId::varchar ? " varying(" : "(", type.length, ')'));
  }
  return text.substr(0, size);
}

}  // namespace hotshard
