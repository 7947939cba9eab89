#include "copy/columns/column_shape.h"

#include <algorithm>
#include <utility>

#include "copy/columns/column_run.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

constexpr Field text_field{.type = {TypeId::unknown}};

}  // namespace

FileShape column_shape(const InputFile& file) {
  const auto columns = file.access.open_columns(file.name, {0, UINT64_MAX});
  FileShape shape{{file.name, {.format = FileFormat::columns}, 0, 1, columns->range().end}};
  MemoryTracker memory{"COPY"};
  ColumnRun texts(*columns, 0, text_field, memory);
  const RunHead head = columns->describe();
  texts.take(head);
  for (int32_t at = 0; std::cmp_less(at, head.rows); at += 2) {
    check_utf8(shape.header.emplace_back(texts.cell(at).text()));
    shape.types.emplace_back(texts.cell(at + 1).text());
  }
  shape.width = shape.header.size();
  shape.mean_line_bytes = 1;
  return shape;
}

void read_first_rows(const InputFile& file, uint32_t width, uint32_t count,
                     const std::function<void(std::span<const Cell>)>& show) {
  const auto columns = file.access.open_columns(file.name, {0, count});
  MemoryTracker memory{"COPY"};
  std::vector<ColumnRun> runs;
  for (uint32_t column = 0; column < width; ++column)
    runs.emplace_back(*columns, column, text_field, memory);
  for (uint64_t row = 0; row < std::min<uint64_t>(count, columns->range().end); ++row) {
    std::vector<Cell> cells;
    for (ColumnRun& run : runs) {
      run.fill();
      cells.push_back(run.cell(run.index(0)));
      run.advance(1);
    }
    show(cells);
  }
}

}  // namespace hotshard
