// Building messages and labels from parts.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace hotshard {

inline void append(std::string& out, std::string_view part) { out += part; }
inline void append(std::string& out, char part) { out += part; }
template <std::integral Integer>
void append(std::string& out, Integer part) {
  out += std::to_string(part);
}

/// Joins strings, characters and integers.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

}  // namespace hotshard
