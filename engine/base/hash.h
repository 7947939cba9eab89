// Hashing. emit/hashing.cpp emits the same arithmetic, and the two must agree bit for bit.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace hotshard {

inline constexpr uint64_t hash_multiplier = 0x9E3779B97F4A7C15;
inline constexpr uint64_t hash_finisher = 0xD6E8FEB86659FD93;

/// Only the high half is well mixed.
constexpr uint64_t hash_word(uint64_t word) {
  word *= hash_multiplier;
  return (word ^ (word >> 32U)) * hash_finisher;
}

/// Adds one more key's hash. Starting from 0, a single key keeps its own hash.
constexpr uint64_t combine_hashes(uint64_t so_far, uint64_t next) {
  return (so_far * hash_multiplier) + next;
}

/// The 16 bits that choose a shard. A NULL key's hash is 0.
constexpr uint16_t placement_of(uint64_t hash) { return hash >> 48U; }

/// Up to 8 bytes hash as one little-endian word, zero-padded, plus the size.
uint64_t hash_bytes(Bytes bytes);

}  // namespace hotshard
