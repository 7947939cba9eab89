// Drops rows that cannot be among the first few of their partition, before they move or are sorted.
// A partition that finds no room in the table keeps all its rows.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hotshard {

/// The heap holds that many of the greatest numbers so far, the least of them first, and starts as
/// zeros. Puts a greater number in that one's place.
void replace_least(std::byte* heap, uint32_t count, uint64_t number);

}  // namespace hotshard
