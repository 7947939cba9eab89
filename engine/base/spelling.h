// Finds the name that a misspelt one was meant to be.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace hotshard {

/// The nearest candidate by edit distance, whatever the letter case, unless none is near.
std::optional<std::string_view> closest_spelling(std::string_view name,
                                                 std::span<const std::string_view> candidates);

}  // namespace hotshard
