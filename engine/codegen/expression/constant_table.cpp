#include "codegen/expression/constant_table.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string>
#include <vector>

#include "base/hash.h"
#include "base/overloaded.h"
#include "emit/hashing.h"
#include "emit/shape.h"

namespace hotshard {
namespace {

template <class Number>
Scalar array_data(Emitter& emitter, const std::vector<Number>& numbers) {
  return emitter.data(
      {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
}

/// In the type's general shape, with no regard for NULL.
SqlValue load_item(Scalar index, Constants items, Type type) {
  std::string heap;
  const Overloaded word_of{[](std::monostate) { return uint64_t{0}; },
                           [](auto number) { return std::bit_cast<uint64_t>(number); },
                           [&](const std::string& bytes) {
                             const uint64_t word = heap.size() | (uint64_t{bytes.size()} << 32U);
                             heap += bytes;
                             return word;
                           }};
  std::vector<uint64_t> words;
  for (const Expression* item : items) {
    words.push_back(std::visit(word_of, *item->value));
  }
  Emitter& emitter = *index.emitter;
  SqlValue item{.type = type,
                .form = Form::i64,
                .value = emitter.load(WasmType::i64, array_data(emitter, words) + (index << 3))};
  if (is_float(type.id)) {
    item.form = Form::f64;
    item.value = reinterpret(item.value);
  } else if (general_shape(type).form == Form::bytes) {
    item.form = Form::bytes;
    item.value = item.value + zero_extend(emitter.data(heap));
  }
  return item;
}

}  // namespace

Scalar find_constants(std::span<const SqlValue> values, Constants rows) {
  // The rows of bucket b are those numbered in entries[starts[b] .. starts[b + 1]), last first.
  const uint32_t width = values.size();
  const uint32_t count = rows.size() / width;
  const uint32_t mask = std::bit_ceil(count) - 1;
  std::vector<uint32_t> starts(mask + 2);
  std::vector<uint32_t> entries(count);
  const auto bucket_of = [&](uint32_t row) {
    uint64_t hash = 0;
    for (const Expression* item : rows.subspan(row * width, width)) {
      hash = combine_hashes(hash, hash_value(item->value, item->type.id));
    }
    return (hash >> 32U) & mask;
  };
  for (uint32_t row = 0; row < count; ++row) {
    ++starts[bucket_of(row)];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (uint32_t row = 0; row < count; ++row) {
    entries[--starts[bucket_of(row)]] = row;
  }

  Emitter& emitter = *values.front().value.emitter;
  const Scalar bucket = convert(shift_unsigned(combined_hash(values), 32), WasmType::i32) & mask;
  const Scalar start = array_data(emitter, starts) + (bucket << 2);
  Scalar from = emitter.load(WasmType::i32, start);
  Scalar to = emitter.load(WasmType::i32, start, 4);
  if (const std::optional<Scalar> null = any_null(values)) {
    // The hash then says nothing. A lone NULL matches every row, so one will do.
    from = select(*null, emitter.i32(0), from);
    to = select(*null, emitter.constant(WasmType::i32, width == 1 ? 1 : count), to);
  }
  const Scalar first = array_data(emitter, entries);
  const Scalar at = emitter.variable(first + (from << 2));
  const Scalar found = emitter.variable(emitter.i32(-1));
  emitter.count_up(at, first + (to << 2), 4, [&] {
    const Scalar row = emitter.load(WasmType::i32, at);
    Scalar matches = emitter.i32(1);
    for (uint32_t column = 0; column < width; ++column) {
      std::vector<const Expression*> items;
      for (size_t i = column; i < rows.size(); i += width) {
        items.push_back(rows[i]);
      }
      const SqlValue& value = values[column];
      Type type = value.type;
      // The constants are not padded to the value's length.
      if (type.id == TypeId::bpchar) type.length = -1;
      matches = matches & (emit_equal(value, load_item(row, items, type)) | is_null(value));
    }
    emitter.set(found, select(matches, row, found));
  });
  return found;
}

SqlValue load_constant(Scalar index, Constants items, Type type) {
  Emitter& emitter = *index.emitter;
  std::vector<uint8_t> nulls;
  for (const Expression* item : items) {
    nulls.push_back(is_null(item->value) ? 1 : 0);
  }
  std::optional<Scalar> null;
  if (std::ranges::contains(nulls, 1)) {
    null = emitter.load(WasmType::i32, array_data(emitter, nulls) + index, 0, 1);
  }
  Shape shape = general_shape(type);
  shape.nullable = false;
  return unless_null(null, [&] { return reshape(load_item(index, items, type), shape); });
}

}  // namespace hotshard
