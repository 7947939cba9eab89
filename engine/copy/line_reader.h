// Splits a file into lines and cells, through a window that moves over it. A line is one row's
// text: it may hold quoted line breaks, and in JSON it is one object.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/memory.h"
#include "copy/file_access.h"
#include "program/copy_spec.h"

namespace hotshard {

inline constexpr uint32_t max_line_bytes = 16U << 20U;
inline constexpr uint32_t max_file_columns = 1600;

/// Its text lies in the window, which is padded: whole words may be read past its end.
struct Cell {
  [[nodiscard]] std::string_view text() const { return {data, size}; }

  char* data = nullptr;
  uint32_t size = 0;
  bool quoted = false;  ///< or, in the text format, it had an escape
  bool null = false;
  bool nested = false;  ///< an object or an array of a JSON file
};

class LineReader {
 public:
  /// `lines` must outlive the reader.
  LineReader(const FileLines& lines, uint32_t window_bytes, ReadFile read_file,
             MemoryTracker& memory);

  /// Reads a line into cells(). False when the window holds no whole line: then call refill.
  bool next();
  /// Passes over a line, several times quicker.
  bool skip();
  /// Moves the window on, which ends the life of all cells. False at the end of the file.
  bool refill();

  /// Without their quotes and escapes. In JSON, keys and values alternate.
  [[nodiscard]] std::span<const Cell> cells() const { return {cells_.data(), cell_count_}; }
  [[nodiscard]] bool is_blank() const;
  /// False for what a lenient load passes over: an empty line, or one that is left out.
  [[nodiscard]] bool is_row() const;
  /// Where the line last read, or last failed on, starts.
  [[nodiscard]] uint64_t line() const { return line_; }
  [[nodiscard]] uint64_t next_line() const { return next_line_; }
  [[nodiscard]] uint64_t next_offset() const { return file_offset_ - (end_ - at_); }

 private:
  enum class LineEnd : uint8_t { unknown, lf, crlf, cr };

  template <bool with_cells>
  bool split();
  bool end_line(char* end, uint32_t inner_breaks);
  [[nodiscard]] bool opens_quote(const char* quote) const;
  void add_cell(char* start, char* end, bool quoted) {
    *cell_room(cell_count_++, 1) = {start, static_cast<uint32_t>(end - start), quoted};
  }
  Cell* cell_room(uint32_t used, uint32_t wanted);
  void decode(Cell& cell) const;
  static void check_encoding(std::string_view text);
  bool split_object(bool with_cells);
  bool skip_to_object();
  void finish_file() const;

  const FileLines* lines_;
  const Dialect* dialect_;
  ReadFile read_file_;
  MemoryTracker* memory_;
  uint32_t window_bytes_;
  Block window_;
  char* at_ = nullptr;
  char* end_ = nullptr;
  uint64_t file_offset_;  ///< of end_
  uint64_t line_;
  uint64_t next_line_;
  LineEnd line_end_ = LineEnd::unknown;
  bool ended_ = false;  ///< by the text format's end marker
  bool in_array_ = false;
  std::vector<Cell> cells_;
  uint32_t cell_count_ = 0;
};

/// The error, with the place in the file in front of its message. A column and value are optional.
SqlError at_line(SqlError error, std::string_view table, uint64_t line,
                 std::string_view column = {}, std::string_view value = {});

/// The error, with the name of the part that it is about, unless that is empty.
SqlError in_part(SqlError error, std::string_view table, std::string_view part);

/// A refusal of quotes that may be plain characters. Its hint starts with `advice`.
SqlError quote_fault(std::string_view message, std::string_view advice);
bool is_quote_fault(const SqlError& error);

/// The start of a long text, for a message.
std::string excerpt(std::string_view text, size_t max_characters = 60);

}  // namespace hotshard
