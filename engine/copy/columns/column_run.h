// The current run of one column of a Parquet or Arrow file, in the form that its field stores.
#pragma once

#include <cstdint>

#include "base/column_file.h"
#include "base/memory.h"
#include "copy/line_reader.h"
#include "program/rows.h"

namespace hotshard {

class ColumnRun {
 public:
  /// With a field of no type, every value is text. The file and the tracker must outlive it.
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
    return has_indexes_ ? indexes()[at_ + row] : static_cast<int32_t>(at_ + row);
  }
  [[nodiscard]] bool has_nulls() const { return has_nulls_; }
  /// The values are cells to parse, and not yet what the field stores.
  [[nodiscard]] bool is_text() const { return is_text_; }
  /// Otherwise: writes that field of the next rows, but for the NULLs.
  void spread(std::byte* field, uint32_t stride, uint32_t count) const;
  /// A text may then hold a NUL, which no cell may.
  [[nodiscard]] bool is_suspect() const { return is_suspect_; }
  [[nodiscard]] Cell cell(int32_t index) const {
    if (index < 0) return {.null = true};
    const auto span = static_cast<uint64_t>(numbers()[index]);
    return {reinterpret_cast<char*>(text_.data()) + static_cast<uint32_t>(span),
            static_cast<uint32_t>(span >> 32U)};
  }

 private:
  [[nodiscard]] int64_t* numbers() const { return reinterpret_cast<int64_t*>(values_.data()); }
  [[nodiscard]] int32_t* indexes() const { return reinterpret_cast<int32_t*>(indexes_.data()); }
  void reserve(Block& block, uint64_t bytes);
  /// False if a value is not plainly one of the field's. The parser then has the last word.
  bool convert(const RunHead& head);
  [[nodiscard]] bool has_clean_text(const RunHead& head) const;
  [[nodiscard]] bool stores_text(const RunHead& head) const;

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
  bool has_nulls_ = false;
  bool is_text_ = false;
  bool is_suspect_ = false;
};

}  // namespace hotshard
