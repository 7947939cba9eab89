// Pulls the rows of a stage that ends in a motion, and packs them into pages for their receivers.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "node/exchange/channel.h"
#include "node/messages.h"
#include "runtime/query_operators.h"

namespace hotshard {

class Sender {
 public:
  /// Pages start small, and grow to `page_bytes` or to the size of one row.
  Sender(QueryOperators& operators, const Program& program, uint32_t stage, Channel& channel,
         const QuerySpec& spec, size_t page_bytes);

  void set_page_bytes(size_t bytes) { page_bytes_ = bytes; }

  /// One bounded step. It never gives Poll::rows.
  Poll step();
  /// Whether `flush` would send anything.
  [[nodiscard]] bool can_flush() const;
  /// Sends the pages that are only partly full, so that a trickle of rows is not held back.
  void flush();

 private:
  // Each takes rows off `pending_`, and returns false when it must wait for a credit.
  bool pack_all();
  bool pack_by_route();
  bool pack_copies(const std::byte* row);

  [[nodiscard]] bool has_room(const RowPage& page, size_t row_bytes) const;
  bool make_room(uint32_t index, const std::byte* row);
  [[nodiscard]] bool can_send(uint32_t index) const;
  void send(uint32_t index, bool last);
  void count_sent(uint32_t receiver, uint32_t rows);
  void finish();

  QueryOperators& operators_;
  const Stage& stage_;
  Operator& root_;
  Channel& channel_;
  HeavyKeys* keys_ = nullptr;
  size_t page_bytes_;
  uint32_t page_rows_;
  RowSpan pending_;
  /// For a redistribute, one per receiver. Otherwise one, which goes to all.
  std::vector<RowPage> pages_;
  std::vector<uint8_t> receiver_of_shard_;
  uint32_t own_receiver_;
  uint32_t next_dealt_ = 0;
};

}  // namespace hotshard
