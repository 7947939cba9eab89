#include "runtime/scan/selection.h"

#include <algorithm>
#include <array>
#include <bit>
#include "base/bytes.h"

namespace hotshard {
namespace {

constexpr uint32_t word_rows = 64;
constexpr uint32_t stretch_rows = 2048;

/// One bit for each row of a stretch.
using Words = std::span<uint64_t>;
using EightRows [[gnu::vector_size(16)]] = uint16_t;

/// For each byte, the positions of its set bits.
const auto bit_positions = [] {
  std::array<std::array<uint16_t, 8>, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    size_t count = 0;
    for (uint32_t rest = byte; rest != 0; rest &= rest - 1) {
      table[byte][count++] = std::countr_zero(rest);
    }
  }
  return table;
}();

uint32_t count_bits(Words words) {
  uint32_t count = 0;
  for (const uint64_t word : words) count += std::popcount(word);
  return count;
}

void drop_marked(Words words, const uint8_t* marks, uint32_t rows) {
  auto* bytes = reinterpret_cast<uint8_t*>(words.data());
  for (uint32_t i = 0; i < (rows + 7) / 8; ++i) bytes[i] &= ~marks[i];
}

/// A byte of ones for each of sixteen codes that is at most `span` above `lowest`.
template <class Code>
ByteVector test_sixteen(const Code* codes, Code lowest, Code span) {
  using Vector [[gnu::vector_size(16)]] = Code;
  const auto test = [&](size_t part) {
    return load<Vector>(codes + (part * 16 / sizeof(Code))) - lowest <= span;
  };
  if constexpr (sizeof(Code) == 1) {
    return std::bit_cast<ByteVector>(test(0));
  } else if constexpr (sizeof(Code) == 2) {
    return __builtin_wasm_narrow_s_i8x16_i16x8(test(0), test(1));
  } else {
    return __builtin_wasm_narrow_s_i8x16_i16x8(
        __builtin_wasm_narrow_s_i16x8_i32x4(test(0), test(1)),
        __builtin_wasm_narrow_s_i16x8_i32x4(test(2), test(3)));
  }
}

template <class Code>
void keep_range(Words words, const std::byte* first, uint32_t rows, Code lowest, Code span) {
  const auto* codes = reinterpret_cast<const Code*>(first);
  auto* masks = reinterpret_cast<uint16_t*>(words.data());
  if constexpr (sizeof(Code) == 8) {
    for (uint32_t row = 0; row < rows; ++row) {
      masks[row / 16] &= ~(uint32_t{load<Code>(codes + row) - lowest > span} << (row % 16));
    }
  } else {
#pragma clang loop unroll_count(2)
    for (uint32_t i = 0; i < (rows + 15) / 16; ++i) {
      masks[i] &= __builtin_wasm_bitmask_i8x16(test_sixteen(codes + (i * 16), lowest, span));
    }
  }
}

void list_rows(Words words, uint32_t row, uint16_t* list) {
  uint16_t* end = list;
  for (uint64_t word : words) {
    for (uint32_t first = row; word != 0; word >>= 8U, first += 8) {
      const auto byte = static_cast<uint8_t>(word);
      store(end, load<EightRows>(&bit_positions[byte]) + static_cast<uint16_t>(first));
      end += std::popcount(byte);
    }
    row += word_rows;
  }
}

/// `passes` gives 0 or 1.
uint32_t keep_passing(uint16_t* list, uint32_t count, auto passes) {
  uint16_t* kept = list;
#pragma clang loop unroll_count(4)
  for (uint32_t at = 0; at < count; ++at) {
    const uint32_t row = list[at];
    *kept = row;
    kept += passes(row);
  }
  return kept - list;
}

/// An exact filter's rows are known to be in its range.
template <class Code>
uint32_t keep_listed(const JoinFilter filter, const ColumnView& column, uint16_t* list,
                     uint32_t count) {
  const auto* codes = reinterpret_cast<const Code*>(column.codes);
  const uint32_t offset = static_cast<uint32_t>(column.base) - filter.lowest;
  const auto* words = reinterpret_cast<const uint32_t*>(filter.bits);
  const auto is_set = [=](uint32_t bit) { return (words[bit / 32] >> (bit % 32)) & 1U; };
  if (filter.is_exact()) {
    return keep_passing(list, count, [=](uint32_t row) { return is_set(codes[row] + offset); });
  }
  return keep_passing(list, count, [=](uint32_t row) {
    return is_set(((codes[row] + offset) * filter.multiplier) >> filter.shift);
  });
}

uint32_t keep_listed(const JoinFilter& filter, const ColumnView& column, uint16_t* list,
                     uint32_t count) {
  switch (column.width) {
    case 1: return keep_listed<uint8_t>(filter, column, list, count);
    case 2: return keep_listed<uint16_t>(filter, column, list, count);
    case 4: return keep_listed<uint32_t>(filter, column, list, count);
    default: return filter.passes(column.base) ? count : 0;
  }
}

}  // namespace

