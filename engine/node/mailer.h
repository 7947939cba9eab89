// Sends messages through the Host. A send can fail; that may fail a query, but never hang one.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/host.h"
#include "base/wire.h"
#include "node/messages.h"

namespace hotshard {

class Mailer {
 public:
  explicit Mailer(Host& host) : host_(host) {}

  /// Throws when the send fails.
  void send(Address to, const MessageHeader& header, std::span<const std::byte> body);

  /// For what somebody waits for. One that fails is sent again later, in order with the others.
  void send_surely(Address to, std::vector<std::byte> message);
  template <class... Values>
  void post(Address to, const MessageHeader& header, const Values&... values) {
    WireWriter writer;
    writer.write(header, values...);
    send_surely(to, std::move(writer.bytes));
  }

  /// Returns whether anything is still unsent.
  bool retry();
  void forget(Address to);

 private:
  struct Unsent {
    Address to;
    std::vector<std::byte> message;
  };

  Host& host_;
  std::vector<Unsent> unsent_;
};

}  // namespace hotshard
