// Reads a whole file once before it is loaded, to learn each column's type and spelling. So a
// column that changes on the last line is still widened, and an ambiguity is settled by any line.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "copy/column_guess.h"
#include "copy/file_shape.h"
#include "copy/line_reader.h"

namespace hotshard {

struct ExaminedColumn {
  std::string source;  ///< its text in the header, or its key
  ColumnGuess guess;
  Spelling spelling{};
  /// Where the first row made it text: that value, and what the rest would have been.
  Example first_text{};
  ColumnGuess rest{};
  bool has_empty_text = false;
  bool force_null = false;  ///< its quoted empty values are NULL
};

class FileExaminer {
 public:
  /// The type that a column has in its table or by an option, or else `unknown`.
  using DeclaredType = std::function<Type(uint32_t index, std::string_view source)>;
  using Row = std::vector<std::optional<std::string>>;

  /// The file, shape and options must outlive it.
  FileExaminer(const InputFile& file, const FileShape& shape, const CopyOptions& options,
               DeclaredType declared);

  /// True after the last line or, for a preview, after enough of them.
  bool step();
  /// Sets each column's spelling, or fails naming the option that would. Returns notices.
  std::vector<std::string> settle_spellings();

  [[nodiscard]] const std::vector<ExaminedColumn>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<Row>& first_rows() const { return first_rows_; }
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] uint64_t rows() const { return rows_; }
  /// From 0 to 1, once there is a row.
  [[nodiscard]] double share_read() const;

 private:
  void add_column(std::string_view source);
  void examine_line();
  void examine_cell(ExaminedColumn& column, const Cell& cell);
  size_t column_of_key(std::string_view key, size_t expected);
  [[nodiscard]] bool choose_reading(const ExaminedColumn& column, std::optional<bool> stated) const;
  void add_file_notices(std::vector<std::string>& notices) const;
  void add_notices(const ExaminedColumn& column, std::vector<std::string>& notices) const;
  [[nodiscard]] std::string label(const ExaminedColumn& column) const;

  const InputFile* file_;
  const FileShape* shape_;
  const CopyOptions* options_;
  DeclaredType declared_;
  MemoryTracker memory_{"COPY"};
  LineReader reader_;
  std::vector<ExaminedColumn> columns_;
  std::vector<Row> first_rows_;
  uint64_t rows_ = 0;
  uint64_t first_blank_line_ = 0;
  uint64_t latest_row_line_ = 0;
  std::string listing_key_;       ///< of the first JSON object, where it holds a list of objects
  uint64_t last_total_line_ = 0;  ///< the latest line, if it starts with "Total"
  bool quotes_everything_ = true;
  bool complete_ = false;
};

}  // namespace hotshard
