// Made-up histories of a cluster, told event by event.
#pragma once

#include <algorithm>
#include <utility>

#include "canvas/model/cluster_replay.h"

namespace hotshard::canvas {

/// Four shards on each node, which leads them, with copies on the nodes that follow it.
inline Cluster healthy_cluster(int node_count, int replicas) {
  Cluster cluster{.replicas = replicas, .nodes = std::vector<ClusterNode>(node_count)};
  for (int shard = kCatalog; shard < 4 * node_count; shard++) {
    Group& group = cluster.groups.emplace_back();
    for (int place = 0; place < replicas; place++) {
      group.push_back({((std::max(shard, 0) / 4) + place) % node_count,
                       place == 0 ? Role::leader : Role::follower, 1, 2, 2048});
    }
    std::ranges::sort(group, {}, &Replica::node);
  }
  return cluster;
}

class History {
 public:
  using Kind = ClusterEvent::Kind;

  explicit History(int node_count = 4, int replicas = 3)
      : record{.start = healthy_cluster(node_count, replicas),
               .now = healthy_cluster(node_count, replicas)} {}

  void after(double wait_ms, ClusterEvent event) {
    event.time_ms = time_ms_ += wait_ms;
    apply(record.now, event);
    record.events.push_back(std::move(event));
  }

  void fault(Kind kind, int node = -1, int factor = 0) {
    after(10, {.kind = kind, .node = node, .index = factor});
  }

  /// The first follower that is up stores it after 1 ms, and each other 4 ms after the one before.
  void replicate(int shard) {
    const Replica leader = *record.now.leader_of(shard);
    const auto on = [&](Kind kind, int node, int peer = -1) {
      return ClusterEvent{0, kind, node, shard, leader.term, leader.last_index + 1, peer};
    };
    after(1, on(Kind::append, leader.node));
    std::size_t holders = 1;
    for (const Replica& copy : Group(record.now.group(shard))) {
      if (copy.node == leader.node || !record.now.is_up(copy.node)) continue;
      after(holders == 1 ? 1 : 4, on(Kind::stored, copy.node, leader.node));
      if (++holders == majority_of(record.now.group(shard)))
        after(0, on(Kind::committed, leader.node));
    }
  }

  void write(int shard) {
    replicate(shard);
    replicate(kCatalog);
    after(1, {.kind = Kind::commit});
  }

  void elect(int shard, int node, int voter, double silence_ms = 0) {
    const int term = copy_on(record.now.group(shard), node)->term;
    after(silence_ms, {0, Kind::pre_vote, node, shard, term});
    after(1, {0, Kind::candidate, node, shard, term + 1});
    after(1, {0, Kind::vote, voter, shard, term + 1, 0, node});
    after(1, {0, Kind::elected, node, shard, term + 1});
  }

  /// Node 1 is lost, and node 2 takes over its shards.
  void fail_over(Kind loss = Kind::kill) {
    fault(loss, 1);
    for (int shard = 4; shard < 8; shard++) elect(shard, 2, 3, shard == 4 ? 500 : 0);
  }

  ClusterRecord record;

 private:
  double time_ms_ = 0;
};

}  // namespace hotshard::canvas
