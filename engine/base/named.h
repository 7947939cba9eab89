// Tables that give the members of an enum their names, and the look-up in both directions.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace hotshard {

template <class Enum>
struct Named {
  Enum value;
  std::string_view name;
};

/// The first of its names, or the empty string if it has none.
template <class Enum, size_t count>
constexpr std::string_view name_of(const Named<Enum> (&table)[count], Enum value) {
  for (const Named<Enum>& entry : table) {
    if (entry.value == value) return entry.name;
  }
  return {};
}

template <class Enum, size_t count>
constexpr std::optional<Enum> find_named(const Named<Enum> (&table)[count], std::string_view name) {
  for (const Named<Enum>& entry : table) {
    if (entry.name == name) return entry.value;
  }
  return std::nullopt;
}

}  // namespace hotshard
