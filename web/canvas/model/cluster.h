// A database's copies and what happened to them, as web/ui/cluster_log.ts gathers it from the
// engine. wasm/client/cluster_state.ts says what each field and event means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hotshard::canvas {

/// The shard number of the catalog's Raft group.
constexpr int kCatalog = -1;

enum class Role : std::uint8_t { leader, follower, candidate, learner, down };

struct Replica {
  int node = 0;
  Role role = Role::follower;
  int term = 0;
  int last_index = 0;
  /// Unknown in a replay, since no event tells of it.
  std::optional<double> bytes;
};

/// The copies of one shard, in the order of their nodes.
using Group = std::vector<Replica>;

enum class Health : std::uint8_t { up, killed, isolated };

struct ClusterNode {
  Health health = Health::up;
  double slow_factor = 1;
};

struct Cluster {
  int replicas = 1;
  std::vector<ClusterNode> nodes;
  /// The catalog's, and then each shard's.
  std::vector<Group> groups;

  [[nodiscard]] int node_count() const { return static_cast<int>(nodes.size()); }
  [[nodiscard]] int shard_count() const { return static_cast<int>(groups.size()) - 1; }
  [[nodiscard]] bool has_node(int node) const { return node >= 0 && node < node_count(); }
  [[nodiscard]] bool has_shard(int shard) const {
    return shard >= kCatalog && shard < shard_count();
  }
  [[nodiscard]] const Group& group(int shard) const { return groups[shard + 1]; }
  [[nodiscard]] Group& group(int shard) { return groups[shard + 1]; }
  [[nodiscard]] bool is_up(int node) const { return nodes[node].health == Health::up; }

  /// The shard leader that queries can reach, if any. One that is cut off may not yet know that it
  /// has been replaced.
  [[nodiscard]] const Replica* leader_of(int shard) const;
  [[nodiscard]] bool has_majority(int shard) const;
  /// How many of its shard leader's entries a copy lacks.
  [[nodiscard]] int lag_of(int shard, const Replica& copy) const;
  /// Not counting the catalog.
  [[nodiscard]] int shards_led_by(int node) const;
  [[nodiscard]] int first_hash(int shard) const;
};

const Replica* copy_on(const Group& group, int node);
std::size_t majority_of(const Group& group);

struct ClusterEvent {
  enum class Kind : std::uint8_t {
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
    commit,
    retry,
    error,
    kill,
    wipe,
    restart,
    isolate,
    heal,
    slow,
    death
  };

  double time_ms = 0;
  Kind kind = Kind::commit;
  int node = -1;
  int shard = kCatalog;
  int term = 0;
  int index = 0;
  int peer = -1;
  std::string code;

  [[nodiscard]] bool is_of_election() const { return kind <= Kind::stepped_down; }
  [[nodiscard]] bool is_of_group() const { return kind <= Kind::removed; }
  /// Something done to a node or the network, which may also be a repair.
  [[nodiscard]] bool is_fault() const { return kind >= Kind::kill; }
  [[nodiscard]] bool is_loss() const {
    return kind == Kind::kill || kind == Kind::wipe || kind == Kind::isolate || kind == Kind::death;
  }
};

struct ClusterRecord {
  /// How things stood before `events[replay_from]`. Earlier events cannot be replayed.
  Cluster start;
  std::size_t replay_from = 0;
  Cluster now;
  /// In order of time. Each names only nodes and shards that the cluster has.
  std::vector<ClusterEvent> events;
};

/// Without nodes, if the text is no record.
ClusterRecord parse_cluster_record(std::string_view text);

}  // namespace hotshard::canvas
