#include "base/hash.h"

namespace hotshard {

uint64_t hash_bytes(Bytes bytes) {
  const char* data = bytes.data();
  const size_t size = bytes.size();
  if (size <= 8) {
    uint64_t word = 0;
    for (size_t i = 0; i < size; ++i) {
      word |= uint64_t{static_cast<uint8_t>(data[i])} << (8 * i);
    }
    return hash_word(word + size);
  }
  uint64_t hash = size;
  for (size_t at = 0; at + 8 < size; at += 8) {
    hash = (hash ^ load<uint64_t>(data + at)) * hash_finisher;
    hash ^= hash >> 32U;
  }
  return hash_word(hash ^ load<uint64_t>(data + size - 8));
}

}  // namespace hotshard
