// One node's member of one Raft group: a shard's, or the catalog's.
//
// A shard's log names pieces, and the pieces travel beside it. Raft is shown an append or a
// snapshot only once the shelf has all that it names. So a member acknowledges only what it holds,
// and whoever is elected can answer reads at once.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "node/replicas/fetcher.h"
#include "node/replicas/replica_messages.h"
#include "storage/shelf.h"

namespace hotshard {

/// What a database's groups on one node share.
struct Stock {
  Stock(const Store& store, Mailer& mailer, SpaceId space)
      : shelf(store), fetcher(mailer, 0, space, shelf) {}

  Shelf shelf;
  Fetcher fetcher;
  Charter charter;
  std::optional<SqlError> trouble;  ///< as in Status
};

class Group final : private StateMachine {
 public:
  Group(int32_t shard, uint64_t founding, Member self, Stable initial, Stock& stock);
  Group(const Group&) = delete;

  /// Forgets all that is not stable.
  void restart();
  void receive(RaftMessage message);
  /// Fetches for the message that waits, and takes it if it can. False while it still waits.
  bool resume();
  void stop_waiting() { waiting_.reset(); }

  [[nodiscard]] bool has_committed(PieceName piece) const;
  /// For the leader, which has the pieces. It proposes none twice in a term.
  void propose(std::span<const PieceName> pieces);
  void propose(const StampedEdit& edit);
  /// Of a piece that is dead.
  void forget(PieceName piece);
  /// Adds the pieces that its ledger or its log names.
  void list_pieces(std::set<PieceName>& into) const;
  [[nodiscard]] uint64_t stamp() const { return stamp_; }
  [[nodiscard]] uint64_t bytes() const;
  std::string snapshot() override;

  const int32_t shard;
  const uint64_t founding;
  Stable stable;
  std::optional<Raft> raft;  ///< always there
  Arrangement arrangement = Arrangement::working;

 private:
  struct Logged {
    PieceName piece;
    ContentName manifest;
  };

  void apply(std::string_view data) override;
  void clear() override;
  [[nodiscard]] std::vector<Logged> named_in(std::span<const LogEntry> entries) const;
  [[nodiscard]] bool lacks(const Logged& logged) const;
  void start_proposing();

  Member self_;
  Stock& stock_;
  // The state machine.
  Ledger ledger_;
  uint64_t stamp_ = 0;

  std::optional<RaftMessage> waiting_;
  std::vector<Logged> missing_;
  uint64_t proposing_term_ = 0;
  std::set<PieceName> proposed_;
  uint64_t proposed_stamp_ = 0;
};

}  // namespace hotshard
