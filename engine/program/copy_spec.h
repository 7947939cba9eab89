// What a node needs to read its part of a file. The leader has settled every option.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace hotshard {

/// `columns` is Parquet or Arrow. Its lines are rows, and its offsets count them.
enum class FileFormat : uint8_t { text, csv, json, columns };
enum class DateOrder : uint8_t { unknown, day_first, month_first, year_first };

struct Dialect {
  FileFormat format = FileFormat::text;
  char delimiter = '\t';
  char quote = '"';
  char escape = '"';
  std::string null_text = "\\N";
  /// As people save files, not as PostgreSQL reads them: empty rows are skipped, a quote inside a
  /// field is itself, and values may have other spellings.
  bool lenient = false;
  bool fills_short_lines = false;  ///< cells that a line leaves out at its end are NULL
  bool keeps_empty_lines = false;  ///< in a file of one column, each is a NULL
  bool whole_objects = false;      ///< in JSON, each object is one value, and its keys no columns

  void wire(auto& a) {
    a(format, delimiter, quote, escape, null_text, lenient, fills_short_lines, keeps_empty_lines,
      whole_objects);
  }
};

/// How a lenient reader takes one column's values.
struct Spelling {
  bool decimal_comma = false;
  DateOrder date_order = DateOrder::unknown;
  uint16_t first_year = 1970;  ///< of the hundred that two digits can stand for
};

/// One field of each line of the file.
struct FileColumn {
  static constexpr uint32_t skipped = UINT32_MAX;

  std::string name;          ///< the table's name for it
  uint32_t field = skipped;  ///< in the reader's rows, which have the table's columns
  bool not_null = false;
  bool force_null = false;
  bool force_not_null = false;
  Spelling spelling{};
  std::string json_key{};
  bool takes_json_array = false;  ///< an array may be written as JSON's

  void wire(auto& a) {
    a(name, field, not_null, force_null, force_not_null, spelling, json_key, takes_json_array);
  }
};

/// What a folder such as `year=2024` says of all the rows below it.
struct FolderValue {
  std::string name;
  uint32_t field = 0;
  std::string text;

  void wire(auto& a) { a(name, field, text); }
};

/// A file's lines from one on, and how to split them.
struct FileLines {
  std::string file;
  Dialect dialect;
  uint64_t start_offset = 0;
  uint64_t start_line = 1;
  uint64_t end_offset = 0;
  std::vector<uint64_t> left_out{};  ///< the numbers of lines that are no rows, ascending

  void wire(auto& a) { a(file, dialect, start_offset, start_line, end_offset, left_out); }
};

/// One file of a load.
struct CopyPart {
  FileLines lines;  ///< past any title and header
  std::vector<FileColumn> columns;
  std::vector<FolderValue> folder_values{};
  std::string name{};  ///< for errors; empty if the statement names this very file

  void wire(auto& a) { a(lines, columns, folder_values, name); }
};

/// A source operator. Its rows are routed by RowHeader::link.
struct CopySpec {
  std::vector<CopyPart> parts;
  std::string table_name;
  /// The first this many nodes each read an equal share of the parts' bytes, taken end to end. With
  /// 0, each reads them all.
  uint32_t readers = 1;
  uint32_t step_rows = 0;
  uint32_t window_bytes = 0;         ///< read from the file at a time
  std::vector<uint32_t> key_fields;  ///< with none, rows are dealt round-robin
  bool to_first_node = false;        ///< in place of dealing them

  void wire(auto& a) {
    a(parts, table_name, readers, step_rows, window_bytes, key_fields, to_first_node);
  }
};

}  // namespace hotshard
