// Turns results into the client's `fields` and `rows` replies, in bounded memory.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "leader/client/client_message.h"
#include "node/row_sink.h"
#include "types/type.h"

namespace hotshard {

struct ResultField {
  std::string name;
  Type type{.id = TypeId::text};
};

class ResultWriter final : public RowSink {
 public:
  /// Each `rows` reply takes a credit, or a cancel's answer would queue behind all of them. A
  /// stream starts with one, and has no limit on its size.
  ResultWriter(Replies& replies, const Request& request)
      : replies_(replies),
        stream_(request.stream),
        wants_text_(request.text_values),
        credits_(stream_ ? 1 : 4) {}

  /// Begins one statement's result.
  void start(std::span<const ResultField> fields, uint64_t max_bytes);
  /// Begins rows that are no result: the client makes a Parquet file of their text.
  void start_file(std::span<const ResultField> fields, std::string_view name);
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

 private:
  void end_row();
  void check_size() const;

  Replies& replies_;
  const bool stream_;
  const bool wants_text_;
  bool as_text_ = false;
  uint32_t credits_;
  size_t columns_ = 0;
  uint64_t max_bytes_ = 0;
  uint64_t sent_bytes_ = 0;
  uint64_t row_count_ = 0;
  std::string rows_;  ///< each followed by a comma
};

}  // namespace hotshard
