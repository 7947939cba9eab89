#include "node/links.h"

namespace hotshard {
namespace {

/// A life that is up to this far behind the known one is an earlier life of the same worker.
constexpr uint32_t most_past_lives = 1024;

}  // namespace

bool Links::stamp(Address to, MessageHeader& header) {
  uint32_t& sent = peers_.at(to + 1).sent;
  header.life = life;
  header.sequence = header.run != 0 ? ++sent : sent;
  return !is_cut;
}

bool Links::admit(Address from, const MessageHeader& header) {
  if (is_cut) return false;
  Peer& peer = peers_.at(from + 1);
  if (header.life != peer.life) {
    if (peer.life != 0 && peer.life - header.life < most_past_lives) return false;
    peer.life = header.life;
    peer.received = 0;
  }
  peer.silent_ticks = 0;
  peer.patience = header.patience;
  const bool is_numbered = header.run != 0;
  const auto ahead = static_cast<int32_t>(header.sequence - peer.received);
  if (ahead <= 0) return !is_numbered;
  if (ahead > (is_numbered ? 1 : 0)) ++peer.breaks;
  peer.received = header.sequence;
  return true;
}

void Links::tick() {
  for (Peer& peer : peers_) {
    if (peer.patience > 0) {
      --peer.patience;
    } else {
      ++peer.silent_ticks;
    }
  }
}

}  // namespace hotshard
