#include "copy/shape/file_shape.h"

#include <algorithm>

#include "copy/columns/column_shape.h"
#include "copy/escapes.h"
#include "copy/line_reader.h"
#include "copy/shape/header.h"
#include "copy/shape/sample.h"
#include "copy/shape/titles.h"

namespace hotshard {
namespace {

void start_after(FileShape& shape, const Line& line) {
  shape.lines.start_offset = line.next_offset;
  shape.lines.start_line = line.next_number;
}

void measure_lines(FileShape& shape, Lines lines) {
  if (!lines.empty())
    shape.mean_line_bytes = 1.0 * (lines.back().next_offset - lines[0].offset) / lines.size();
}

/// For a stated format.
FileShape stated_shape(const InputFile& file, const FileLines& whole, bool header) {
  FileShape shape{whole};
  const Sample sample = read_sample(file, whole, 16);
  measure_lines(shape, sample.lines);
  if (!sample.lines.empty()) shape.width = sample.lines[0].cells.size();
  if (!header) return shape;
  if (sample.lines.empty() && sample.error) throw SqlError(*sample.error);
  if (sample.lines.empty()) return shape;
  shape.header = sample.lines[0].cells;
  start_after(shape, sample.lines[0]);
  return shape;
}

/// They would do nothing for JSON, or for a file that has its own types. A header and the usual
/// quotes are true of both.
void refuse_layout_options(const CopyOptions& options, bool typed) {
  const std::pair<bool, std::string_view> stated[] = {
      {options.skip > 0U, "SKIP"},
      {options.unit_lines > 0U, "UNIT_LINES"},
      {options.null_text.has_value(), "NULL"},
      {options.delimiter.has_value(), "DELIMITER"},
      {options.header == false, "HEADER false"},
      {options.quote.value_or('"') != '"', "QUOTE"},
      {options.escape.value_or('"') != '"' && options.escape != '\\', "ESCAPE"},
      {options.fill_missing_fields, "FILL_MISSING_FIELDS"},
      {options.keep_totals.has_value(), "KEEP_TOTALS"},
      {typed && options.encoding != "utf-8", "ENCODING"},
      {typed && options.first_year, "FIRST_YEAR"},
      {typed && options.decimal_comma, "DECIMAL"},
      {typed && options.date_order != DateOrder::unknown, "DATE_ORDER"}};
  for (const auto& [is_stated, name] : stated) {
    if (is_stated)
      unsupported(concat("the option ", name, " for ", typed ? "Parquet or Arrow" : "JSON"));
  }
}

bool starts_as_json(std::string_view head) {
  const auto take = [&] {
    head.remove_prefix(std::min(head.size(), head.find_first_not_of(" \t\r\n")));
    const char first = head.empty() ? ' ' : head[0];
    head.remove_prefix(!head.empty());
    return first;
  };
  const char first = take();
  const std::string_view seconds = first == '{' ? "\"}" : first == '[' ? "{[]\"-0123456789" : "";
  return seconds.contains(take());
}

/// "1 100 300" is one number or three, where every line has as many blanks.
bool may_be_split_by_blanks(Lines lines) {
  const auto blanks = [](const Line& line) { return std::ranges::count(line.cells[0], ' '); };
  const auto is_grouped = [&](const Line& line) {
    const std::string& text = line.cells[0];
    return blanks(line) == blanks(lines[0]) && line.kind(0) == ValueKind::number &&
           text.find_first_not_of("0123456789-., ") == text.npos;
  };
  return lines.size() > 1 && blanks(lines[0]) > 0 &&
         std::ranges::all_of(lines.subspan(1), is_grouped);
}

/// Finds the title, the header and the lines of units in a sample of a delimited file.
class ShapeFinder {
 public:
  ShapeFinder(const InputFile& file, const CopyOptions& options,
              std::span<const std::string> columns, FileLines from, Lines lines)
      : file_(file), options_(options), columns_(columns), shape_{std::move(from)}, lines_(lines) {}

  FileShape find() && {
    measure_lines(shape_, lines_);
    if (!options_.skip && options_.header != false) skip_titles();
    shape_.skipped_lines = lines_[0].number - 1;
    shape_.lines.start_offset = lines_[0].offset;
    shape_.lines.start_line = lines_[0].number;
    shape_.width = lines_[0].cells.size();
    shape_.has_values = std::ranges::any_of(
        lines_, [](const Line& line) { return std::ranges::any_of(line.kinds, is_value); });
    if (shape_.width == 1 && !options_.delimiter && columns_.size() != 1 &&
        may_be_split_by_blanks(lines_)) {
      doubt(lines_[1], "one number or several",
            "Set the option DELIMITER to ' ' if blanks separate the columns, and to '' if they "
            "group thousands.");
    }
    if (options_.header ? *options_.header : has_header()) {
      take_header();
      skip_units();
    } else if (options_.unit_lines > 0U && !shape_.doubt) {
      shape_.doubt = SqlError{.code = "22023",
                              .message = "COPY UNIT_LINES requires a header",
                              .hint = "Add the option HEADER true, or leave out lines with SKIP."};
    } else if (options_.fill_missing_fields) {
      for (const Line& line : lines_)
        shape_.width = std::max<size_t>(shape_.width, line.cells.size());
    }
    return std::move(shape_);
  }

