#include "codegen/expression/in_list.h"

#include <bit>
#include <numeric>
#include <string>
#include <vector>

#include "base/overloaded.h"
#include "emit/hashing.h"
#include "emit/shape.h"

namespace hotshard {
namespace {

constexpr size_t max_compared_items = 8;

/// The entries of bucket b are entries[starts[b] .. starts[b + 1]).
struct ItemTable {
  uint32_t mask = 0;
  std::vector<uint32_t> starts;
  std::vector<uint64_t> entries;  ///< a number's bits, or a Bytes word relative to `heap`
  std::string heap;
};

ItemTable make_table(std::span<const Expression* const> items) {
  ItemTable table;
  table.mask = std::bit_ceil(items.size()) - 1;
  table.starts.resize(table.mask + 2);
  table.entries.resize(items.size());
  const auto bucket_of = [&](const Expression* item) {
    return (hash_value(item->value, item->type.id) >> 32U) & table.mask;
  };
  for (const Expression* item : items) {
    ++table.starts[bucket_of(item)];
  }
  std::partial_sum(table.starts.begin(), table.starts.end(), table.starts.begin());
  const Overloaded entry_of{[](std::monostate) { return uint64_t{0}; },
                            [](auto number) { return std::bit_cast<uint64_t>(number); },
                            [&](const std::string& bytes) {
                              const uint64_t word =
                                  table.heap.size() | (uint64_t{bytes.size()} << 32U);
                              table.heap += bytes;
                              return word;
                            }};
  for (const Expression* item : items) {
    table.entries[--table.starts[bucket_of(item)]] = std::visit(entry_of, item->value);
  }
  return table;
}

template <class Number>
Scalar array_data(Emitter& emitter, const std::vector<Number>& numbers) {
  return emitter.data(
      {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
}

Scalar search_table(const SqlValue& value, const ItemTable& table) {
  Emitter& emitter = *value.value.emitter;
  const Scalar bucket = convert(shift_unsigned(emit_hash(value), 32), WasmType::i32) & table.mask;
  const Scalar start = array_data(emitter, table.starts) + (bucket << 2);
  const Scalar entries = array_data(emitter, table.entries);
  const Scalar at = emitter.variable(entries + (emitter.load(WasmType::i32, start) << 3));
  const Scalar end = entries + (emitter.load(WasmType::i32, start, 4) << 3);
  const Scalar found = emitter.variable(emitter.i32(0));
  emitter.count_up(at, end, 8, [&] {
    SqlValue item{.type = value.type, .form = Form::i64, .value = emitter.load(WasmType::i64, at)};
    if (is_float(value.type.id)) {
      item.form = Form::f64;
      item.value = reinterpret(item.value);
    } else if (general_shape(value.type).form == Form::bytes) {
      item.form = Form::bytes;
      item.value = item.value + zero_extend(emitter.data(table.heap));
    }
    emitter.set(found, found | emit_equal(value, item));
  });
  return found;
}

}  // namespace

SqlValue emit_in_list(const SqlValue& value, const Expressions& expressions,
                      std::span<const ExpressionId> list) {
  Emitter& emitter = *value.value.emitter;
  std::vector<const Expression*> items;
  for (const ExpressionId id : list) {
    if (!is_null(expressions[id].value)) {
      items.push_back(&expressions[id]);
    }
  }
  Scalar found = emitter.i32(0);
  if (items.size() > max_compared_items) {
    found = search_table(value, make_table(items));
  } else {
    for (const Expression* item : items) {
      const bool as_data = item->kind == ExpressionKind::parameter;
      found = found | emit_equal(value, make_constant(emitter, item->value, item->type, as_data));
    }
  }
  const bool list_has_null = items.size() < list.size();
  return make_boolean(found, list_has_null ? either(value.null, !found) : value.null);
}

}  // namespace hotshard
