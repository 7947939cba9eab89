// A file that COPY reads, and what its first bytes say it is.
#pragma once

#include <cstdint>
#include <string>

#include "copy/file_access.h"

namespace hotshard {

struct InputFile {
  /// Reads its head.
  InputFile(FileAccess files, std::string path, std::string written, std::string table);

  FileAccess access;
  std::string name;
  std::string written_name;  ///< in the statement, where `name` is of its unpacked text
  std::string table_name;    ///< for errors
  uint64_t size;
  std::string head;  ///< its first few thousand bytes
};

/// True for Parquet and Arrow.
bool has_columns(const InputFile& file);

/// True for gzip and UTF-16 with a byte-order mark. Fails on a spreadsheet and,
/// unless the statement gives a format, on other files that are plainly not a table.
bool is_packed(const InputFile& file, bool is_stated);

}  // namespace hotshard
