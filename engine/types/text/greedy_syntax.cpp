// Reads the patterns that greedy_pattern.h takes, and gives up on any other.
#include <algorithm>

#include "types/text/ascii.h"
#include "types/text/greedy_pattern.h"

namespace hotshard {
namespace {

constexpr std::string_view special_characters = R"(\^$.|?*+()[]{})";

bool is_word_character(char c) { return ascii::is_digit(c) || ascii::is_letter(c) || c == '_'; }

/// A character that stands for itself, by itself or after a backslash.
std::optional<char> take_literal(std::string_view& rest, std::string_view special) {
  const bool is_escaped = rest.starts_with('\\');
  if (rest.size() <= (is_escaped ? 1 : 0)) return std::nullopt;
  const char c = rest[is_escaped ? 1 : 0];
  if (static_cast<int8_t>(c) <= 0 || (is_escaped ? is_word_character(c) : special.contains(c)))
    return std::nullopt;
  rest.remove_prefix(is_escaped ? 2 : 1);
  return c;
}

std::optional<std::bitset<128>> take_shorthand(std::string_view& rest) {
  if (rest.size() < 2 || rest[0] != '\\' || !std::string_view("dsw").contains(rest[1]))
    return std::nullopt;
  std::bitset<128> characters;
  for (char c = 1; c < INT8_MAX; ++c) {
    characters[c] = rest[1] == 'd'   ? ascii::is_digit(c)
                    : rest[1] == 'w' ? is_word_character(c)
                                     : c == ' ' || (c >= '\t' && c <= '\r');
  }
  rest.remove_prefix(2);
  return characters;
}

std::optional<uint32_t> take_number(std::string_view& rest) {
  std::optional<uint32_t> number;
  for (; !rest.empty() && ascii::is_digit(rest[0]); rest.remove_prefix(1))
    number = (number.value_or(0) * 10) + (rest[0] - '0');
  return number;
}

/// `rest` is past the "(?:".
std::string take_optional_text(std::string_view& rest) {
  std::string_view after = rest;
  std::string text;
  while (const auto c = take_literal(after, special_characters)) text += *c;
  if (text.empty() || !after.starts_with(")?")) return {};
  rest = after.substr(2);
  return text;
}

}  // namespace

std::optional<GreedyPattern::Characters> GreedyPattern::take_bracket(std::string_view& rest) {
  const bool is_negated = ascii::consume(rest, '^');
  Characters characters;
  do {
    if (const auto shorthand = take_shorthand(rest)) {
      characters |= *shorthand;
      continue;
    }
    const std::optional<char> first = take_literal(rest, "[]");
    const bool is_range = !rest.starts_with("-]") && ascii::consume(rest, '-');
    const std::optional<char> last = is_range ? take_literal(rest, "[]") : first;
    if (!first || !last) return std::nullopt;
    for (size_t c = static_cast<uint8_t>(*first); c <= static_cast<uint8_t>(*last); ++c)
      characters[c] = true;
  } while (!ascii::consume(rest, ']'));
  return is_negated ? ~characters : characters;
}

std::optional<GreedyPattern::Characters> GreedyPattern::take_characters(std::string_view& rest) {
  if (ascii::consume(rest, '.')) return ~Characters();
  if (ascii::consume(rest, '[')) return take_bracket(rest);
  if (const auto shorthand = take_shorthand(rest)) return shorthand;
  return take_literal(rest, special_characters).transform([](char c) {
    Characters one;
    one[c] = true;
    return one;
  });
}

bool GreedyPattern::take_count(std::string_view& rest, Item& item) {
  if (ascii::consume(rest, '{')) {
    const std::optional<uint32_t> least = take_number(rest);
    item.least = least.value_or(0);
    item.most = ascii::consume(rest, ',') ? take_number(rest).value_or(UINT32_MAX) : item.least;
    return least && ascii::consume(rest, '}');
  }
  if (rest.empty() || !std::string_view("?*+").contains(rest[0])) return true;
  item.least = rest[0] == '+' ? 1 : 0;
  item.most = rest[0] == '?' ? 1 : UINT32_MAX;
  rest.remove_prefix(1);
  return true;
}

// A count that follows no character, as after a group or another count, is refused as a character.
std::optional<GreedyPattern> GreedyPattern::parse(std::string_view rest) {
  GreedyPattern pattern;
  std::vector<Item>& items = pattern.items_;
  pattern.groups_.emplace_back();
  pattern.starts_text_ = ascii::consume(rest, '^');
  std::vector<size_t> open_groups;
  while (!rest.empty() && rest != "$") {
    if (items.size() == max_items || pattern.groups_.size() == max_items) return std::nullopt;
    if (rest.starts_with("(?:")) {
      rest.remove_prefix(3);
      items.push_back({.least = 0, .optional_text = take_optional_text(rest)});
      if (items.back().optional_text.empty()) return std::nullopt;
    } else if (ascii::consume(rest, '(')) {
      open_groups.push_back(pattern.groups_.size());
      pattern.groups_.push_back({static_cast<uint32_t>(items.size())});
    } else if (!open_groups.empty() && ascii::consume(rest, ')')) {
      pattern.groups_[open_groups.back()].end_item = items.size();
      open_groups.pop_back();
    } else {
      const std::optional<Characters> characters = take_characters(rest);
      if (!characters || !take_count(rest, items.emplace_back(*characters))) return std::nullopt;
    }
  }
  pattern.ends_text_ = !rest.empty();
  pattern.groups_[0].end_item = items.size();
  for (size_t i = 0; i + 1 < items.size(); ++i) {
    const Item& next = items[i + 1];
    items[i].could_take_less = next.least == 0 || (items[i].characters & next.characters).any();
  }
  for (size_t i = 0; i < items.size() && pattern.starts_text_; ++i) {
    if (items[i].least == items[i].most) continue;
    pattern.yielding_item_ = items[i].optional_text.empty() ? std::optional(i) : std::nullopt;
  }
  return pattern;
}

}  // namespace hotshard
