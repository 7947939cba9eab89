// The bodies of the messages about shelves and replicas. Any of them may be lost, so each states
// how things are or should be, and is sent again until they are so.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/codec.h"
#include "base/error.h"
#include "base/ledger.h"
#include "replication/layout.h"
#include "storage/piece.h"

namespace hotshard {

void code(Codec& codec, SqlError& error);

/// Which records something may still read. A record that is dead stays so.
struct Liveness {
  [[nodiscard]] bool is_dead(RecordId id) const;

  RecordId last_record = 0;
  std::vector<RecordId> records{};  ///< ascending
};

struct Founding {
  /// A group with a lower one is obsolete. 0 until it is founded.
  uint64_t number = 0;
  Membership members{};  ///< empty once the group is known to work

  void code(Codec& codec) { codec(number, members); }
};

/// All that the leader has decided for a database.
struct Charter {
  uint64_t version = 0;
  Liveness liveness{};
  uint32_t replicas = 1;
  uint32_t nodes = 0;
  uint32_t absent = 0;  ///< a bit for each node whose shards belong elsewhere for now
  /// The catalog's, then the shards'. During and after a resize, also those of the other map.
  std::vector<Founding> groups{};
  std::vector<double> slow_factors{};  ///< by node

  /// The nodes that those groups are at home on.
  [[nodiscard]] uint32_t span() const;
  /// As nodes_for.
  [[nodiscard]] std::vector<int32_t> nodes_of(int32_t shard, uint32_t without) const;
  void code(Codec& codec);
};

/// It keeps the replicas' clocks going, and asks for a Status.
struct Pulse {
  std::optional<Charter> charter{};  ///< if the node may lack it
  bool may_hand_over = false;

  void code(Codec& codec) { codec(charter, may_hand_over); }
};

struct GroupStatus {
  uint64_t founding = 0;
  ReplicaState state{};
  Arrangement arrangement = Arrangement::settled;  ///< from its leader
  Membership members{};                            ///< in an Inspected

  void code(Codec& codec) { codec(founding, state, arrangement, members); }
};

struct Status {
  uint64_t serial = 0;  ///< grows within a life
  uint64_t charter_version = 0;
  uint64_t received_bytes = 0;
  std::vector<uint32_t> breaks{};  ///< of its links, the leader's first
  std::vector<GroupStatus> groups{};
  std::optional<SqlError> trouble{};  ///< why it could not take a piece

  void code(Codec& codec);
};

struct Inspected {
  uint32_t life = 0;
  bool is_killed = false;
  bool is_isolated = false;
  std::vector<GroupStatus> groups{};
  std::vector<ClusterEvent> events{};  ///< since it was last inspected

  void code(Codec& codec) { codec(life, is_killed, is_isolated, groups, events); }
};

/// Asks that a piece be on a majority of that shard.
struct Hold {
  PieceName piece;
  int32_t shard = 0;
  bool is_supplied = false;  ///< the leader has it in a file

  void code(Codec& codec) { codec(piece, shard, is_supplied); }
};

struct Holds {
  uint64_t ticket = 0;
  std::vector<Hold> holds{};

  void code(Codec& codec) { codec(ticket, holds); }
};

struct Held {
  uint64_t ticket = 0;
  std::optional<SqlError> error{};

  void code(Codec& codec) { codec(ticket, error); }
};

/// The data of a log entry or a snapshot. A shard's ledger has the ContentName of each piece's
/// manifest under its PieceName, and the catalog's the catalog.
struct StampedEdit {
  /// Of the catalog's edits, one counts only if its stamp is the highest so far. So it can be
  /// proposed again and again, and a leader that has died cannot overtake its successor.
  uint64_t stamp = 0;
  Edit edit{};

  void code(Codec& codec) { codec(stamp, edit); }
};

/// Its `accepted` is a StampedEdit, which if that was wanted makes the whole ledger.
struct Proposal {
  StampedEdit edit;
  bool wants_ledger = false;

  void code(Codec& codec) { codec(edit, wants_ledger); }
};

/// All that one node's replicas have for another's.
struct Envelope {
  struct Letter {
    int32_t shard = 0;
    uint64_t founding = 0;
    RaftMessage message;

    void code(Codec& codec) { codec(shard, founding, message); }
  };

  /// It lets a node whose timers are throttled, or which has gone quiet, take a tick too.
  bool is_tick = false;
  std::vector<int32_t> kept_shards{};  ///< with a tick: those that the sender has a copy of
  std::vector<Letter> letters{};

  void code(Codec& codec) { codec(is_tick, kept_shards, letters); }
};

}  // namespace hotshard
