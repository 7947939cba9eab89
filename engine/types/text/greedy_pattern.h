// A short cut for the regular expressions that people mostly write: a row of characters and
// classes, each with a greedy count, in groups that have none. PostgreSQL's engine reads a text
// again for each part of such a pattern, to find its groups.
//
// Here each item takes all that it can, once. If that succeeds, every item ends as late as it could
// in any match from that start, so this is the match that PostgreSQL's rules choose. In a pattern
// that starts the text, the last item with a count may also give characters back. If it fails where
// another item could have taken less, or the pattern or text is of another kind, there is no
// verdict.
#pragma once

#include <postgres_parts.h>

#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hotshard {

class GreedyPattern {
 public:
  /// The source is a valid pattern, with no options.
  static std::optional<GreedyPattern> parse(std::string_view source);

  /// Whether the ASCII text has a match from that offset on, and if so its spans.
  [[nodiscard]] std::optional<bool> search(std::string_view text, size_t from,
                                           std::span<RegexSpan> spans) const;

 private:
  using Characters = std::bitset<128>;

  struct Item {
    Characters characters{};
    uint32_t least = 1;
    uint32_t most = 1;
    bool could_take_less = false;  ///< and leave the next item a character of its own
    std::string optional_text{};   ///< in place of the above, as in (?:www\.)?
  };
  struct Group {
    uint32_t first_item = 0;
    uint32_t end_item = 0;
  };

  static constexpr size_t max_items = 64;

  static std::optional<Characters> take_characters(std::string_view& rest);
  static std::optional<Characters> take_bracket(std::string_view& rest);
  static bool take_count(std::string_view& rest, Item& item);
  /// Writes where each item starts, and then where the last ends.
  [[nodiscard]] std::optional<bool> walk(std::string_view text, std::span<int32_t> places,
                                         size_t first_item = 0) const;

  std::vector<Item> items_;
  std::vector<Group> groups_;
  /// The last with a count, in a pattern that starts the text. What follows it has one length, so
  /// giving characters back one by one finds the longest match.
  std::optional<size_t> yielding_item_;
  bool starts_text_ = false;
  bool ends_text_ = false;
};

}  // namespace hotshard
