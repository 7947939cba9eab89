// Universally unique identifiers.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace hotshard {

/// Its bytes are the boxed form, in the order in which they print and compare.
struct Uuid {
  std::array<uint8_t, 16> bytes{};
};

Uuid parse_uuid(std::string_view text);
void append_uuid(std::string& out, const Uuid& uuid);

}  // namespace hotshard
