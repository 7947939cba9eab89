// The current run of one column of a Parquet or Arrow file, in the form that its field stores.
#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "base/column_file.h"
#include "base/memory.h"
#include "copy/line_reader.h"
#include "program/rows.h"

namespace hotshard {

class ColumnRun {
 public:
  /// With a field of text, every value is text. The file and the tracker must outlive it.
  ColumnRun(ColumnFile& file, uint32_t column, const Field& field, MemoryTracker& memory)
      : file_(&file), column_(column), field_(field), memory_(&memory) {}

  /// Takes a run that the file has just announced.
  void take(const RunHead& head);
  /// The rows that are left, after reading the next run if there were none. That ends the life of
  /// the cells.
  uint32_t fill();
  void advance(uint32_t rows) { at_ += rows; }

  /// Negative for NULL. `row` counts from the first that is left.
  [[nodiscard]] int32_t index(uint32_t row) const {
    return has_indexes_ ? load<int32_t>(indexes_.data() + (sizeof(int32_t) * (at_ + row)))
                        : static_cast<int32_t>(at_ + row);
  }
  [[nodiscard]] bool is_text() const { return is_text_; }
  /// A text may then hold a NUL, which no cell may.
  [[nodiscard]] bool is_suspect() const { return is_suspect_; }
  [[nodiscard]] int64_t number(int32_t index) const { return numbers()[index]; }
  [[nodiscard]] Cell cell(int32_t index) const {
    if (index < 0) return {.null = true};
    const auto span = static_cast<uint64_t>(number(index));
    return {reinterpret_cast<char*>(text_.data()) + static_cast<uint32_t>(span),
            static_cast<uint32_t>(span >> 32U)};
  }

 private:
  [[nodiscard]] int64_t* numbers() const { return reinterpret_cast<int64_t*>(values_.data()); }
  void reserve(Block& block, uint64_t bytes);
  /// False if a value is not plainly one of the field's. The parser then has the last word.
  bool convert(const RunHead& head);
  [[nodiscard]] bool has_clean_text(const RunHead& head) const;

  ColumnFile* file_;
  uint32_t column_;
  Field field_;
  MemoryTracker* memory_;
  Block indexes_;
  Block values_;
  Block text_;
  uint32_t rows_ = 0;
  uint32_t at_ = 0;
  bool has_indexes_ = false;
  bool is_text_ = false;
  bool is_suspect_ = false;
};

}  // namespace hotshard
