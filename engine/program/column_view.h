// One column of one chunk, as generated code reads it. Every encoding fits this one shape, so a
// scan needs no branch per row.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hotshard {

inline constexpr uint32_t max_chunk_rows = 32768;

struct ColumnView {
  /// Row i has an unsigned code of `width` bytes (0, 1, 2, 4 or 8) at codes + i * width. An integer
  /// is base + code, and a float's code is its bits. The code of a NULL row is 0. Kernels read up
  /// to 64 bytes past the last code, and ignore them.
  int64_t base = 0;
  const std::byte* codes = nullptr;
  uint32_t width = 0;
  /// One bit per row, lowest first, set for NULL. Without NULLs it points at shared zeros.
  const uint8_t* nulls = nullptr;
  /// For the bytes form a code numbers an entry, which is heap[offsets[code] .. offsets[code + 1]).
  /// Without a dictionary, `codes` points at a shared 0, 1, 2, … of width 2. Entry 0 always exists.
  const uint32_t* offsets = nullptr;
  const char* heap = nullptr;
  uint32_t entries = 0;
};

}  // namespace hotshard
