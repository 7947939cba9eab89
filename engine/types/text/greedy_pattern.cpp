#include "types/text/greedy_pattern.h"

#include <algorithm>
#include <array>

namespace hotshard {
namespace {

/// Trying every start takes the square of the length, at worst.
constexpr size_t max_text_bytes = 512;

}  // namespace

std::optional<bool> GreedyPattern::walk(std::string_view text, std::span<int32_t> places,
                                        size_t first_item) const {
  size_t at = places[first_item];
  bool had_choice = false;
  const auto failure = [&] { return had_choice ? std::nullopt : std::optional(false); };
  for (size_t i = first_item; i < items_.size(); places[++i] = static_cast<int32_t>(at)) {
    const Item& item = items_[i];
    if (const size_t size = item.optional_text.size(); size > 0) {
      const size_t found = text.find(item.optional_text, at - std::min(at, size - 1));
      // From an earlier start it might have ended later.
      if (found < at) return std::nullopt;
      had_choice |= found == at;
      at += found == at ? size : 0;
      continue;
    }
    const size_t start = at;
    const size_t end = at + std::min<size_t>(item.most, text.size() - at);
    while (at < end && item.characters[text[at]]) ++at;
    if (at - start < item.least) return failure();
    if (i == yielding_item_ && !had_choice) {
      for (size_t taken = at - start + 1; taken-- > item.least;) {
        places[i + 1] = static_cast<int32_t>(start + taken);
        if (walk(text, places, i + 1) == true) return true;
      }
      return false;
    }
    had_choice |= item.could_take_less && at - start > item.least;
  }
  return !ends_text_ || at == text.size() ? true : failure();
}

std::optional<bool> GreedyPattern::search(std::string_view text, size_t from,
                                          std::span<RegexSpan> spans) const {
  if (text.size() > max_text_bytes) return std::nullopt;
  std::array<int32_t, max_items + 1> places;
  const bool is_first_needed = !items_.empty() && items_[0].least > 0;
  for (size_t start = from; start <= (starts_text_ ? 0 : text.size()); ++start) {
    if (is_first_needed && (start == text.size() || !items_[0].characters[text[start]])) continue;
    places[0] = static_cast<int32_t>(start);
    const std::optional<bool> verdict = walk(text, places);
    if (verdict == false) continue;
    for (size_t i = 0; verdict && i < spans.size(); ++i) {
      spans[i] = {places[groups_[i].first_item], places[groups_[i].end_item]};
    }
    return verdict;
  }
  return false;
}

}  // namespace hotshard
