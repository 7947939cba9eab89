#include "leader/copy/copy_sink.h"

#include <array>
#include <utility>

#include "runtime/rows/row_page.h"
#include "types/time/time_scope.h"

namespace hotshard {
namespace {

constexpr size_t write_bytes = 256 * 1024;
constexpr uint32_t step_rows = 256;

std::vector<std::string> names_of(std::span<const ResultField> fields) {
  std::vector<std::string> names;
  for (const ResultField& field : fields) names.push_back(field.name);
  return names;
}

}  // namespace

CopySink::CopySink(RunningStatement& statement, const ToFile& command,
                   std::span<const ResultField> fields)
    : statement_(statement), path_(command.path) {
  if (writes_parquet(path_.value_or(""), command.options)) {
    if (!path_) unsupported("COPY TO STDOUT in the format parquet");
    statement.result.start_file(fields, *path_);
    return;
  }
  if (!command.is_binary) writer_.emplace(path_.value_or(""), command.options, names_of(fields));
  if (is_for_socket()) {
    statement.result.start_copy(fields, statement.settings.max_result_size_bytes,
                                command.is_binary);
  } else if (!path_) {
    statement.start_result(std::array{ResultField{"line"}});
  }
  if (writer_) writer_->start(text_);
  if (is_for_socket()) flush();
}

void CopySink::take(const RowLayout& layout, RowSpan& span) {
  if (!writer_) return pass_on(layout, span);
  if (!statement_.result.make_room()) return;
  const RowSpan rows = take_rows(span, step_rows, layout.stride);
  if (is_for_socket()) {
    // Clients count on one message for each row.
    for (RowSpan rest = rows; rest.count > 0; flush())
      writer_->add(layout, take_rows(rest, 1, layout.stride), text_);
  } else {
    writer_->add(layout, rows, text_);
  }
  statement_.affected_rows += rows.count;
  if (!path_ || text_.size() >= write_bytes) flush();
}

Poll CopySink::finish() {
  if (!writer_) return path_ ? await_file() : Poll::done;
  writer_->finish(text_);
  flush();
  return Poll::done;
}

void CopySink::pass_on(const RowLayout& layout, RowSpan& span) {
  // Only a failure is answered before the end.
  if (statement_.answer && statement_.answer->error) throw SqlError(*statement_.answer->error);
  // The client reads the text back into numbers, so the session's styles must not reach it.
  const TimeScope plain_styles(TimeSettings{});
  const uint32_t offered = span.count;
  statement_.result.take(layout, span);
  statement_.affected_rows += offered - span.count;
}

Poll CopySink::await_file() {
  if (statement_.answer && statement_.answer->error) throw SqlError(*statement_.answer->error);
  if (!statement_.result.flush()) return Poll::blocked;
  if (!std::exchange(has_ended_, true)) statement_.replies.send("packed", {});
  return statement_.answer ? Poll::done : Poll::blocked;
}

void CopySink::flush() {
  if (path_) {
    statement_.cluster.host.write_file(*path_, written_bytes_, std::as_bytes(std::span(text_)));
    written_bytes_ += text_.size();
    return text_.clear();
  }
  if (is_for_socket()) {
    statement_.result.add_line(text_);
    return text_.clear();
  }
  size_t start = 0;
  for (size_t end = 0; (end = text_.find('\n', start)) != std::string::npos; start = end + 1) {
    statement_.result.add({std::string_view(text_).substr(start, end - start)});
  }
  text_.erase(0, start);
}

}  // namespace hotshard