void Selection::open(const ScannedChunk& chunk) {
  chunk_ = &chunk;
  next_row_ = 0;
  tests_.clear();
  is_hopeless_ = false;
  for (const ChunkRange& range : spec_.ranges) {
    is_hopeless_ |= !add_test(range.column, range.bounds, nullptr);
  }
  for (const ScanFilter& use : spec_.filters) {
    JoinFilter& filter = tables_[use.table].filter;
    if (filter.bits == nullptr || is_hopeless_) continue;
    // Generated code tests no range, and a lasting filter must pass the same keys everywhere.
    const bool has_range = filter.is_exact() || !use.is_lasting;
    is_hopeless_ = !add_test(use.column,
                             has_range ? Bounds{filter.least, filter.greatest} : Bounds{}, &filter);
    if (is_hopeless_) filter.tested += chunk.rows;
  }
  const size_t most_rows = std::min(chunk.rows, max_step_rows + stretch_rows);
  if (const size_t size = (most_rows * sizeof(uint16_t)) + sizeof(EightRows); size > list_.size()) {
    list_ = Block(memory_, size);
  }
}

/// False if no row can pass it.
bool Selection::add_test(uint32_t column, Bounds allowed, JoinFilter* filter) {
  const Bounds present = chunk_->bounds[column];
  const int64_t min = std::max(allowed.min, present.min);
  const int64_t max = std::min(allowed.max, present.max);
  if (min > max) return false;
  const auto distance = [](uint64_t from, uint64_t to) { return to - from; };
  Test test{.column = &chunk_->columns[column],
            .lowest = distance(chunk_->columns[column].base, min),
            .span = distance(min, max),
            .is_narrower = min > present.min || max < present.max,
            .filter = filter};
  if (filter != nullptr) {
    const auto width = [&](int64_t from, int64_t to) {
      return static_cast<double>(distance(from, to)) + 1;
    };
    const double density = filter->keys / width(filter->least, filter->greatest);
    test.has_gaps = !filter->is_exact() || density < 1;
    test.share = density * width(min, max) / width(present.min, present.max);
  }
  tests_.insert(std::ranges::upper_bound(tests_, test.share, {}, &Test::share), test);
  return true;
}

std::span<const uint16_t> Selection::select(uint32_t wanted, uint64_t& rows_read) {
  auto* list = reinterpret_cast<uint16_t*>(list_.data());
  const uint32_t first_row = next_row_;
  uint32_t count = 0;
  if (is_hopeless_) next_row_ = chunk_->rows;
  while (count < wanted && !is_chunk_done()) {
    const uint32_t rows = std::min(chunk_->rows - next_row_, stretch_rows);
    count += select_stretch(rows, list + count);
    next_row_ += rows;
  }
  rows_read += next_row_ - first_row;
  return {list, count};
}

uint32_t Selection::select_stretch(uint32_t rows, uint16_t* list) {
  std::array<uint64_t, stretch_rows / word_rows> all_words;
  const Words words(all_words.data(), (rows + word_rows - 1) / word_rows);
  all_words.fill(UINT64_MAX);
  words.back() >>= (0 - rows) % word_rows;
  if (chunk_->deleted != nullptr) drop_marked(words, chunk_->deleted + (next_row_ / 8), rows);
  uint32_t count = count_bits(words);
  // A filter is told of the rows that it drops, and of those that pass all the tests.
  const auto note = [&](const Test& test, uint32_t kept) {
    if (test.filter != nullptr) test.filter->tested += count - kept;
    count = kept;
  };
  for (const Test& test : tests_) {
    const ColumnView& column = *test.column;
    const std::byte* codes = column.codes + (next_row_ * column.width);
    switch (test.is_narrower ? column.width : 0) {
      case 1: keep_range<uint8_t>(words, codes, rows, test.lowest, test.span); break;
      case 2: keep_range<uint16_t>(words, codes, rows, test.lowest, test.span); break;
      case 4: keep_range<uint32_t>(words, codes, rows, test.lowest, test.span); break;
      case 8: keep_range<uint64_t>(words, codes, rows, test.lowest, test.span); break;
      default: break;
    }
    if (column.nulls != shared_zero_bits()) {
      drop_marked(words, column.nulls + (next_row_ / 8), rows);
    }
    note(test, count_bits(words));
    if (count == 0) return 0;
  }
  list_rows(words, next_row_, list);
  for (const Test& test : tests_) {
    // The join may have withdrawn its filter since the chunk was opened.
    if (test.has_gaps && test.filter->bits != nullptr)
      note(test, keep_listed(*test.filter, *test.column, list, count));
  }
  for (const Test& test : tests_) {
    if (test.filter == nullptr) continue;
    test.filter->tested += count;
    test.filter->passed += count;
  }
  return count;
}

}  // namespace hotshard
