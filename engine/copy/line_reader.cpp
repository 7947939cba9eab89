#include "copy/line_reader.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/bytes.h"
#include "copy/escapes.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

/// A line is searched this many bytes at a time, with a bit for each.
constexpr uint32_t block_bytes = 64;
/// Room for a block that starts at the last byte.
constexpr uint32_t padding_bytes = block_bytes;

constexpr std::string_view no_quoting_hint =
    " If quotes are plain characters in this file, add the option QUOTE ''.";

template <class Test>
[[gnu::always_inline]] inline uint64_t find_in_block(const char* block, Test test) {
  const auto part = [&](uint32_t at) {
    return static_cast<uint64_t>(__builtin_wasm_bitmask_i8x16(test(load<ByteVector>(block + at))))
           << at;
  };
  return part(0) | part(16) | part(32) | part(48);
}

[[noreturn]] void fail_on_line_end(char found, FileFormat format) {
  const bool csv = format == FileFormat::csv;
  const std::string_view name = found == '\r' ? "carriage return" : "newline";
  throw SqlError{.code = "22P04",
                 .message = concat(csv ? "unquoted " : "literal ", name, " found in data"),
                 .hint = "All lines must end alike. COPY without options takes mixed line ends."};
}

/// A stray quote would otherwise vanish from its value, or swallow the lines up to the next one.
void check_quotes(std::string_view text, const Dialect& dialect) {
  size_t at = 1;
  for (; at + 1 < text.size(); ++at) {
    if (text[at] == dialect.escape &&
        (text[at + 1] == dialect.quote || text[at + 1] == dialect.escape)) {
      ++at;
    } else if (text[at] == dialect.quote) {
      if (text.back() != dialect.quote && text.find_first_of("\r\n") == text.npos) return;
      throw quote_fault(concat("a quote inside a quoted value is not doubled: ", excerpt(text)),
                        "Look for a quote that is never closed. If a backslash escapes quotes, "
                        "add the option ESCAPE '\\'.");
    }
  }
}

}  // namespace

LineReader::LineReader(const FileLines& lines, uint32_t window_bytes, ReadFile read_file,
                       MemoryTracker& memory)
    : lines_(&lines),
      dialect_(&lines.dialect),
      read_file_(std::move(read_file)),
      memory_(&memory),
      window_bytes_(std::clamp<uint64_t>(lines.end_offset - lines.start_offset, 1, window_bytes)),
      file_offset_(lines.start_offset),
      line_(lines.start_line),
      next_line_(lines.start_line) {}

bool LineReader::refill() {
  if (ended_) return false;
  line_ = next_line_;
  if (file_offset_ == lines_->end_offset) {
    finish_file();
    return false;
  }
  const size_t kept = end_ - at_;
  if (kept >= max_line_bytes) {
    const bool may_be_stray = dialect_->lenient && dialect_->format == FileFormat::csv;
    throw SqlError{
        .code = "54000",
        .message = concat("the line is longer than the limit of ", max_line_bytes >> 20U, " MB"),
        .hint = concat("A quote that is never closed makes the rest of a file one line.",
                       may_be_stray ? no_quoting_hint : "")};
  }
  if (kept == window_bytes_) window_bytes_ = std::min(window_bytes_ * 4, max_line_bytes);
  Block previous;
  if (window_.size() < window_bytes_ + padding_bytes) {
    previous = std::exchange(window_, Block(*memory_, window_bytes_ + padding_bytes));
  }
  if (kept > 0) std::memmove(window_.data(), at_, kept);
  at_ = reinterpret_cast<char*>(window_.data());

  const size_t wanted = std::min<uint64_t>(window_bytes_ - kept, lines_->end_offset - file_offset_);
  if (read_file_(lines_->file, file_offset_, {window_.data() + kept, wanted}) != wanted) {
    fail("58030", "the file became shorter while it was read");
  }
  file_offset_ += wanted;
  end_ = at_ + kept + wanted;
  // No delimiter or quote is 0xFF.
  std::memset(end_, 0xFF, padding_bytes);
  return true;
}

