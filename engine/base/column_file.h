// Some rows of a Parquet or Arrow file, which the host decodes column by column.
//
// A column comes in runs of rows. A run has values, and may have an index into them for each row,
// which is -1 for NULL. So a dictionary is handed over once, and numbers and strings as the file
// has them. Whatever else comes as the text that PostgreSQL would read.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hotshard {

/// What numbers would stand for. Dates and timestamps count from 1970.
enum class RunMeaning : uint8_t {
  text,
  exact,
  boolean,
  float4,
  float8,
  date,
  time,
  timestamp,
  timestamptz,
};

// NOLINTNEXTLINE(performance-enum-size): the host writes RunHead as words
enum class RunForm : uint32_t {
  kept,    ///< the values are those of the run before
  text,    ///< each is an offset into the text and a size, of 32 bits
  narrow,  ///< 32 bits
  wide,    ///< 64 bits
};

struct RunHead {
  uint32_t rows = 0;
  uint32_t has_indexes = 0;
  RunForm form = RunForm::kept;
  uint32_t count = 0;  ///< of values
  uint32_t text_bytes = 0;
  int32_t digits = 0;  ///< numbers count units of 10^-digits
  uint32_t is_unsigned = 0;
};

struct RowRange {
  uint64_t first = 0;
  uint64_t end = 0;
};

class ColumnFile {
 public:
  virtual ~ColumnFile() = default;

  /// Ranges that were asked for with a common border have one, but it may have moved.
  [[nodiscard]] virtual RowRange range() const = 0;

  // After each of these three, `copy` fetches the run's contents.
  /// As text: each column's name, and then its SQL type.
  virtual RunHead describe() = 0;
  /// Numbers only if they have that meaning. A text may not be UTF-8.
  virtual RunHead next(uint32_t column, RunMeaning wanted) = 0;
  /// The column's last run again, as UTF-8 text.
  virtual RunHead print(uint32_t column) = 0;
  virtual void copy(std::byte* indexes, std::byte* values, std::byte* text) = 0;
};

}  // namespace hotshard
