// wasm cannot prefetch, but the cache misses of many reads that nothing waits for overlap.
#pragma once

#include <cstddef>

#include "base/bytes.h"

namespace hotshard {

/// Reads the first and the last of at least one byte.
inline void touch(const void* start, size_t size) {
  const auto* bytes = static_cast<const volatile char*>(start);
  static_cast<void>(bytes[0] + bytes[size - 1]);
}

inline void touch(Bytes value) {
  if (value.size() > 0) {
    touch(value.data(), value.size());
  }
}

}  // namespace hotshard