void LineReader::finish_file() const {
  if (dialect_->format == FileFormat::json) {
    if (at_ < end_ || in_array_) fail("22P04", "the JSON ends too early");
  } else if (at_ < end_) {
    constexpr std::string_view message = "unterminated CSV quoted field";
    if (!dialect_->lenient) fail("22P04", message);
    const std::string_view rest(at_, end_);
    const std::string_view first_line = rest.substr(0, rest.find_first_of("\r\n"));
    check_encoding(first_line);
    throw quote_fault(concat(message, ": ", excerpt(first_line)), "A quote is never closed.");
  }
}

void LineReader::check_encoding(std::string_view text) {
  try {
    check_utf8(text);
  } catch (SqlError& error) {
    error.hint =
        "If the file is in another encoding, name it with the option ENCODING, such as "
        "'windows-1252' or 'utf-16'.";
    throw;
  }
}

bool LineReader::next() {
  return dialect_->format == FileFormat::json ? split_object(true) : split<true>();
}

bool LineReader::skip() {
  return dialect_->format == FileFormat::json ? split_object(false) : split<false>();
}

bool LineReader::is_blank() const {
  return dialect_->format != FileFormat::json &&
         std::all_of(cells().begin(), cells().end(), [&](const Cell& cell) {
           return cell.size == 0 && (!cell.quoted || cell_count_ > 1);
         });
}

bool LineReader::is_row() const {
  const std::vector<uint64_t>& left_out = lines_->left_out;
  return (dialect_->keeps_empty_lines || !is_blank()) &&
         !std::binary_search(left_out.begin(), left_out.end(), line_);
}

Cell* LineReader::cell_room(uint32_t used, uint32_t wanted) {
  const uint32_t cells_per_column = dialect_->format == FileFormat::json ? 2 : 1;
  if (used >= max_file_columns * cells_per_column) {
    fail("54011", concat("the line has more than the limit of ", max_file_columns, " columns"));
  }
  if (cells_.size() < used + wanted) cells_.resize(used + wanted);
  return cells_.data() + used;
}

/// To a lenient reader, only a quote that starts a cell is special.
bool LineReader::opens_quote(const char* quote) const {
  if (!dialect_->lenient) return true;
  while (quote > at_ && quote[-1] == ' ' && dialect_->delimiter != ' ') --quote;
  return quote == at_ || quote[-1] == dialect_->delimiter;
}

/// Looks only at the bytes that matter: delimiters in a tight loop, and the rarer ones one by one.
template <bool with_cells>
bool LineReader::split() {
  if (at_ == end_ || ended_) return false;
  const bool csv = dialect_->format == FileFormat::csv;
  const signed char delimiter = dialect_->delimiter;
  const signed char quote = csv ? dialect_->quote : '\\';
  const signed char escape = csv ? dialect_->escape : '\\';
  char* const start = at_;
  char* cell = start;
  Cell* next_cell = cells_.data();
  const char* escaped = nullptr;
  bool in_quotes = false;
  bool quoted = false;
  uint32_t inner_breaks = 0;
  ByteVector beyond_ascii{};
  line_ = next_line_;

  char* end = nullptr;
  for (char* block = start; end == nullptr && block < end_; block += block_bytes) {
    uint64_t others = find_in_block(block, [&](ByteVector bytes) {
      if constexpr (with_cells) beyond_ascii |= bytes <= 0;
      return (bytes == '\n') | (bytes == '\r') | (bytes == quote) | (bytes == escape);
    });
    uint64_t delimiters = 0;
    if constexpr (with_cells) {
      delimiters = find_in_block(block, [&](ByteVector bytes) { return bytes == delimiter; });
      next_cell = cell_room(next_cell - cells_.data(), block_bytes);
    }
    for (; end == nullptr; others &= others - 1) {
      const uint64_t before_other = ~others & (others - 1);
      for (uint64_t found = in_quotes ? 0 : delimiters & before_other; found != 0;
           found &= found - 1) {
        char* at = block + std::countr_zero(found);
        if (at == escaped) continue;
        *next_cell++ = {cell, static_cast<uint32_t>(at - cell), quoted};
        cell = at + 1;
        quoted = false;
      }
      delimiters &= ~before_other;
      if (others == 0) break;
      char* at = block + std::countr_zero(others);
      if (*at == '\n' || *at == '\r') {
        if (!in_quotes && at != escaped) end = at;
        inner_breaks += end == nullptr && (*at == '\n' || at[1] != '\n');
      } else if (at == escaped) {
        continue;
      } else if (!csv || (in_quotes && *at == escape && (at[1] == quote || at[1] == escape))) {
        escaped = at + 1;
        quoted = true;
      } else if (*at == quote && (in_quotes || opens_quote(at))) {
        in_quotes = !in_quotes;
        quoted = true;
      }
    }
  }
  if (end == nullptr && !in_quotes && file_offset_ == lines_->end_offset) end = end_;
  if (end == nullptr || !end_line(end, inner_breaks)) return false;
  ended_ = !csv && std::string_view(start, end) == "\\.";
  if (ended_) return false;

  if constexpr (with_cells) {
    cell_count_ = next_cell - cells_.data();
    add_cell(cell, end, quoted);
    if (__builtin_wasm_bitmask_i8x16(beyond_ascii) != 0) check_encoding({start, end});
    const size_t null_size = dialect_->null_text.size();
    const bool lenient = dialect_->lenient;
    for (Cell& each : std::span(cells_.data(), cell_count_)) {
      if (each.quoted || each.size == null_size || lenient) decode(each);
    }
  }
  return true;
}

