// Makes rows of the columns of a Parquet or Arrow file.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "copy/columns/column_run.h"
#include "copy/row_parser.h"

namespace hotshard {

class ColumnReader {
 public:
  /// The part and the tracker must outlive it.
  ColumnReader(std::unique_ptr<ColumnFile> file, const CopyPart& part, const RowLayout& layout,
               MemoryTracker& memory);

  /// Gives how many it has written, which is 0 only at the end. Their text lasts until the next
  /// call. An error in the data is that of the first bad row, and names it.
  uint32_t read(RowParser& parser, std::byte* rows, uint32_t most);

 private:
  struct Column {
    ColumnRun run;
    uint32_t index;   ///< in the file
    uint32_t offset;  ///< of its field
  };

  /// If it fails, `row` is the one at fault.
  void write(const Column& column, RowParser& parser, std::byte* rows, uint32_t& row,
             uint32_t count) const;

  std::unique_ptr<ColumnFile> file_;
  RowRange left_;
  uint32_t stride_;
  std::vector<Column> columns_;  ///< those that are loaded
};

}  // namespace hotshard
