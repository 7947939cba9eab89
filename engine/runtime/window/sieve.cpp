#include "runtime/window/sieve.h"

#include "base/bytes.h"

namespace hotshard {

void replace_least(std::byte* heap, uint32_t count, uint64_t number) {
  const auto at = [&](uint32_t index) { return load<uint64_t>(heap + (index * sizeof number)); };
  uint32_t hole = 0;
  for (uint32_t child = 1; child < count; child = (2 * hole) + 1) {
    child += child + 1 < count && at(child + 1) < at(child) ? 1 : 0;
    if (at(child) >= number) break;
    store(heap + (hole * sizeof number), at(child));
    hole = child;
  }
  store(heap + (hole * sizeof number), number);
}

}  // namespace hotshard
