// COPY TO: writes a result to a file, or for STDOUT gives it as one row of text per line. The
// rows of a Parquet file go to the client, which has the encoder.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "copy/copy_writer.h"
#include "leader/running_statement.h"

namespace hotshard {

class CopySink final : public RowSink {
 public:
  CopySink(RunningStatement& statement, const ToFile& command, std::span<const ResultField> fields);

  void take(const RowLayout& layout, RowSpan& span) override;
  /// After the last row, until it is done.
  Poll finish();

 private:
  [[nodiscard]] bool is_for_socket() const { return !path_ && statement_.request.is_socket; }
  void flush();
  void pass_on(const RowLayout& layout, RowSpan& span);
  Poll await_file();

  RunningStatement& statement_;
  std::optional<std::string> path_;
  std::optional<CopyWriter> writer_;  ///< none where the client encodes the rows
  bool has_ended_ = false;
  std::string text_;
  uint64_t written_bytes_ = 0;
};

}  // namespace hotshard
