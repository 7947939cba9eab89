// COPY TO: writes a result to a file, or for STDOUT gives it as one row of text per line.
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
  void finish();

 private:
  void flush();

  RunningStatement& statement_;
  std::optional<std::string> path_;
  CopyWriter writer_;
  std::string text_;
  uint64_t written_bytes_ = 0;
};

}  // namespace hotshard
