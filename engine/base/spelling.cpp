#include "base/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace hotshard {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t replaced = diagonal + ((letter | ' ') == (b[at - 1] | ' ') ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> closest_spelling(std::string_view name,
                                                 std::span<const std::string_view> candidates) {
  std::optional<std::string_view> closest;
  // PostgreSQL's rule: at most three edits, and at most half of the name.
  size_t least = std::min<size_t>(3, name.size() / 2) + 1;
  for (const std::string_view candidate : candidates) {
    if (std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size()) >=
        least) {
      continue;
    }
    if (const size_t distance = edit_distance(name, candidate); distance < least) {
      least = distance;
      closest = candidate;
    }
  }
  return closest;
}

}  // namespace hotshard
