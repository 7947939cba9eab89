// Rows as operators pass them: fixed-size, side by side, with their bytes-form values elsewhere.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "types/field.h"

namespace hotshard {

/// Every row starts with this. A row on its way to a sort holds a 64-bit prefix of its keys
/// here instead: unsigned order of prefixes is the order of rows, and a tie says nothing.
struct RowHeader {
  uint32_t hash;  ///< of its join or group keys; not well mixed, see program/kernel.h
  /// In a hash table, the address of its bucket's next row, or 0. On its way to a redistribute, its
  /// 16-bit placement hash or one of the route_… constants.
  uint32_t link;
};

inline constexpr uint32_t route_stay = 0x10000;
inline constexpr uint32_t route_spread = 0x10001;
inline constexpr uint32_t route_copy = 0x10002;

struct RowLayout {
  uint32_t stride = sizeof(RowHeader);  ///< a multiple of 4
  /// Whoever keeps a row must copy what its fields in bytes form point at.
  std::vector<Field> fields;

  void wire(auto& archive) { archive(stride, fields); }
};

/// Borrowed until the next call to the operator that gave it. The taker may write to the rows.
struct RowSpan {
  std::byte* rows = nullptr;
  uint32_t count = 0;
};

}  // namespace hotshard
