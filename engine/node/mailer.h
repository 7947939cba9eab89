// Sends messages through the Host. A send can fail; that may fail a query, but never hang one.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "base/host.h"
#include "base/wire.h"
#include "node/links.h"
#include "node/messages.h"

namespace hotshard {

inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class Mailer {
 public:
  explicit Mailer(Host& host) : host_(host) {}

  /// Throws when the send fails.
  void send(Address to, MessageHeader header, std::span<const std::byte> body,
            std::span<const std::byte> more = {});

  // For what somebody waits for. One that fails is sent again later, in order with the others.
  void send_surely(Address to, std::span<const std::span<const std::byte>> parts);
  void post_parts(Address to, MessageHeader header, std::span<const std::string_view> body);
  void post_text(Address to, const MessageHeader& header, std::string_view body) {
    post_parts(to, header, {&body, 1});
  }
  template <class... Values>
  void post(Address to, const MessageHeader& header, const Values&... values) {
    WireWriter writer;
    writer.write(values...);
    post_text(to, header, text_of(writer.bytes));
  }

  /// Returns whether anything is still unsent.
  bool retry();
  void forget(Address to);

  /// From now on, that space's messages go through these.
  Links& open_links(SpaceId space);
  void close_links(SpaceId space) { links_.erase(space); }
  /// Null for a message that no fault can touch.
  Links* links_for(const MessageHeader& header);

  uint32_t patience = 0;  ///< for each header

 private:
  struct Unsent {
    Address to;
    std::vector<std::byte> message{};
  };

  bool stamp(Address to, MessageHeader& header);
  [[nodiscard]] bool must_wait(Address to) const;

  Host& host_;
  std::vector<Unsent> unsent_;
  std::map<SpaceId, Links> links_;
};

}  // namespace hotshard
