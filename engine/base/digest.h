// Names bytes by their content. The one name finds a copy that is already there, and shows damage.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>

namespace hotshard {

/// XXH3's 128 bits. It is part of the stored format.
struct Digest {
  uint64_t low = 0;
  uint64_t high = 0;

  auto operator<=>(const Digest&) const = default;
};

struct ContentName {
  Digest digest;
  uint32_t size = 0;

  auto operator<=>(const ContentName&) const = default;
};

/// Of the parts, one after another.
ContentName name_content(std::span<const std::string_view> parts);
inline ContentName name_content(std::string_view bytes) { return name_content({&bytes, 1}); }

}  // namespace hotshard
