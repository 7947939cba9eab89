#include "base/hash.h"

namespace hotshard {

uint64_t hash_bytes(Bytes bytes) {
  const char* data = bytes.data();
  const size_t size = bytes.size();
  if (size <= 8) {
    // Reads that overlap agree where they do, so their count need not follow the size.
    const auto part = [&]<class Word>(Word, size_t at) {
      return uint64_t{load<Word>(data + at)} << (8 * at);
    };
    uint64_t word = 0;
    if (size >= 4) {
      word = part(uint32_t{}, 0) | part(uint32_t{}, size - 4);
    } else if (size > 0) {
      word = part(uint8_t{}, 0) | part(uint8_t{}, size / 2) | part(uint8_t{}, size - 1);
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
