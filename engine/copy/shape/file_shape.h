// Finds from its first lines how a file is laid out: its format, delimiter, title and header.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "copy/input_file.h"
#include "copy/options.h"
#include "program/copy_spec.h"

namespace hotshard {

struct FileShape {
  FileLines lines;                                ///< of its rows
  uint32_t width = 0;                             ///< 0 for JSON, and when there are no lines
  std::vector<std::string> header{};              ///< empty when it has none
  std::vector<std::vector<std::string>> units{};  ///< the lines below the header that are no rows
  std::vector<std::string> types{};               ///< only a Parquet or Arrow file has them
  uint64_t skipped_lines = 0;                     ///< above the header
  bool byte_order_mark = false;
  bool has_values = false;  ///< its first lines have a number or a date
  double mean_line_bytes = 0;
  std::vector<std::string> notices{};
  /// Why it cannot be read as people save files, with the option that would help.
  std::optional<SqlError> doubt{};
};

/// `columns` are those of the table that it goes into, if that exists.
FileShape find_shape(const InputFile& file, const CopyOptions& options,
                     std::span<const std::string> columns);

}  // namespace hotshard
