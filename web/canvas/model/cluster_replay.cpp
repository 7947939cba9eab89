#include "canvas/model/cluster_replay.h"

#include <algorithm>

namespace hotshard::canvas {
namespace {

using Kind = ClusterEvent::Kind;

/// A copy that is new to its group starts as a learner.
Replica& member(Group& group, int node) {
  const auto place = std::ranges::lower_bound(group, node, {}, &Replica::node);
  if (place != group.end() && place->node == node) return *place;
  return *group.insert(place, {.node = node, .role = Role::learner});
}

void follow(Replica& copy, int term) {
  if (copy.role != Role::learner) copy.role = Role::follower;
  copy.term = std::max(copy.term, term);
}

/// Heartbeats are not logged, so their effect is inferred: whoever can hear a shard leader follows
/// it.
void hear_leader(Cluster& cluster, int shard) {
  const Replica* leader = cluster.leader_of(shard);
  if (leader == nullptr) return;
  for (Replica& copy : cluster.group(shard)) {
    if (&copy != leader && cluster.is_up(copy.node)) follow(copy, leader->term);
  }
}

void apply_to_group(Cluster& cluster, const ClusterEvent& event) {
  Group& group = cluster.group(event.shard);
  const auto own = [&]() -> Replica& { return member(group, event.node); };
  // Times come from several workers, so a node's last act may be listed just after its death.
  if (cluster.nodes[event.node].health == Health::killed) return;
  switch (event.kind) {
    case Kind::pre_vote:
    case Kind::candidate:
      own().role = Role::candidate;
      own().term = event.term;
      break;
    case Kind::elected:
      own().role = Role::leader;
      own().term = event.term;
      hear_leader(cluster, event.shard);
      break;
    case Kind::vote:
      if (event.peer != event.node) follow(own(), event.term);
      break;
    case Kind::stepped_down: follow(own(), event.term); break;
    case Kind::append: own().last_index = event.index; break;
    case Kind::stored:
    case Kind::snapshot: {
      follow(own(), event.term);
      own().last_index = event.index;
      // Raft's own entries come with no append, and first show here.
      Replica& sender = member(group, event.peer);
      sender.last_index = std::max(sender.last_index, event.index);
      break;
    }
    case Kind::joined: member(group, event.peer) = {event.peer, Role::learner}; break;
    case Kind::promoted: member(group, event.peer).role = Role::follower; break;
    case Kind::removed:
      std::erase_if(group, [&](const Replica& copy) { return copy.node == event.peer; });
      break;
    default: break;
  }
}

void set_running(Cluster& cluster, const ClusterEvent& event, bool is_running) {
  cluster.nodes[event.node].health = is_running ? Health::up : Health::killed;
  const Role returning = cluster.replicas == 1 ? Role::leader : Role::follower;
  for (Group& group : cluster.groups) {
    for (Replica& copy : group) {
      if (copy.node != event.node) continue;
      copy.role = is_running ? returning : Role::down;
      if (event.kind == Kind::wipe) copy.term = copy.last_index = 0;
    }
  }
}

void apply_fault(Cluster& cluster, const ClusterEvent& event) {
  if (event.kind == Kind::heal) {
    for (ClusterNode& node : cluster.nodes) {
      if (node.health == Health::isolated) node.health = Health::up;
    }
    return;
  }
  ClusterNode& node = cluster.nodes[event.node];
  if (event.kind == Kind::slow) {
    node.slow_factor = event.index;
  } else if (event.kind == Kind::isolate) {
    if (node.health == Health::up) node.health = Health::isolated;
  } else if (event.kind != Kind::restart || node.health == Health::killed) {
    set_running(cluster, event, event.kind == Kind::restart);
  }
}

/// Where each step ends. A long record has its steps merged, so that it still plays in seconds.
std::vector<std::size_t> step_ends(const ClusterRecord& record) {
  constexpr std::size_t kMostSteps = 200;
  const std::vector<ClusterEvent>& events = record.events;
  std::vector<std::size_t> ends;
  for (std::size_t end = record.replay_from + 1; end <= events.size(); end++) {
    const ClusterEvent& last = events[end - 1];
    if (end == events.size() || last.is_fault() || events[end].kind != last.kind)
      ends.push_back(end);
  }
  if (ends.size() <= kMostSteps) return ends;
  std::vector<std::size_t> merged;
  for (std::size_t step = 1; step <= kMostSteps; step++)
    merged.push_back(ends[(step * ends.size() / kMostSteps) - 1]);
  return merged;
}

}  // namespace

void apply(Cluster& cluster, const ClusterEvent& event) {
  if (event.is_of_group()) apply_to_group(cluster, event);
  if (event.is_fault()) apply_fault(cluster, event);
  if (event.kind != Kind::heal && event.kind != Kind::restart) return;
  for (int shard = kCatalog; shard < cluster.shard_count(); shard++) hear_leader(cluster, shard);
}

Moment moment_at(const ClusterRecord& record, int step) {
  const std::vector<std::size_t> ends = step_ends(record);
  const int steps = static_cast<int>(ends.size());
  const std::span events(record.events);
  if (step < 0 || step >= steps) return {record.now, events, {}, steps};
  const std::span past = events.first(ends[step]);
  Moment moment{record.start, past, past.subspan(step > 0 ? ends[step - 1] : record.replay_from),
                steps};
  for (const ClusterEvent& event : past.subspan(record.replay_from)) apply(moment.cluster, event);
  for (Group& group : moment.cluster.groups) {
    for (Replica& copy : group) copy.bytes.reset();
  }
  return moment;
}

}  // namespace hotshard::canvas
