#include "storage/chunk.h"

#include <array>
#include <bit>
#include <numeric>

#include "base/hash.h"
#include "types/numeric/numeric.h"

namespace hotshard {
namespace {

constexpr size_t overread_bytes = 64;
using RowBits = std::array<uint8_t, (max_chunk_rows / 8) + overread_bytes>;

double float_of(const ChunkColumn& column, uint32_t row) {
  const int64_t bits = column.word(row);
  return column.type.id == TypeId::float4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                          : std::bit_cast<double>(bits);
}

}  // namespace

const uint8_t* shared_zero_bits() {
  alignas(16) static RowBits zeros{};
  return zeros.data();
}

const std::byte* shared_identity_codes() {
  alignas(16) static std::array<uint16_t, max_chunk_rows + overread_bytes> codes{};
  if (codes[1] == 0) std::iota(codes.begin(), codes.end(), 0);
  return reinterpret_cast<const std::byte*>(codes.data());
}

ColumnView all_null_view() {
  alignas(16) static RowBits ones{};
  if (ones[0] == 0) ones.fill(0xFF);
  const uint8_t* zeros = shared_zero_bits();
  return {.codes = reinterpret_cast<const std::byte*>(zeros),
          .nulls = ones.data(),
          .offsets = reinterpret_cast<const uint32_t*>(zeros),
          .heap = reinterpret_cast<const char*>(zeros),
          .entries = 1};
}

Value ChunkColumn::value(uint32_t row) const {
  if (is_null(row)) return {};
  if (form_of(type) == Form::bytes) return std::string(bytes(row).view());
  if (is_float(type.id)) return float_of(*this, row);
  if (type.id == TypeId::numeric) return box_value(Numeric{word(row), type.scale});
  return word(row);
}

uint64_t ChunkColumn::hash(uint32_t row) const {
  if (is_null(row)) return 0;
  if (type.id == TypeId::text || type.id == TypeId::varchar) return hash_bytes(bytes(row));
  if (form_of(type) == Form::bytes) return hash_boxed(type.id, bytes(row));
  if (is_float(type.id)) return hash_float(float_of(*this, row));
  if (type.id == TypeId::numeric) return hash_decimal(word(row), type.scale);
  return hash_word(word(row));
}

uint64_t Chunk::bytes() const {
  uint64_t total = 0;
  for (const ChunkColumn& column : columns) total += column.memory.size();
  return total;
}

}  // namespace hotshard