bool LineReader::end_line(char* end, uint32_t inner_breaks) {
  if (end == end_) {
    at_ = end_;
    next_line_ += inner_breaks + 1;
    return true;
  }
  if (*end == '\r' && end + 1 == end_ && file_offset_ < lines_->end_offset) return false;
  const LineEnd found = *end == '\n' ? LineEnd::lf : end[1] == '\n' ? LineEnd::crlf : LineEnd::cr;
  if (found != line_end_ && line_end_ != LineEnd::unknown && !dialect_->lenient) {
    fail_on_line_end(*end, dialect_->format);
  }
  line_end_ = found;
  at_ = end + (found == LineEnd::crlf ? 2 : 1);
  next_line_ += inner_breaks + 1;
  return true;
}

void LineReader::decode(Cell& cell) const {
  const Dialect& dialect = *dialect_;
  if (dialect.format == FileFormat::text) {
    cell.null = cell.text() == dialect.null_text;
    if (cell.null || !cell.quoted) return;
    cell.size = undo_backslashes({cell.data, cell.size});
    check_encoding(cell.text());
    return;
  }
  if (dialect.lenient) {
    const std::string_view text = trimmed(cell.text());
    cell.data += text.data() - cell.data;
    cell.size = text.size();
    // Text that goes on after its closing quote was not meant as quoted.
    if (cell.quoted) check_quotes(text, dialect);
    cell.quoted = cell.quoted && text.back() == dialect.quote;
  }
  if (cell.quoted) {
    cell.size = undo_quotes({cell.data, cell.size}, dialect.quote, dialect.escape);
  } else {
    cell.null = cell.text() == dialect.null_text;
  }
}

SqlError quote_fault(std::string_view message, std::string_view advice) {
  return {
      .code = "22P04", .message = std::string(message), .hint = concat(advice, no_quoting_hint)};
}

bool is_quote_fault(const SqlError& error) { return error.hint.ends_with(no_quoting_hint); }

std::string excerpt(std::string_view text, size_t max_characters) {
  const size_t size = skip_characters(text, max_characters);
  return concat(text.substr(0, size), size < text.size() ? "..." : "");
}

SqlError at_line(SqlError error, std::string_view table, uint64_t line, std::string_view column,
                 std::string_view value) {
  constexpr size_t max_message_characters = 240;
  std::string message = concat("COPY ", table, ", line ", line);
  if (!column.empty()) message += concat(", column ", column);
  message += concat(": ", excerpt(error.message, max_message_characters));
  if (!value.empty() && !error.message.contains(concat('"', value, '"'))) {
    message += concat(": \"", excerpt(value), '"');
  }
  error.message = std::move(message);
  error.position = -1;
  return error;
}

SqlError in_part(SqlError error, std::string_view table, std::string_view part) {
  if (part.empty()) return error;
  const std::string start = concat("COPY ", table);
  const std::string rest = error.message.starts_with(concat(start, ", line "))
                               ? error.message.substr(start.size())
                               : concat(": ", error.message);
  error.message = concat(start, ", file \"", part, '"', rest);
  return error;
}

}  // namespace hotshard
