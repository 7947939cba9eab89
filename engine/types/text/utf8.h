// UTF-8 text, counted in characters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "types/type.h"

namespace hotshard {

constexpr bool is_continuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) == 0x80; }

/// The offset of the first byte that is NUL or no part of valid UTF-8, or else the size.
size_t valid_utf8_prefix(std::string_view text);
/// Fails with 22021 unless the whole text is valid.
void check_utf8(std::string_view text);

size_t count_characters(std::string_view text);
/// The offset after that many characters, or the size if there are fewer.
size_t skip_characters(std::string_view text, uint64_t count);
/// Reads the character at `offset`, and moves past it.
char32_t next_character(std::string_view text, size_t& offset);
void append_character(std::string& out, char32_t character);

/// Unicode's simple case mappings.
char32_t lower_case(char32_t character);
char32_t upper_case(char32_t character);

/// Without trailing blanks, as char(n) compares.
std::string_view without_padding(std::string_view text);
/// What varchar(n) or char(n) keeps of the text, before any padding. Unless `may_cut`, it fails
/// with 22001 when more than blanks would be lost.
std::string_view fit_length(std::string_view text, Type type, bool may_cut);

}  // namespace hotshard
