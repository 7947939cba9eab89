#include "storage/column_builder.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/hash.h"
#include "storage/distinct_sketch.h"

namespace hotshard {
namespace {

constexpr size_t overread_bytes = 64;
/// ANALYZE reads the values of a smaller chunk instead.
constexpr uint32_t least_sketched_rows = 2048;
/// After this many rows, a column whose values were nearly all distinct gets no dictionary.
constexpr uint32_t dictionary_trial_rows = 4096;

constexpr size_t aligned(size_t size) { return (size + 7) & ~size_t{7}; }

constexpr uint32_t width_for(uint64_t greatest_code) {
  return std::bit_ceil<uint32_t>((std::bit_width(greatest_code) + 7) / 8) * (greatest_code != 0);
}

template <class Code, class Word>
void narrow_to(std::byte* out, std::span<const Word> words, uint64_t base) {
  auto* __restrict codes = reinterpret_cast<Code*>(out);
  for (size_t i = 0; i < words.size(); ++i) codes[i] = static_cast<Code>(words[i] - base);
}

template <class Word>
void write_codes(std::byte* out, uint32_t width, std::span<const Word> words, uint64_t base) {
  if (width == 1) narrow_to<uint8_t>(out, words, base);
  if (width == 2) narrow_to<uint16_t>(out, words, base);
  if (width == 4) narrow_to<uint32_t>(out, words, base);
  if (width == 8) narrow_to<uint64_t>(out, words, base);
}

/// Gives the column its one block, with the NULL bits and the sketch in it. Returns where the
/// `data_bytes` go.
std::byte* allocate(ChunkColumn& column, Store& store, uint32_t rows,
                    std::span<const uint16_t> null_rows, const DistinctSketch& sketch,
                    size_t data_bytes) {
  const size_t null_bytes = null_rows.empty() ? 0 : aligned((rows + 7) / 8);
  const size_t sketch_bytes = rows < least_sketched_rows ? 0 : DistinctSketch::size;
  column.memory = store.allocate(null_bytes + sketch_bytes + data_bytes + overread_bytes);
  auto* at = reinterpret_cast<uint8_t*>(column.memory.data());
  std::memset(at, 0, null_bytes);
  for (const uint16_t row : null_rows) set_bit(at, row);
  column.view.nulls = null_rows.empty() ? shared_zero_bits() : at;
  at += null_bytes;
  std::memcpy(at, sketch.registers.data(), sketch_bytes);
  column.sketch = sketch_bytes == 0 ? nullptr : at;
  at += sketch_bytes;
  std::memset(at + data_bytes, 0, overread_bytes);
  return reinterpret_cast<std::byte*>(at);
}

struct Texts {
  [[nodiscard]] Bytes at(uint32_t row) const {
    return {heap + offsets[row], offsets[row + 1] - offsets[row]};
  }

