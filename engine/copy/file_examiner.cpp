#include "copy/file_examiner.h"

#include <algorithm>

#include "types/text/ascii.h"

namespace hotshard {
namespace {

constexpr uint32_t window_bytes = 1U << 20U;
constexpr uint32_t max_step_cells = 16384;
constexpr uint64_t preview_bytes = 8U << 20U;
constexpr size_t preview_rows = 20;

}  // namespace

FileExaminer::FileExaminer(const InputFile& file, const FileShape& shape,
                           const CopyOptions& options, DeclaredType declared)
    : file_(&file),
      shape_(&shape),
      options_(&options),
      declared_(std::move(declared)),
      reader_(shape.lines, window_bytes, file.read, memory_) {
  for (uint32_t i = 0; i < shape.width; ++i)
    add_column(i < shape.header.size() ? shape.header[i] : "");
}

void FileExaminer::add_column(std::string_view source) {
  if (columns_.size() == max_file_columns) {
    fail("54011", concat("the file has more than the limit of ", max_file_columns, " columns"));
  }
  const bool year_first = options_->date_order == DateOrder::year_first;
  columns_.push_back(
      {std::string(source), ColumnGuess(declared_(columns_.size(), source), year_first)});
}

bool FileExaminer::step() {
  const bool nothing_to_learn = !shape_->lines.dialect.lenient;
  if (nothing_to_learn && (!options_->preview || first_rows_.size() == preview_rows))
    return complete_ = true;
  try {
    for (uint32_t cells = 0; cells < max_step_cells; cells += reader_.cells().size() + 1) {
      if (!reader_.next()) return complete_ = !reader_.refill();
      if (nothing_to_learn || !reader_.is_blank()) {
        examine_line();
      } else if (first_blank_line_ == 0) {
        first_blank_line_ = reader_.line();
      }
    }
  } catch (SqlError& error) {
    throw at_line(std::move(error), file_->table_name, reader_.line());
  }
  return options_->preview && reader_.next_offset() > preview_bytes;
}

double FileExaminer::share_read() const {
  const FileLines& lines = shape_->lines;
  return static_cast<double>(reader_.next_offset() - lines.start_offset) /
         static_cast<double>(lines.end_offset - lines.start_offset);
}

size_t FileExaminer::column_of_key(std::string_view key, size_t expected) {
  if (expected < columns_.size() && columns_[expected].source == key) return expected;
  const size_t index = std::find_if(columns_.begin(), columns_.end(),
                                    [&](const auto& column) { return column.source == key; }) -
                       columns_.begin();
  if (index == columns_.size()) add_column(key);
  return index;
}

void FileExaminer::examine_cell(ExaminedColumn& column, const Cell& cell) {
  const bool json = shape_->lines.dialect.format == FileFormat::json;
  const std::string_view text = cell.text();
  if (text.empty()) column.has_empty_text = true;
  const bool was_open = rows_ == 1 && column.guess.kind() == ValueKind::none;
  (column.first_text.line != 0 ? column.rest : column.guess)
      .add(text, reader_.line(), json && cell.quoted);
  if (!was_open || column.guess.kind() != ValueKind::text) return;
  column.first_text = {reader_.line(), excerpt(text)};
  if (json && text.starts_with('[') && text.contains('{')) listing_key_ = column.source;
}

void FileExaminer::examine_line() {
  const bool json = shape_->lines.dialect.format == FileFormat::json;
  const std::span<const Cell> cells = reader_.cells();
  Row* row = options_->preview && first_rows_.size() < preview_rows ? &first_rows_.emplace_back()
                                                                    : nullptr;
  const bool sums_up = !json && ascii::equal_ignoring_case(cells[0].text().substr(0, 5), "total");
  last_total_line_ = sums_up ? reader_.line() : 0;
  ++rows_;
  latest_row_line_ = reader_.line();
  size_t index = 0;
  for (size_t at = 0; at < cells.size(); ++at, ++index) {
    if (json) index = column_of_key(cells[at++].text(), index);
    const Cell& cell = cells[at];
    quotes_everything_ = quotes_everything_ && cell.quoted;
    if (cell.null || index >= columns_.size()) continue;
    examine_cell(columns_[index], cell);
    if (row == nullptr) continue;
    row->resize(columns_.size());
    (*row)[index] = excerpt(cell.text(), 200);
  }
}

std::string FileExaminer::label(const ExaminedColumn& column) const {
  return column.source.empty() ? concat(&column - columns_.data() + 1) : excerpt(column.source);
}

/// By an option, or else the column's own values, or else the other columns of its kind.
bool FileExaminer::choose_reading(const ExaminedColumn& column, std::optional<bool> stated) const {
  const Readings& readings = column.guess.readings;
  const Dialect& dialect = shape_->lines.dialect;
  const bool number = column.guess.kind() == ValueKind::number;
  if (number && dialect.format == FileFormat::json) return false;
  if (stated) return *stated;
  if (!readings.ambiguous()) return readings.proves(true);
  if (!number && column.guess.dates().dotted) return true;
  const auto any_proves = [&](bool second) {
    return std::any_of(columns_.begin(), columns_.end(), [&](const ExaminedColumn& other) {
      return other.guess.kind() == column.guess.kind() && other.guess.readings.proves(second);
    });
  };
  if (any_proves(false) != any_proves(true)) return any_proves(true);
  // Where a point groups thousands, files are saved with semicolons.
  const Example& example = readings.differing;
  if (number && dialect.delimiter != ';' && !example.text.contains(',')) return false;

  const SqlError error =
      number
          ? SqlError{.code = "22P02",
                     .message = "cannot tell a decimal mark from a thousands separator",
                     .hint = "Set the option DECIMAL to '.' or ','."}
          : SqlError{
                .code = "22007",
                .message = "cannot tell the day from the month in this column's dates",
                .hint = "Set the option DATE_ORDER (dateOrder in importFile) to 'dmy' or 'mdy'."};
  throw at_line(error, file_->table_name, example.line, label(column), example.text);
}

std::vector<std::string> FileExaminer::settle_spellings() {
  std::vector<std::string> notices;
  if (!shape_->lines.dialect.lenient) return notices;
  add_file_notices(notices);
  // A program that quotes every cell has no other way to write an empty one.
  const bool quotes_nulls = quotes_everything_ && columns_.size() > 1 && !options_->null_text &&
                            shape_->lines.dialect.format == FileFormat::csv;
  for (ExaminedColumn& column : columns_) {
    const ColumnGuess& guess = column.guess;
    column.force_null = quotes_nulls && column.has_empty_text;
    if (guess.kind() == ValueKind::number) {
      column.spelling.decimal_comma = choose_reading(column, options_->decimal_comma);
    } else if (guess.kind() == ValueKind::date) {
      column.spelling.date_order = options_->date_order;
      if (options_->date_order == DateOrder::unknown) {
        column.spelling.date_order =
            choose_reading(column, {}) ? DateOrder::day_first : DateOrder::month_first;
      }
    }
    add_notices(column, notices);
  }
  return notices;
}

void FileExaminer::add_file_notices(std::vector<std::string>& notices) const {
  if (last_total_line_ != 0) {
    notices.push_back(
        concat("line ", last_total_line_, " looks like a total, and was loaded as a row"));
  }
  if (columns_.size() == 1 && first_blank_line_ != 0 && first_blank_line_ < latest_row_line_) {
    notices.push_back(concat("empty lines, from line ", first_blank_line_,
                             " on, were skipped; FORMAT csv reads them as NULL"));
  }
  if (rows_ == 1 && !listing_key_.empty()) {
    notices.push_back(concat("the file is one object, and so one row; to load the list under \"",
                             excerpt(listing_key_), "\" as rows, save it by itself"));
  }
}

/// Whatever was assumed about a column is told.
void FileExaminer::add_notices(const ExaminedColumn& column,
                               std::vector<std::string>& notices) const {
  const ColumnGuess& guess = column.guess;
  const auto tell = [&](const auto&... parts) {
    notices.push_back(concat("column ", label(column), parts...));
  };
  const bool only_first =
      column.rest.kind() != ValueKind::none && column.rest.kind() != ValueKind::text;
  if (const Example& example = only_first ? column.first_text : guess.widened_by();
      example.line != 0) {
    tell(" is text, because line ", example.line, " has \"", example.text, '"');
  }
  if (const Example& mark = guess.first_missing(); mark.line != 0 &&
                                                   !is_string(guess.type(column.spelling).id) &&
                                                   guess.kind() != ValueKind::text) {
    tell(" has marks such as \"", mark.text, "\" on line ", mark.line, ", read as NULL");
  }
  if (column.force_null && is_string(guess.type(column.spelling).id)) {
    tell(" has \"\", read as NULL since the file quotes every value; FORMAT csv keeps it as text");
  }
  if (column.spelling.decimal_comma && shape_->lines.dialect.delimiter == ',' &&
      !options_->decimal_comma) {
    tell(" is read with a decimal comma; the option DECIMAL sets that");
  }
  if (guess.kind() != ValueKind::date) return;
  if (guess.dates().short_year)
    tell(" has two-digit years, read as 1970 to 2069",
         options_->date_order == DateOrder::unknown
             ? "; if they come first, set DATE_ORDER to 'ymd'"
             : "");
  if (guess.dates().dotted && guess.readings.ambiguous() &&
      options_->date_order == DateOrder::unknown) {
    tell(" has dates such as ", guess.readings.differing.text,
         ", read with the day first; the option DATE_ORDER sets that");
  }
}

}  // namespace hotshard
