#include "types/text/parts.h"

#include <algorithm>

#include <array>
#include <numeric>
#include "base/error.h"
#include "base/interrupt.h"
#include "types/text/search.h"
#include "types/text/strings.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

using Text = std::string_view;

constexpr size_t not_found = Text::npos;

Text first_character(Text text) {
  size_t size = 1;
  while (size < text.size() && is_continuation(text[size])) ++size;
  return {text.data(), size};
}

Text last_character(Text text) {
  size_t start = text.size() - 1;
  while (start > 0 && is_continuation(text[start])) --start;
  return {text.data() + start, text.size() - start};
}

/// For ASCII characters, whose bytes are in no other character.
Bytes translate_bytes(FunctionContext& context, Text text, Text from, Text to) {
  count_work(text.size() + from.size());
  // 0 drops a byte, and no text holds it.
  std::array<uint8_t, 256> into;
  std::iota(into.begin(), into.end(), 0);
  for (size_t i = from.size(); i-- > 0;)
    into[static_cast<uint8_t>(from[i])] = i < to.size() ? to[i] : 0;
  char* const result = context.allocate(text.size());
  size_t size = 0;
  for (const char byte : text) {
    result[size] = static_cast<char>(into[static_cast<uint8_t>(byte)]);
    size += result[size] != 0 ? 1 : 0;
  }
  return {result, size};
}

/// The offset that leaves that many characters after it.
size_t offset_from_end(Text text, int64_t count) {
  return skip_characters(text, std::max<int64_t>(count_characters(text) - count, 0));
}

/// A set of characters is searched a word at a time.
size_t comparisons_in(Text characters) { return 1 + (characters.size() / sizeof(uint64_t)); }

bool has_character(Text characters, Text character) {
  return characters.size() == 1 ? characters[0] == character[0] : characters.contains(character);
}

}  // namespace

Text left(Text text, int64_t count) {
  return text.substr(0, count >= 0 ? skip_characters(text, count) : offset_from_end(text, -count));
}

Text right(Text text, int64_t count) {
  return text.substr(count >= 0 ? offset_from_end(text, count) : skip_characters(text, -count));
}

int32_t position(Text text, Text needle) {
  const size_t at = find_text(text, needle);
  return at == not_found ? 0 : count_characters(text.substr(0, at)) + 1;
}

Text trim_left(Text text, Text characters) {
  SearchBudget budget(text.size());
  while (!text.empty() && has_character(characters, first_character(text))) {
    budget.spend(comparisons_in(characters));
    text.remove_prefix(first_character(text).size());
  }
  return text;
}

Text trim_right(Text text, Text characters) {
  SearchBudget budget(text.size());
  while (!text.empty() && has_character(characters, last_character(text))) {
    budget.spend(comparisons_in(characters));
    text.remove_suffix(last_character(text).size());
  }
  return text;
}

Text split_part(Text text, Text separator, int64_t number) {
  if (number == 0) {
    fail("22023", "field position must not be zero");
  }
  const auto next_separator = [&](size_t from) {
    return separator.empty() ? not_found : find_text(text, separator, from);
  };
  if (number < 0) {
    number += 2;
    for (size_t at = next_separator(0); at != not_found;
         at = next_separator(at + separator.size())) {
      ++number;
    }
  }
  size_t start = 0;
  for (; number > 1; --number) {
    start = next_separator(start);
    if (start == not_found) {
      return {};
    }
    start += separator.size();
  }
  return number == 1 ? text.substr(start, next_separator(start) - start) : Text{};
}

Bytes replace_text(FunctionContext& context, Text text, Text from, Text to) {
  const size_t first = from.empty() ? not_found : find_text(text, from);
  if (first == not_found) return Bytes(text);
  return join_pieces(context, [&](auto add) {
    size_t done = 0;
    for (size_t at = first; at != not_found; at = find_text(text, from, done)) {
      count_work(1);
      add(text.substr(done, at - done));
      add(to);
      done = at + from.size();
    }
    add(text.substr(done));
  });
}

Bytes translate(FunctionContext& context, Text text, Text from, Text to) {
  const auto is_ascii = [](Text each) { return count_characters(each) == each.size(); };
  if (is_ascii(from) && is_ascii(to)) return translate_bytes(context, text, from, to);
  return join_pieces(context, [&](auto add) {
    SearchBudget budget(text.size());
    for (Text rest = text; !rest.empty();) {
      budget.spend(comparisons_in(from));
      const Text character = first_character(rest);
      const int32_t index = position(from, character);
      add(index == 0 ? character : substring_for(Bytes(to), index, 1).view());
      rest.remove_prefix(character.size());
    }
  });
}

Bytes reverse_text(FunctionContext& context, Text text) {
  count_work(text.size());
  char* const result = context.allocate(text.size());
  std::ranges::reverse_copy(text, result);
  // That has turned each character of several bytes round too.
  for (char* at = result;
       (at = std::find_if(at, result + text.size(), is_continuation)) != result + text.size();) {
    char* const end = std::find_if_not(at, result + text.size() - 1, is_continuation) + 1;
    std::reverse(at, end);
    at = end;
  }
  return {result, text.size()};
}

}  // namespace hotshard