  const uint32_t* offsets;
  const char* heap;
  uint32_t rows;
};

bool same_bytes(Bytes a, Bytes b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  size_t at = 0;
  for (; at + 8 <= size; at += 8) {
    if (load<uint64_t>(a.data() + at) != load<uint64_t>(b.data() + at)) return false;
  }
  // The heap is padded, so the last word can be read whole.
  const uint64_t differing = load<uint64_t>(a.data() + at) ^ load<uint64_t>(b.data() + at);
  return (differing & ((uint64_t{1} << (8 * (size - at))) - 1)) == 0;
}

/// Equals hash_bytes. The heap is padded, so a short value needs no loop.
uint64_t hash_padded(Bytes text) {
  const size_t size = text.size();
  if (size >= sizeof(uint64_t)) return hash_bytes(text);
  return hash_word((load<uint64_t>(text.data()) & ((uint64_t{1} << (8 * size)) - 1)) + size);
}

struct Dictionary {
  std::vector<uint16_t> codes;       ///< by row; empty when it was given up
  std::vector<uint16_t> first_rows;  ///< by code
  size_t heap_bytes = 0;
};

Dictionary build_dictionary(Texts texts, std::span<const uint16_t> null_rows,
                            DistinctSketch& sketch) {
  Dictionary dictionary{.codes = std::vector<uint16_t>(texts.rows)};
  std::vector<uint16_t> slots(std::bit_ceil(texts.rows * 2));  // a code plus 1, or 0
  const uint32_t mask = slots.size() - 1;
  auto next_null = null_rows.begin();
  bool given_up = false;
  for (uint32_t row = 0; row < texts.rows; ++row) {
    if (row == dictionary_trial_rows) given_up = dictionary.first_rows.size() > row / 20 * 19;
    if (next_null != null_rows.end() && *next_null == row) {
      ++next_null;
      continue;
    }
    const Bytes text = texts.at(row);
    const uint64_t hash = hash_padded(text);
    if (given_up) {
      sketch.add(hash);
      continue;
    }
    uint32_t slot = (hash >> 32U) & mask;
    while (slots[slot] != 0 &&
           !same_bytes(text, texts.at(dictionary.first_rows[slots[slot] - 1]))) {
      slot = (slot + 1) & mask;
    }
    if (slots[slot] == 0) {
      dictionary.first_rows.push_back(row);
      dictionary.heap_bytes += text.size();
      slots[slot] = dictionary.first_rows.size();
      sketch.add(hash);
    }
    dictionary.codes[row] = slots[slot] - 1;
  }
  if (given_up) dictionary.codes.clear();
  if (dictionary.first_rows.empty()) dictionary.first_rows.push_back(0);
  return dictionary;
}

}  // namespace

void ColumnBuilder::reserve(Block& buffer, size_t used_bytes, size_t wanted_bytes) {
  if (wanted_bytes <= buffer.size()) return;
  Block larger = store_->allocate(std::max(wanted_bytes, buffer.size() * 2));
  if (used_bytes > 0) std::memcpy(larger.data(), buffer.data(), used_bytes);
  buffer = std::move(larger);
}

template <class Read>
void ColumnBuilder::append_words(uint32_t count, Read read) {
  reserve(values_, rows_ * sizeof(int64_t), (rows_ + count) * sizeof(int64_t));
  int64_t* words = reinterpret_cast<int64_t*>(values_.data()) + rows_;
  for (uint32_t i = 0; i < count; ++i) words[i] = read(i);
  rows_ += count;
}

template <class Read>
void ColumnBuilder::append_bytes(uint32_t count, Read read) {
  size_t added = 0;
  for (uint32_t i = 0; i < count; ++i) added += read(i).size();
  reserve(heap_, heap_bytes_, heap_bytes_ + added + sizeof(uint64_t));
  reserve(values_, rows_ * sizeof(uint32_t), (rows_ + count + 1) * sizeof(uint32_t));
  uint32_t* offsets = reinterpret_cast<uint32_t*>(values_.data()) + rows_;
  char* heap = reinterpret_cast<char*>(heap_.data());
  uint32_t end = heap_bytes_;
  for (uint32_t i = 0; i < count; ++i) {
    const Bytes bytes = read(i);
    offsets[i] = end;
    copy_short(heap + end, bytes.data(), bytes.size());
    end += bytes.size();
  }
  offsets[count] = heap_bytes_ = end;
  rows_ += count;
}

void ColumnBuilder::append(const Field& field, std::span<const std::byte* const> rows) {
  const uint32_t count = rows.size();
  if (field.null_offset != 0) {
    for (uint32_t i = 0; i < count; ++i) {
      if (field.is_null(rows[i])) null_rows_.push_back(rows_ + i);
    }
  }
  const auto value = [first = rows.data(), offset = field.offset](uint32_t i) {
    return first[i] + offset;
  };
  switch (form_) {
    case Form::i32: return append_words(count, [=](uint32_t i) { return load<int32_t>(value(i)); });
    case Form::f32:
      return append_words(count, [=](uint32_t i) { return load<uint32_t>(value(i)); });
    case Form::bytes: return append_bytes(count, [=](uint32_t i) { return load<Bytes>(value(i)); });
    default: return append_words(count, [=](uint32_t i) { return load<int64_t>(value(i)); });
  }
}

void ColumnBuilder::append(const ChunkColumn* column, std::span<const uint16_t> rows) {
  const auto is_null = [&](uint32_t i) { return column == nullptr || column->is_null(rows[i]); };
  for (uint32_t i = 0; i < rows.size(); ++i) {
    if (is_null(i)) null_rows_.push_back(rows_ + i);
  }
  if (form_ == Form::bytes) {
    append_bytes(rows.size(),
                 [&](uint32_t i) { return is_null(i) ? Bytes() : column->bytes(rows[i]); });
  } else {
    append_words(rows.size(), [&](uint32_t i) { return is_null(i) ? 0 : column->word(rows[i]); });
  }
}

ChunkColumn ColumnBuilder::seal() {
  ChunkColumn column{.type = type_, .nulls = static_cast<uint32_t>(null_rows_.size())};
  if (form_ == Form::bytes) {
    seal_bytes(column);
  } else {
    seal_words(column);
  }
  rows_ = 0;
  heap_bytes_ = 0;
  null_rows_.clear();
  return column;
}

void ColumnBuilder::seal_words(ChunkColumn& column) {
  const std::span words(reinterpret_cast<int64_t*>(values_.data()), rows_);
  const bool any_value = null_rows_.size() < rows_;
  if (any_value) {
    // NULL rows take some real value for now, so that the loops below need no test.
    uint32_t first = 0;
    while (first < null_rows_.size() && null_rows_[first] == first) ++first;
    for (const uint16_t row : null_rows_) words[row] = words[first];
  }
  Bounds bounds{words[0], words[0]};
  DistinctSketch sketch;
  for (const int64_t word : words.first(any_value ? rows_ : 0)) {
    bounds = {std::min(bounds.min, word), std::max(bounds.max, word)};
    sketch.add(hash_word(word));
  }

  ColumnView& view = column.view;
  if (is_float(type_.id)) {
    view.width = size_of(form_);
  } else if (any_value) {
    column.bounds = bounds;
    view.base = bounds.min;
    view.width = width_for(static_cast<uint64_t>(bounds.max) - static_cast<uint64_t>(bounds.min));
  }
  for (const uint16_t row : null_rows_) words[row] = view.base;
  std::byte* codes = allocate(column, *store_, rows_, null_rows_, sketch, rows_ * view.width);
  write_codes<int64_t>(codes, view.width, words, view.base);
  view.codes = codes;
  column.value_bytes = (rows_ - column.nulls) * size_of(form_);
}

void ColumnBuilder::seal_bytes(ChunkColumn& column) {
  const Texts texts{reinterpret_cast<const uint32_t*>(values_.data()),
                    reinterpret_cast<const char*>(heap_.data()), rows_};
  DistinctSketch sketch;
  const Dictionary dictionary = build_dictionary(texts, null_rows_, sketch);
  const uint32_t entries = dictionary.first_rows.size();
  const uint32_t width = width_for(entries - 1);
  const size_t plain_bytes = ((rows_ + 1) * sizeof(uint32_t)) + heap_bytes_;
  const size_t code_bytes = aligned(rows_ * width);
  const size_t coded_bytes =
      code_bytes + ((entries + 1) * sizeof(uint32_t)) + dictionary.heap_bytes;
  const bool coded = !dictionary.codes.empty() && coded_bytes <= plain_bytes;

  std::byte* data =
      allocate(column, *store_, rows_, null_rows_, sketch, coded ? coded_bytes : plain_bytes);
  ColumnView& view = column.view;
  view.codes = coded ? data : shared_identity_codes();
  view.width = coded ? width : sizeof(uint16_t);
  view.entries = coded ? entries : rows_;
  auto* offsets = reinterpret_cast<uint32_t*>(data + (coded ? code_bytes : 0));
  auto* heap = reinterpret_cast<char*>(offsets + view.entries + 1);
  view.offsets = offsets;
  view.heap = heap;
  column.value_bytes = heap_bytes_;
  if (!coded) {
    std::memcpy(offsets, texts.offsets, (rows_ + 1) * sizeof(uint32_t));
    std::memcpy(heap, texts.heap, heap_bytes_);
    return;
  }
  // The gap after the codes goes into the chunk's image too.
  std::fill(data + (rows_ * width), data + code_bytes, std::byte{});
  write_codes<uint16_t>(data, width, dictionary.codes, 0);
  offsets[0] = 0;
  for (uint32_t code = 0; code < entries; ++code) {
    const Bytes text = texts.at(dictionary.first_rows[code]);
    copy_short(heap + offsets[code], text.data(), text.size());
    offsets[code + 1] = offsets[code] + text.size();
  }
}

}  // namespace hotshard
