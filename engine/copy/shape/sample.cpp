#include "copy/shape/sample.h"

#include <algorithm>
#include <map>

#include "copy/line_reader.h"
#include "copy/shape/header.h"
#include "copy/words.h"

namespace hotshard {
namespace {

constexpr uint32_t sample_bytes = 256 * 1024;
constexpr size_t sample_lines = 200;

/// How well a delimiter splits the sample. Each member only breaks a tie of those before it.
struct Fit {
  auto operator<=>(const Fit&) const = default;

  size_t lines = 0;
  bool as_table = false;
  bool has_values = false;  ///< it sets numbers or dates apart
};

Fit fit_of(Lines lines, size_t columns) {
  const Width width = usual_width(lines);
  if (width.lines == 0) return {};
  // Below the widest line, a header, shorter ones may have left out their last cells.
  const size_t first = lines[0].cells.size();
  const bool ragged = std::all_of(lines.begin(), lines.end(),
                                  [&](const Line& line) { return line.cells.size() <= first; });
  const size_t split = std::count_if(lines.begin(), lines.end(),
                                     [](const Line& line) { return line.cells.size() > 1; });
  const auto has_value = [](const Line& line) {
    return line.cells.size() > 1 && std::any_of(line.kinds.begin(), line.kinds.end(), is_value);
  };
  return {ragged ? split : width.lines, width.cells == columns,
          std::any_of(lines.begin(), lines.end(), has_value)};
}

/// A name above "1,5" and "2,25", or above "Stone, Al", heads one column whose values hold commas.
bool is_one_column(Lines lines, size_t columns) {
  const Line& first = lines[0];
  if (first.cells.size() > 1 && columns != 1) return false;
  const auto is_split_number = [](const Line& line) {
    return line.cells.size() == 1 || kind_of(line.text(',')) == ValueKind::number;
  };
  const auto is_spaced = [](const Line& line) { return line.cells.size() == 1 || line.spaced; };
  if (std::all_of(lines.begin(), lines.end(), is_spaced)) {
    if (columns > 0) return columns == 1;
    const bool titled = first.is_comment() || lines[1].number > first.next_number;
    const auto split = std::find_if(lines.begin(), lines.end(),
                                    [](const Line& line) { return line.cells.size() > 1; });
    return !titled && (is_column_name(first.cells[0]) ||
                       judge_first_line({split, lines.end()}, {}) == Verdict::unclear);
  }
  return std::all_of(lines.begin(), lines.end(), is_split_number);
}

}  // namespace

size_t Line::filled() const {
  return std::count_if(cells.begin(), cells.end(), [](const auto& cell) { return !cell.empty(); });
}

std::string Line::text(char delimiter) const {
  std::string joined = cells[0];
  for (const std::string& cell : std::span(cells).subspan(1)) joined += concat(delimiter, cell);
  return joined;
}

Sample read_sample(const InputFile& file, const FileLines& from, size_t most_lines, uint64_t skip) {
  Sample sample{from.dialect};
  MemoryTracker memory("COPY");
  LineReader reader(from, sample_bytes / 4, file.access.read, memory);
  const size_t least_lines = std::min<size_t>(most_lines, 3);
  try {
    while (sample.lines.size() < least_lines ||
           (sample.lines.size() < most_lines &&
            reader.next_offset() < sample.lines[0].offset + sample_bytes)) {
      const uint64_t offset = reader.next_offset();
      const bool skipped = reader.next_line() <= skip;
      if (!(skipped ? reader.skip() : reader.next())) {
        if (!reader.refill()) break;
      } else if (!skipped && !(from.dialect.lenient && reader.is_blank())) {
        Line line{{}, {}, offset, reader.line(), reader.next_offset(), reader.next_line()};
        for (const Cell& cell : reader.cells()) {
          line.cells.emplace_back(cell.text());
          if (from.dialect.lenient) line.kinds.push_back(kind_of(cell.text()));
        }
        const std::span<const Cell> cells = reader.cells();
        line.spaced = cells.size() > 1 && cells.back().size > 0 && cells.back().data[-1] == ' ';
        sample.lines.push_back(std::move(line));
      }
    }
  } catch (SqlError& error) {
    sample.error = at_line(std::move(error), file.table_name, reader.line());
  }
  return sample;
}

Width usual_width(Lines lines) {
  std::map<uint32_t, size_t> counts;
  for (const Line& line : lines) ++counts[line.cells.size()];
  Width usual;
  for (const auto [cells, count] : counts) {
    if (cells > 1 && count >= usual.lines) usual = {cells, count};
  }
  // A delimiter that only some lines have is part of their text, unless the first has it too.
  const auto first = std::find_if(lines.begin(), lines.end(),
                                  [](const Line& line) { return line.cells.size() > 1; });
  const size_t rest = lines.end() - first;
  const bool regular = first == lines.begin() || (usual.lines >= 2 && usual.lines * 2 > rest &&
                                                  lines.size() - rest <= max_title_lines);
  return regular ? usual : Width{};
}

Sample choose_delimiter(const InputFile& file, FileLines from, const CopyOptions& options,
                        size_t columns) {
  const auto sample_with = [&](char delimiter, char quote) {
    FileLines lines = from;
    lines.dialect.delimiter = delimiter;
    lines.dialect.quote = quote;
    return read_sample(file, lines, sample_lines, options.skip.value_or(0));
  };
  const char quote = from.dialect.quote;
  if (options.delimiter) return sample_with(*options.delimiter, quote);
  std::optional<Sample> best;
  Fit best_fit;
  // In a tie the earlier wins: a comma is the most likely to be part of a value.
  for (const char delimiter : {'\t', ';', '|', ','}) {
    Sample sample = sample_with(delimiter, quote);
    if (sample.error && sample.error->code != "22P04" && sample.lines.empty())
      throw SqlError(*sample.error);
    Fit fit = fit_of(sample.lines, columns);
    // A stray quote cuts the sample short, which says nothing against the delimiter.
    if (sample.error && is_quote_fault(*sample.error) && delimiter == '\t')
      fit = fit_of(sample_with(delimiter, no_quote).lines, columns);
    if (fit <= best_fit) continue;
    best_fit = fit;
    best = std::move(sample);
  }
  const bool one_column =
      !best || (best->dialect.delimiter == ',' && is_one_column(best->lines, columns));
  return one_column ? sample_with(no_delimiter, quote) : std::move(*best);
}

}  // namespace hotshard
