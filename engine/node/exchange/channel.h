// One motion on one worker: its sending end, its receiving end, or both.
//
// A sender may have a fixed number of untaken pages at each receiver. That cannot deadlock: stages
// form a tree and run independently, so what a reader waits for never depends on an input that it
// is not reading; and a reader that stops early closes the channel, which frees its senders.
//
// It needs links that keep their order and lose nothing. Pages are numbered, so a link that fails
// at this fails the query, and never changes its answer.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "base/memory.h"
#include "node/mailer.h"
#include "node/messages.h"
#include "runtime/operator.h"
#include "runtime/rows/row_page.h"

namespace hotshard {

class Channel {
 public:
  /// The spec must outlive it. Its addresses are all places.
  Channel(Mailer& mailer, Address self, const QuerySpec& spec, const Program& program,
          uint32_t stage, MemoryTracker& query_memory);

  /// Takes a message from the other end. Fails with 53200 when rows find no memory.
  void receive(Address from, const MessageHeader& header, std::span<const std::byte> body);
  /// Whether one end has done something for the other end on this worker, since the last call.
  bool take_stirred() { return std::exchange(stirred_, false); }

  // The sending end. Receivers are numbered from 0.
  [[nodiscard]] AddressRange receivers() const { return receivers_; }
  [[nodiscard]] bool is_demanded() const { return demanded_; }
  [[nodiscard]] bool is_abandoned() const { return open_receivers_ == 0; }
  [[nodiscard]] bool can_send(uint32_t receiver) const {
    return outlets_[receiver].closed || outlets_[receiver].credits > 0;
  }
  /// Empties the page, and may take its memory too. The last page needs no credit.
  void send_page(uint32_t receiver, RowPage& page, bool last);
  void send_image(uint32_t receiver, std::span<const std::byte> image, bool last);
  RowPage make_page(size_t size) { return {memory_, shape_, size}; }
  [[nodiscard]] const RowShape& shape() const { return shape_; }

  // The receiving end, as for an Operator.
  Poll next(RowSpan& out);
  void close();

  [[nodiscard]] uint64_t peak_bytes() const { return memory_.peak_bytes(); }

 private:
  struct Outlet {
    uint32_t credits = 0;
    uint32_t sent_pages = 0;
    bool closed = false;  ///< by its receiver
    bool ended = false;   ///< the last page has gone
  };
  struct Inlet {
    uint32_t arrived_pages = 0;
    uint32_t untaken_pages = 0;
  };
  struct Arrival {
    Address from;
    RowPage page;
  };

  /// Spends a credit, and gives the header of the next page.
  MessageHeader depart(Outlet& outlet, bool last) const;
  void arrive(Address from, const MessageHeader& header, RowPage page);
  void take_signal(Address from, MessageKind kind);
  void signal(Address sender, MessageKind kind);
  void signal_all(MessageKind kind);
  [[nodiscard]] bool is_sending(uint32_t sender) const { return (sending_ >> sender & 1U) != 0; }

  Mailer& mailer_;
  Address self_;
  RunId run_;
  const Loan& loan_;
  uint32_t stage_;
  uint32_t pages_in_flight_;
  AddressRange senders_;
  AddressRange receivers_;
  RowShape shape_;
  MemoryTracker memory_;
  bool stirred_ = false;

  std::vector<Outlet> outlets_;
  uint32_t open_receivers_;
  bool demanded_;

  std::vector<Inlet> inlets_;
  std::deque<Arrival> arrivals_;
  RowPage lent_;
  uint32_t sending_;  ///< a bit for each sender from which more rows are wanted
  bool must_demand_;
  bool closed_ = false;
};

}  // namespace hotshard
