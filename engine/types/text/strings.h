// The string functions that queries run on every row, kept here to be compiled for speed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "types/function_context.h"

namespace hotshard {

/// The longest text that a function makes.
inline constexpr size_t max_text_bytes = size_t{64} << 20U;

/// Fails with 54000 past that limit.
void check_text_size(uint64_t size);

/// `write` is run twice with a function that takes each piece: to measure them, and to copy them.
Bytes join_pieces(FunctionContext& context, auto write) {
  uint64_t size = 0;
  write([&](std::string_view piece) { size += piece.size(); });
  check_text_size(size);
  char* const result = context.allocate(size);
  char* end = result;
  write([&](std::string_view piece) {
    copy_short(end, piece.data(), piece.size());
    end += piece.size();
  });
  return {result, static_cast<size_t>(size)};
}

Bytes concatenate(FunctionContext& context, Bytes a, Bytes b);
Bytes text_to_lower(FunctionContext& context, Bytes text);
Bytes text_to_upper(FunctionContext& context, Bytes text);
// Characters count from 1, and the result points into the text.
Bytes substring_from(Bytes text, int32_t start);
Bytes substring_for(Bytes text, int32_t start, int32_t count);

}  // namespace hotshard
