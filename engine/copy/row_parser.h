// Turns the cells of one line into a row of the table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "copy/line_reader.h"
#include "program/rows.h"

namespace hotshard {

class RowParser {
 public:
  RowParser(const CopyPart& part, std::string_view table_name, const RowLayout& layout,
            MemoryTracker& memory);

  /// The row's text points into the cells, and into memory that lasts until `reset`.
  void parse(std::span<const Cell> cells, std::byte* row);
  /// The same a cell at a time, by the index of its column in the file.
  void start_row(std::byte* row) const;
  void parse_cell(size_t column, const Cell& cell, std::byte* row);
  void reset() { arena_.reset(); }

  /// A failure of `parse` or of its reader, with its line, column and value.
  [[nodiscard]] SqlError locate(SqlError error, uint64_t line);

 private:
  struct Target {
    Field field;
    const FileColumn* column = nullptr;
    bool plain = false;           ///< no option changes how a value that is not NULL is read
    bool needs_iso_date = false;  ///< any other spelling is not read as PostgreSQL would
  };

  void store_cell(const Target& target, const Cell& cell, std::byte* row);
  std::span<const Cell> fit_count(std::span<const Cell> cells);
  std::span<const Cell> by_key(std::span<const Cell> keys_and_values);
  void parse_unusual(const Target& target, const Cell& cell, std::byte* row);
  std::string_view respelled(const Target& target, std::string_view text);
  std::string_view from_json(const Target& target, const Cell& cell);

  const CopyPart* part_;
  std::string_view table_name_;
  std::vector<Target> targets_;
  std::vector<std::byte> blank_row_;  ///< with a folder's value or NULL where the file has none
  Arena folder_values_;
  Arena arena_;
  std::vector<Cell> arranged_cells_;  ///< one for each target
  std::string respelled_;
  const Target* failing_target_ = nullptr;
  std::string_view failing_value_;
};

}  // namespace hotshard
