// One worker's links to the others, as one replicated database sees them. They may be cut, and may
// lose, repeat or delay messages.
//
// Raft copes with that by itself. A query does not, so the messages of runs are numbered, and all
// others carry the count so far. A repeat is dropped. A gap is a break, which ends the runs that
// used the link. So a query either has links that lose nothing, or fails.
#pragma once

#include <array>
#include <cstdint>

#include "node/messages.h"

namespace hotshard {

inline constexpr double tick_ms = 50;
/// A worker that says nothing for this many ticks counts as down.
inline constexpr uint32_t silence_ticks = 10;

class Links {
 public:
  struct Peer {
    uint32_t life = 0;  ///< 0 until it has been heard
    uint32_t sent = 0;
    uint32_t received = 0;
    uint32_t breaks = 0;
    uint32_t silent_ticks = 0;
    uint32_t patience = 0;  ///< ticks of silence that it has announced
  };

  /// A worker that loses its memory takes the next life, and a new worker any.
  explicit Links(uint32_t life) : life(life) {}

  /// False if the message goes nowhere.
  bool stamp(Address to, MessageHeader& header);
  /// False if the message is to be ignored.
  bool admit(Address from, const MessageHeader& header);
  void tick();
  /// It has had no reason to speak so far.
  void expect(Address address) { peers_.at(address + 1).silent_ticks = 0; }

  [[nodiscard]] const Peer& peer(Address address) const { return peers_.at(address + 1); }
  [[nodiscard]] bool is_silent(Address address) const {
    return peer(address).silent_ticks >= silence_ticks;
  }
  [[nodiscard]] bool is_heard(Address address) const {
    return peer(address).life != 0 && !is_silent(address);
  }

  uint32_t life;
  bool is_cut = false;

 private:
  std::array<Peer, max_nodes + 1> peers_{};  ///< the leader first
};

}  // namespace hotshard
