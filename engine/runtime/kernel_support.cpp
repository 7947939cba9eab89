#include "runtime/kernel_support.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/hash.h"
#include "runtime/aggregate/group_table.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

/// Makes room for `size` bytes, keeping the present ones.
void reserve_kept(TableView& table, KeptBytes& kept, uint64_t size) {
  constexpr uint64_t max_kept_bytes = uint64_t{1} << 29U;
  if (size <= kept.capacity) {
    return;
  }
  if (size > max_kept_bytes) {
    fail("54000", "an aggregate's value is longer than the limit of 512 MB");
  }
  if (table.owner != nullptr) {
    static_cast<GroupTable*>(table.owner)->note_growth(size - kept.size);
  }
  const auto capacity = static_cast<uint32_t>(std::max(size, uint64_t{kept.capacity} * 2));
  char* data = table.states->allocate(capacity);
  copy_short(data, kept.data, kept.size);
  kept.data = data;
  kept.capacity = capacity;
}

[[gnu::always_inline]] void merge_into(Deviations& state, const Deviations& other) {
  if (state.count == 0) {
    state = other;
    return;
  }
  if (other.count == 0) {
    return;
  }
  const double count = state.count + other.count;
  const auto merge = [&](Deviations::Side& side, Deviations::Side added) {
    const double gap = (added.sum * state.count) - (side.sum * other.count);
    const bool is_constant = side.only == added.only;
    side = {side.sum + added.sum, is_constant ? side.only : NAN};
    return is_constant ? 0 : gap;
  };
  const double gap = merge(state.value, other.value);
  const double partner_gap = merge(state.partner, other.partner);
  state.squares += other.squares + (gap * partner_gap / (count * state.count * other.count));
  state.count = count;
  if (std::isinf(state.squares)) {
    fail("22003", "value out of range: overflow");
  }
}

}  // namespace

void raise_error(const char* sqlstate, const char* message) { fail(sqlstate, message); }

void reset_scratch(FunctionContext& context) { context.reset_scratch(); }

int32_t equal_long_bytes(Bytes a, Bytes b) {
  const size_t last = a.size() - 8;
  uint64_t differing = load<uint64_t>(a.data() + last) ^ load<uint64_t>(b.data() + last);
  for (size_t at = 0; at < last && differing == 0; at += 8) {
    differing = load<uint64_t>(a.data() + at) ^ load<uint64_t>(b.data() + at);
  }
  return static_cast<int32_t>(differing == 0);
}

uint32_t string_row_hash(Bytes text) {
  constexpr uint64_t blanks = 0x2020202020202020;
  uint64_t sum = 0;
  uint64_t weight = hash_finisher;
  const auto add = [&](uint64_t word) {
    word *= hash_multiplier;
    sum += (word ^ (word >> 32U)) * weight;
    weight *= hash_finisher;
  };
  const size_t size = text.size();
  size_t at = 0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (; at + 8 < size; at += 8) add(load<uint64_t>(text.data() + at) ^ blanks);
  if (size >= 8) {
    add((load<uint64_t>(text.data() + size - 8) ^ blanks) >> (8 * (at + 8 - size)));
  } else {
    uint64_t word = blanks;
    copy_short(&word, text.data(), size);
    add(word ^ blanks);
  }
  return sum >> 32U;
}

uint64_t string_prefix(TypeId type, Bytes text) {
  std::string_view view = text.view();
  if (type == TypeId::bpchar) {
    view = without_padding(view);
  }
  if (view.size() >= 8) {
    return std::byteswap(load<uint64_t>(view.data()));
  }
  uint64_t prefix = 0;
  for (size_t i = 0; i < view.size(); ++i) {
    prefix |= uint64_t{static_cast<uint8_t>(view[i])} << (56 - (8 * i));
  }
  return prefix;
}

void replace_kept(TableView& table, KeptBytes& kept, Bytes value) {
  kept.size = 0;
  append_kept(table, kept, value);
}

void append_kept(TableView& table, KeptBytes& kept, Bytes value) {
  reserve_kept(table, kept, uint64_t{kept.size} + value.size());
  copy_short(kept.data + kept.size, value.data(), value.size());
  kept.size += value.size();
}

void append_word(TableView& table, KeptBytes& kept, int64_t word) {
  if (kept.size + sizeof word > kept.capacity) reserve_kept(table, kept, kept.size + sizeof word);
  store(kept.data + kept.size, word);
  kept.size += sizeof word;
}

void append_item(TableView& table, KeptBytes& kept, const Item& item) {
  const auto [mark, bytes] = as_collected(item);
  reserve_kept(table, kept, uint64_t{kept.size} + sizeof mark + bytes.size());
  store(kept.data + kept.size, mark);
  copy_short(kept.data + kept.size + sizeof mark, bytes.data(), bytes.size());
  kept.size += sizeof mark + bytes.size();
}

void add_deviation(Deviations& state, double value, double partner) {
  merge_into(state, {1,
                     {value, value},
                     {partner, partner},
                     std::isfinite(value) && std::isfinite(partner) ? 0.0 : NAN});
}

void merge_deviations(Deviations& state, const Deviations& other) { merge_into(state, other); }

}  // namespace hotshard
