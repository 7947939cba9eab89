// The placement hash of a row's key, the same as generated code computes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/hash.h"
#include "program/rows.h"

namespace hotshard {

inline uint16_t row_placement(const RowLayout& layout, std::span<const uint32_t> key_fields,
                              const std::byte* row) {
  uint64_t hash = 0;
  for (const uint32_t key : key_fields) {
    hash = combine_hashes(hash, hash_field(layout.fields[key], row));
  }
  return placement_of(hash);
}

}  // namespace hotshard
