#include "copy/examine/file_examiner.h"

#include <algorithm>

#include "copy/columns/column_shape.h"
#include "copy/total_labels.h"

namespace hotshard {
namespace {

constexpr uint32_t window_bytes = 1U << 20U;
constexpr uint32_t max_step_cells = 16384;

bool may_sum_up(std::span<const Cell> cells) {
  return find_row_label(cells) || (!cells.empty() && is_mean_label(cells[0].text()));
}

/// Whatever was assumed about a column is told.
void add_notices(const ExaminedColumn& column, const Places& places,
                 std::vector<std::string>& notices) {
  const ColumnGuess& guess = column.guess;
  if (guess.is_nested()) return;
  const auto tell = [&](const auto&... parts) {
    notices.push_back(concat("column ", column.label, parts...));
  };
  const bool only_first = is_value(column.rest.kind());
  if (const Example& example = only_first ? column.first_text : guess.widened_by()) {
    tell(" is text, because ", places.describe(example.line), " has \"", example.text, '"');
  }
  if (const Example& mark = guess.first_missing(); mark.line != 0 &&
                                                   !is_string(guess.type(column.spelling).id) &&
                                                   guess.kind() != ValueKind::text) {
    tell(" has marks such as \"", mark.text, "\" on ", places.describe(mark.line),
         ", read as NULL");
  }
  if (column.force_null && is_string(guess.type(column.spelling).id)) {
    tell(" has \"\", read as NULL since the file quotes every value; FORMAT csv keeps it as text");
  }
}

}  // namespace

FileExaminer::FileExaminer(const InputFile& file, const FileShape& shape,
                           const CopyOptions& options, StartColumn start_column,
                           uint64_t first_place, std::optional<SqlError> quote_fault)
    : file_(&file),
      shape_(&shape),
      options_(&options),
      start_column_(std::move(start_column)),
      first_place_(first_place),
      json_(shape.lines.dialect.format == FileFormat::json),
      reader_(shape.lines, window_bytes, file.access.read, memory_),
      sieve_(shape,
             [this](std::span<const Cell> cells, uint64_t line) { examine_row(cells, line); }),
      seeks_totals_(options.keep_totals != true && shape.width > 1),
      quote_watch_(shape.lines.dialect.delimiter, shape.width),
      quote_fault_(std::move(quote_fault)) {
  for (uint32_t i = 0; i < shape.width; ++i)
    add_column(i < shape.header.size() ? shape.header[i] : "");
}

void FileExaminer::add_column(std::string_view source) {
  if (columns_.size() == max_file_columns) {
    fail("54011", concat("the file has more than the limit of ", max_file_columns, " columns"));
  }
  ExaminedColumn column = start_column_(columns_.size(), source);
  column.source = source;
  column.label = source.empty() ? concat(columns_.size() + 1) : excerpt(source);
  column.has_empty_text = column.force_null = false;
  columns_.push_back(std::move(column));
}

bool FileExaminer::step() {
  if (shape_->lines.dialect.format == FileFormat::columns) {
    const auto show = [&](std::span<const Cell> cells) { examine_row(cells, rows_ + 1); };
    if (options_->preview) read_first_rows(*file_, shape_->width, preview_rows, show);
    return complete_ = true;
  }
  const bool nothing_to_learn = !shape_->lines.dialect.lenient;
  if (nothing_to_learn && (!options_->preview || first_rows_.size() == preview_rows))
    return complete_ = true;
  bool done = false;
  try {
    if (total_finder_) {
      find_totals();
    } else {
      done = read_lines();
    }
  } catch (SqlError& error) {
    const LineReader& reader = total_finder_ ? total_finder_->reader() : reader_;
    throw at_line(std::move(error), file_->table_name, reader.line());
  }
  if (!guess_holds_ || (done && !unquoted_.holds())) throw SqlError(*quote_fault_);
  if (done && !options_->quote) {
    if (auto fault = quote_watch_.fault(file_->table_name)) throw std::move(*fault);
  }
  return done;
}

bool FileExaminer::has_read_enough(const LineReader& reader) const {
  return options_->preview && reader.next_offset() > preview_bytes;
}

bool FileExaminer::read_lines() {
  for (uint32_t cells = 0; cells < max_step_cells; cells += reader_.cells().size() + 1) {
    if (!reader_.next()) return complete_ = !reader_.refill();
    if (json_ || !shape_->lines.dialect.lenient) {
      examine_row(reader_.cells(), reader_.line());
    } else if (seeks_totals_ && may_sum_up(reader_.cells())) {
      seeks_totals_ = false;
      total_finder_.emplace(*file_, *shape_, window_bytes, memory_);
      return false;
    } else if (reader_.is_blank()) {
      sieve_.add_blank(reader_);
    } else {
      sift_line();
    }
  }
  return has_read_enough(reader_);
}

void FileExaminer::find_totals() {
  if (!total_finder_->step(max_step_cells) && !has_read_enough(total_finder_->reader())) return;
  sieve_.set_totals(total_finder_->finish());
  total_finder_.reset();
  sift_line();
}

void FileExaminer::sift_line() {
  const std::span<const Cell> cells = reader_.cells();
  const uint64_t line = reader_.line();
  if (reader_.next_line() > line + 1 || cells.size() != shape_->width)
    quote_watch_.add(cells, line);
  if (!sieve_.is_row(reader_, columns_)) return;
  if (quote_fault_ && !unquoted_.add(cells, options_->fill_missing_fields ? 1 : shape_->width))
    guess_holds_ = false;
  examine_row(cells, line);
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

void FileExaminer::examine_cell(ExaminedColumn& column, const Cell& cell, uint64_t line) {
  using enum ColumnGuess::Source;
  const std::string_view text = cell.text();
  if (text.empty()) column.has_empty_text = true;
  const bool was_open = rows_ == 1 && column.guess.kind() == ValueKind::none;
  (column.first_text ? column.rest : column.guess)
      .add(text, line,
           !json_        ? delimited
           : cell.quoted ? json_string
                         : json_literal);
  if (cell.nested) column.guess.add_nested();
  if (!was_open || !column.guess.is_text_for_good()) return;
  column.first_text.offer(line, text);
  if (json_ && text.starts_with('[') && text.contains('{')) listing_key_ = column.source;
}

void FileExaminer::examine_row(std::span<const Cell> cells, uint64_t line) {
  Row* row = options_->preview && first_rows_.size() < preview_rows ? &first_rows_.emplace_back()
                                                                    : nullptr;
  ++rows_;
  all_cells_ += cells.size();
  size_t index = 0;
  for (size_t at = 0; at < cells.size(); ++at, ++index) {
    if (json_) index = column_of_key(cells[at++].text(), index);
    const Cell& cell = cells[at];
    quoted_cells_ += cell.quoted;
    if (cell.null || index >= columns_.size()) continue;
    examine_cell(columns_[index], cell, first_place_ + line);
    if (row == nullptr) continue;
    row->resize(columns_.size());
    (*row)[index] = excerpt(cell.text(), 200);
  }
}

FileLines FileExaminer::finish(std::vector<std::string>& notices) {
  FileLines lines = shape_->lines;
  if (!lines.dialect.lenient) return lines;
  if (!options_->keep_totals.has_value()) refuse_unclear_totals(sieve_.totals(), file_->table_name);
  sieve_.finish(lines, notices);
  if (rows_ == 1 && !listing_key_.empty()) {
    notices.push_back(concat("the file is one object, and so one row; to load the list under \"",
                             excerpt(listing_key_), "\" as rows, save it by itself"));
  }
  // A program that quotes every cell has no other way to write an empty one.
  const bool quotes_nulls =
      quoted_cells_ == all_cells_ && columns_.size() > 1 && !options_->null_text && !json_;
  for (ExaminedColumn& column : columns_) column.force_null = quotes_nulls && column.has_empty_text;
  return lines;
}

void settle_columns(std::span<ExaminedColumn> columns, const CopyOptions& options, char delimiter,
                    const Places& places, std::vector<std::string>& notices) {
  choose_spellings(columns, options, delimiter, places, notices);
  for (const ExaminedColumn& column : columns) add_notices(column, places, notices);
}

}  // namespace hotshard