 private:
  void doubt(const Line& line, std::string_view question, std::string_view hint) {
    if (shape_.doubt) return;
    shape_.doubt = at_line({.code = "22P04",
                            .message = concat("cannot tell whether this line is ", question),
                            .hint = std::string(hint)},
                           file_.table_name, line.number, {}, text_of(line));
  }

  [[nodiscard]] std::string text_of(const Line& line) const {
    return line.text(shape_.lines.dialect.delimiter);
  }

  void skip_titles() {
    const Leading titles = find_titles(lines_, columns_);
    if (titles.count == 0) return;
    if (!titles.sure) {
      doubt(lines_[0], "a title, a header or a row",
            concat("If the table starts on line ", lines_[titles.count].number,
                   ", add the option SKIP ", lines_[titles.count].number - 1,
                   ", and if it starts here, SKIP 0. DELIMITER '' reads each line as one value."));
    }
    shape_.notices.push_back(concat(
        "skipped ", titles.count, titles.count == 1 ? " line" : " lines", " of title, from \"",
        excerpt(lines_[0].cells[0]), "\"; the option SKIP sets how many"));
    lines_ = lines_.subspan(titles.count);
  }

  bool has_header() {
    const Verdict verdict = judge_first_line(lines_, columns_);
    if (verdict == Verdict::unclear) {
      doubt(lines_[0], "a header or a row",
            "Set the option HEADER to true if it names the columns, and to false if it is a row.");
    } else if (verdict == Verdict::data && columns_.empty()) {
      shape_.notices.emplace_back(
          "the first line looks like a row, so the columns are numbered; HEADER true makes it "
          "their names");
    }
    return verdict == Verdict::header;
  }

  void take_header() {
    shape_.header = lines_[0].cells;
    start_after(shape_, lines_[0]);
    const uint32_t usual = usual_width(lines_).cells;
    while (shape_.width > usual && shape_.header.back().empty())
      shape_.header.resize(--shape_.width);
  }

  void skip_units() {
    const Lines below = lines_.subspan(1);
    const Leading units = options_.unit_lines
                              ? Leading{std::min<size_t>(*options_.unit_lines, below.size())}
                              : find_units(lines_);
    if (units.count == 0) return;
    const Line& last = below[units.count - 1];
    start_after(shape_, last);
    for (const Line& line : below.first(units.count)) shape_.units.push_back(line.cells);
    if (!units.sure) {
      doubt(last, "a row, or units or names below the header",
            concat("Set the option UNIT_LINES (unitLines in importFile) to ", units.count,
                   " to leave it out, or to ", units.count - 1, " to load it. SKIP ",
                   last.number - 1, " makes it the header."));
    } else if (!options_.unit_lines) {
      shape_.notices.push_back(concat("skipped the units below the header, \"",
                                      excerpt(text_of(last)), "\"; UNIT_LINES 0 makes them a row"));
    }
  }

  const InputFile& file_;
  const CopyOptions& options_;
  std::span<const std::string> columns_;
  FileShape shape_;
  Lines lines_;  ///< from the header on, once the titles are skipped
};

FileShape delimited_shape(const InputFile& file, const Sample& sample, FileLines from,
                          const CopyOptions& options, std::span<const std::string> columns) {
  from.dialect = sample.dialect;
  if (!sample.lines.empty()) {
    FileShape shape = ShapeFinder(file, options, columns, from, sample.lines).find();
    // What cut the sample short may be the cause of the doubt.
    if (shape.doubt && sample.error) shape.doubt = sample.error;
    return shape;
  }
  from.start_offset = file.size;
  return {.lines = from, .doubt = sample.error};
}

}  // namespace

FileShape find_shape(const InputFile& file, const CopyOptions& options,
                     std::span<const std::string> columns) {
  FileLines from{file.name, options.dialect(), 0, 1, file.size};
  if (has_columns(file)) {
    if (options.format) {
      throw SqlError{.code = "22P04",
                     .message = "the file is Parquet or Arrow, and not CSV or text",
                     .hint = "Leave out the options, or use FORMAT auto."};
    }
    refuse_layout_options(options, true);
    return column_shape(file);
  }
  if (options.format) return stated_shape(file, from, options.header.value_or(false));

  const std::string_view head = file.head;
  const std::string_view text = without_byte_order_mark(head);
  from.start_offset = head.size() - text.size();
  std::string_view json = text;
  uint64_t comments = 0;
  for (; (json.starts_with('#') || json.starts_with("//")) && json.contains('\n'); ++comments) {
    json.remove_prefix(json.find('\n') + 1);
  }
  if (!options.delimiter && starts_as_json(json)) {
    refuse_layout_options(options, false);
    from.dialect.format = FileFormat::json;
    from.start_offset = head.size() - json.size();
    from.start_line += comments;
    FileShape shape{from};
    measure_lines(shape, read_sample(file, from, 16).lines);
    return shape;
  }
  CopyOptions settled = options;
  // Excel's way to name the delimiter.
  if (text.starts_with("sep=") && text.size() > 5 && (text[5] == '\r' || text[5] == '\n')) {
    settled.delimiter = options.delimiter.value_or(text[4]);
    from.start_offset += text.substr(5).starts_with("\r\n") ? 7 : 6;
    from.start_line = 2;
  }
  FileShape shape = delimited_shape(file, choose_delimiter(file, from, settled, columns.size()),
                                    from, options, columns);
  shape.byte_order_mark = text.size() < head.size();
  return shape;
}

}  // namespace hotshard
