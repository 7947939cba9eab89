// Searching text: substrings and LIKE patterns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace hotshard {

/// As std::string_view::find, sixteen positions at a time. It reads up to 15 bytes past the text.
size_t find_text(std::string_view text, std::string_view needle, size_t from = 0);
/// The address just past the first match before `end`, or null. The needle is not empty.
const char* skip_past(const char* begin, const char* end, Bytes needle);

/// A backslash escapes the pattern's next character.
bool like_matches(std::string_view text, std::string_view pattern);
bool ilike_matches(std::string_view text, std::string_view pattern);

}  // namespace hotshard
