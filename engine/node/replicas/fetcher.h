// Brings pieces from another worker: to a follower from its shard leader, to the leader's file from
// a node, and back.
//
// Whoever lacks a piece asks for its manifest, and then for the chunks that it lacks too. Each
// request is a credit, so no more than a few megabytes are ever on their way from one worker.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "node/mailer.h"
#include "storage/piece.h"

namespace hotshard {

/// Answers a `want`.
void serve_pieces(Mailer& mailer, Address to, const MessageHeader& request, std::string_view body,
                  PieceSource& source);

/// What serve_pieces would answer for those, with their chunks. Empty unless that is little.
std::string pack_small_pieces(std::span<const PieceName> pieces, PieceSource& source);

class Fetcher {
 public:
  /// Its messages go under that run and space.
  Fetcher(Mailer& mailer, RunId run, SpaceId space, PieceSink& sink)
      : mailer_(mailer), run_(run), space_(space), sink_(sink) {}

  /// Does nothing if it is already on its way from anywhere.
  void want(PieceName name, Address from, std::optional<ContentName> manifest = {});
  /// Asks for as much as it has credit for.
  void ask();
  /// Takes a `parts`. False if the sender lacks a piece, which is then no longer wanted. Fails with
  /// XX001 on a bad checksum, and as the sink does.
  bool take(Address from, const MessageHeader& header, std::string_view body);
  /// Where messages can be lost: gives up on the pieces that have stopped coming, and says so.
  bool tick();
  void clear();

  [[nodiscard]] size_t wanted() const { return wanted_.size(); }

 private:
  struct Wanted {
    Address from = 0;
    std::optional<ContentName> expected{};
    std::string manifest{};  ///< empty until it has come
    std::vector<ContentName> chunks{};
    uint32_t asked = 0;  ///< counting the manifest
    uint32_t held = 0;   ///< the sink has the chunks before this one
    uint32_t idle_ticks = 0;
  };

  bool ask(Address from);

  Mailer& mailer_;
  RunId run_;
  SpaceId space_;
  PieceSink& sink_;
  std::map<PieceName, Wanted> wanted_;
  std::array<uint32_t, max_nodes + 1> unanswered_{};  ///< the leader's first
  std::array<uint32_t, max_nodes + 1> silent_ticks_{};
};

}  // namespace hotshard
