// What the replicas show of themselves: their states, and the events that led there.
#pragma once

#include <cstdint>

#include "base/named.h"

namespace hotshard {

class Codec;

/// The catalog's group goes by this number among the shards'.
inline constexpr int32_t catalog_shard = -1;

enum class Role : uint8_t { follower, candidate, leader, learner, down };

inline constexpr Named<Role> role_names[] = {{Role::follower, "follower"},
                                             {Role::candidate, "candidate"},
                                             {Role::leader, "leader"},
                                             {Role::learner, "learner"},
                                             {Role::down, "down"}};

/// One copy of one shard.
struct ReplicaState {
  int32_t shard = 0;
  int32_t node = 0;
  Role role = Role::down;
  uint64_t term = 0;
  uint64_t commit_index = 0;
  uint64_t last_index = 0;
  uint64_t bytes = 0;

  void code(Codec& codec);
};

/// docs/replicas.md says what each means.
enum class EventKind : uint8_t {
  // Of Raft.
  pre_vote,
  candidate,
  vote,
  elected,
  stepped_down,
  append,
  stored,
  committed,
  snapshot,
  joined,
  promoted,
  removed,
  // Of the leader.
  commit,
  retry,
  no_majority,
  rolled_back,
  outcome_unknown,
  // Faults.
  kill,
  wipe,
  restart,
  isolate,
  heal,
  slow,
  death,
};

struct ClusterEvent {
  EventKind kind = EventKind::commit;
  int32_t node = -1;
  int32_t shard = catalog_shard;
  uint64_t term = 0;
  uint64_t index = 0;
  int32_t peer = -1;
  double wall_ms = 0;

  void code(Codec& codec);
};

/// Of each worker, for each database.
inline constexpr uint32_t most_kept_events = 4096;

}  // namespace hotshard
