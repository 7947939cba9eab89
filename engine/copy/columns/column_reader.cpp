#include "copy/columns/column_reader.h"

#include <algorithm>
#include <optional>

#include "types/text/utf8.h"

namespace hotshard {

ColumnReader::ColumnReader(std::unique_ptr<ColumnFile> file, const CopyPart& part,
                           const RowLayout& layout, MemoryTracker& memory)
    : file_(std::move(file)), left_(file_->range()), stride_(layout.stride) {
  for (uint32_t index = 0; index < part.columns.size(); ++index) {
    if (part.columns[index].field == FileColumn::skipped) continue;
    const Field& field = layout.fields[part.columns[index].field];
    columns_.push_back({ColumnRun(*file_, index, field, memory), index, field.offset});
  }
}

uint32_t ColumnReader::read(RowParser& parser, std::byte* rows, uint32_t most) {
  auto count = static_cast<uint32_t>(std::min<uint64_t>(most, left_.end - left_.first));
  if (count == 0) return 0;
  for (Column& column : columns_) count = std::min(count, column.run.fill());
  for (uint32_t row = 0; row < count; ++row) parser.start_row(rows + (row * stride_));
  std::optional<SqlError> first_error;
  for (Column& column : columns_) {
    uint32_t row = 0;
    try {
      write(column, parser, rows, row, count);
    } catch (SqlError& error) {
      if (error.code.starts_with("53")) throw;
      first_error = parser.locate(std::move(error), left_.first + row + 1);
      count = row;
    }
    column.run.advance(count);
  }
  if (first_error) throw std::move(*first_error);
  left_.first += count;
  return count;
}

void ColumnReader::write(const Column& column, RowParser& parser, std::byte* rows, uint32_t& row,
                         uint32_t count) const {
  const ColumnRun& run = column.run;
  if (!run.is_text()) run.spread(rows + column.offset, stride_, count);
  if (!run.is_text() && !run.has_nulls()) return;
  for (uint32_t next = 0; next < count; ++next, rows += stride_) {
    const int32_t index = run.index(next);
    if (index >= 0 && !run.is_text()) continue;
    row = next;
    const Cell cell = run.cell(index);
    if (run.is_suspect()) check_utf8(cell.text());
    parser.parse_cell(column.index, cell, rows);
  }
}

}  // namespace hotshard
