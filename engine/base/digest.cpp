#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash/xxhash.h>

namespace hotshard {

ContentName name_content(std::span<const std::string_view> parts) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  uint32_t size = 0;
  for (const std::string_view part : parts) {
    XXH3_128bits_update(&state, part.data(), part.size());
    size += part.size();
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return {{hash.low64, hash.high64}, size};
}

}  // namespace hotshard
