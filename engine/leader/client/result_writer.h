// Turns results into the client's `fields` and `rows` replies, in bounded memory. For a socket, the
// rows are DataRow or CopyData messages of PostgreSQL's protocol, which the server only passes on.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "leader/client/client_message.h"
#include "leader/client/result_fields.h"
#include "node/row_sink.h"

namespace hotshard {

class ResultWriter final : public RowSink {
 public:
  /// Each `rows` reply takes a credit, or a cancel's answer would queue behind all of them. A
  /// stream starts with one, and has no limit on its size.
  ResultWriter(Replies& replies, const Request& request)
      : replies_(replies),
        request_(request),
        stream_(request.stream || request.is_socket),
        wants_text_(request.text_values),
        credits_(request.stream ? 1 : 4) {}

  /// Begins one statement's result.
  void start(std::span<const ResultField> fields, uint64_t max_bytes);
  /// Begins rows that are no result: the client makes a Parquet file of their text.
  void start_file(std::span<const ResultField> fields, std::string_view name);
  /// Begins a socket's COPY TO STDOUT. Its rows come by `take` if they are to be binary, and
  /// otherwise by `add_line`.
  void start_copy(std::span<const ResultField> fields, uint64_t max_bytes, bool is_binary);
  void add_line(std::string_view line);
  /// A socket's slow reader must not hold up a commit that would free the write lock. The result
  /// is then limited in size, like one that is not streamed.
  void set_waits_for_reader(bool waits) { waits_for_reader_ = waits; }
  void take(const RowLayout& layout, RowSpan& span) override;
  /// Adds a row of text, whether there is room or not.
  void add(std::initializer_list<std::string_view> cells);
  /// Sends a full buffer if it may, and says whether more should be added.
  bool make_room();

  /// Sends what it holds if it may. Returns whether nothing is left.
  bool flush();
  /// Drops the rows that it holds. False if some were streamed, and so cannot be taken back.
  bool start_over();
  void grant_credit() { ++credits_; }
  [[nodiscard]] bool is_stream() const { return stream_; }
  /// Forgets the last statement's result.
  void end() {
    sent_bytes_ = row_count_ = 0;
    is_file_ = false;
  }
  [[nodiscard]] uint64_t row_count() const { return row_count_; }

 private:
  [[nodiscard]] bool writes_frames() const { return request_.is_socket && !is_file_; }
  void end_row();
  void check_size() const;

  Replies& replies_;
  const Request& request_;
  const bool stream_;
  const bool wants_text_;
  bool as_text_ = false;
  bool is_file_ = false;
  bool waits_for_reader_ = true;
  std::vector<bool> is_plain_;  ///< by column: in the default styles, for the server to read back
  int64_t credits_;
  size_t columns_ = 0;
  uint64_t max_bytes_ = 0;
  uint64_t sent_bytes_ = 0;
  uint64_t row_count_ = 0;
  std::string rows_;  ///< in JSON, each followed by a comma
};

}  // namespace hotshard
