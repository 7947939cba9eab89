#include "types/text/search.h"

#include <bit>
#include <cstring>

#include "base/bytes.h"
#include "base/error.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

/// A longer needle could be compared almost whole at every position, so it gets a linear search.
constexpr size_t longest_compared_needle = 64;
constexpr size_t not_found = std::string_view::npos;

bool same_bytes(const char* a, const char* b, size_t size) {
  size_t at = 0;
  for (; at + 4 <= size; at += 4) {
    if (load<uint32_t>(a + at) != load<uint32_t>(b + at)) {
      return false;
    }
  }
  while (at < size && a[at] == b[at]) {
    ++at;
  }
  return at == size;
}

[[clang::no_sanitize("address")]] ByteVector load_block(const char* address) {
  ByteVector block;
  __builtin_memcpy(&block, address, sizeof block);
  return block;
}

/// Only the latest % is ever retried, so the time is at most the product of the two lengths.
template <bool ignore_case>
bool matches(std::string_view text, std::string_view pattern) {
  size_t in_text = 0;
  size_t in_pattern = 0;
  size_t retry_text = not_found;
  size_t retry_pattern = 0;
  for (SearchBudget budget(text.size()); in_text < text.size(); budget.spend()) {
    bool is_same = false;
    if (in_pattern < pattern.size()) {
      const char next = pattern[in_pattern];
      if (next == '%') {
        retry_pattern = ++in_pattern;
        retry_text = in_text;
        if (in_pattern == pattern.size()) {
          return true;
        }
        continue;
      }
      if (next == '\\' && ++in_pattern == pattern.size()) {
        fail("22025", "LIKE pattern must not end with escape character");
      }
      const char32_t wanted = next_character(pattern, in_pattern);
      const char32_t found = next_character(text, in_text);
      is_same = next == '_' || wanted == found ||
                (ignore_case && lower_case(wanted) == lower_case(found));
    }
    if (!is_same) {
      if (retry_text == not_found) {
        return false;
      }
      next_character(text, retry_text);
      in_text = retry_text;
      in_pattern = retry_pattern;
    }
  }
  return pattern.find_first_not_of('%', in_pattern) == not_found;
}

}  // namespace

void SearchBudget::fail_exhausted() {
  fail("54000", "searching a text this long for a pattern this long takes too many comparisons");
}

const char* skip_past(const char* begin, const char* end, Bytes needle) {
  const size_t size = needle.size();
  if (size > longest_compared_needle) {
    const void* found = memmem(begin, end - begin, needle.data(), size);
    return found != nullptr ? static_cast<const char*>(found) + size : nullptr;
  }
  const signed char first = needle.data()[0];
  const signed char last = needle.data()[size - 1];
  for (const char* block = begin; block + size <= end; block += sizeof(ByteVector)) {
    uint32_t candidates = __builtin_wasm_bitmask_i8x16((load_block(block) == first) &
                                                       (load_block(block + size - 1) == last));
    for (; candidates != 0; candidates &= candidates - 1) {
      const char* start = block + std::countr_zero(candidates);
      if (start + size > end) {
        return nullptr;
      }
      if (same_bytes(start, needle.data(), size - 1)) {
        return start + size;
      }
    }
  }
  return nullptr;
}

size_t find_text(std::string_view text, std::string_view needle, size_t from) {
  if (needle.empty()) {
    return from;
  }
  const char* past = skip_past(text.data() + from, text.data() + text.size(), Bytes(needle));
  return past != nullptr ? past - needle.size() - text.data() : not_found;
}

bool like_matches(std::string_view text, std::string_view pattern) {
  return matches<false>(text, pattern);
}

bool ilike_matches(std::string_view text, std::string_view pattern) {
  return matches<true>(text, pattern);
}

std::string like_escape(std::string_view pattern, std::string_view escape) {
  if (count_characters(escape) > 1) {
    fail("22025", "invalid escape string");
  }
  std::string result;
  bool is_escaped = false;
  for (size_t at = 0; at < pattern.size();) {
    if (!is_escaped && !escape.empty() && pattern.substr(at).starts_with(escape)) {
      result += '\\';
      at += escape.size();
      is_escaped = true;
    } else {
      result.append(pattern[at] == '\\' && !is_escaped ? 2 : 1, pattern[at]);
      ++at;
      is_escaped = false;
    }
  }
  return result;
}

}  // namespace hotshard
