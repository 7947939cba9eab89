// A file that COPY reads, and what its first bytes say it is.
#pragma once

#include <cstdint>
#include <string>

#include "copy/read_file.h"

namespace hotshard {

struct InputFile {
  std::string name;
  uint64_t size = 0;
  ReadFile read;
  OpenColumns open_columns;
  std::string table_name;    ///< for errors
  std::string written_name;  ///< in the statement, where `name` is of its unpacked text
};

/// Its first few thousand bytes.
std::string read_head(const InputFile& file);

/// True for Parquet and Arrow.
bool has_columns(const InputFile& file);

/// True for gzip and UTF-16 with a byte-order mark. Fails on a spreadsheet and,
/// unless the statement gives a format, on other files that are plainly not a table.
bool is_packed(const InputFile& file, bool is_stated);

}  // namespace hotshard
