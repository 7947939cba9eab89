#include "canvas/model/cluster.h"

#include <algorithm>
#include <array>
#include <utility>

#include "canvas/model/json.h"

namespace hotshard::canvas {
namespace {

using Kind = ClusterEvent::Kind;

template <class Enum>
struct Named {
  std::string_view name;
  Enum value;
};

constexpr auto kRoles = std::to_array<Named<Role>>({{"leader", Role::leader},
                                                    {"follower", Role::follower},
                                                    {"candidate", Role::candidate},
                                                    {"learner", Role::learner}});

constexpr auto kHealths =
    std::to_array<Named<Health>>({{"killed", Health::killed}, {"isolated", Health::isolated}});

constexpr auto kKinds = std::to_array<Named<Kind>>({{"pre_vote", Kind::pre_vote},
                                                    {"candidate", Kind::candidate},
                                                    {"vote", Kind::vote},
                                                    {"elected", Kind::elected},
                                                    {"stepped_down", Kind::stepped_down},
                                                    {"append", Kind::append},
                                                    {"stored", Kind::stored},
                                                    {"committed", Kind::committed},
                                                    {"snapshot", Kind::snapshot},
                                                    {"joined", Kind::joined},
                                                    {"promoted", Kind::promoted},
                                                    {"removed", Kind::removed},
                                                    {"commit", Kind::commit},
                                                    {"retry", Kind::retry},
                                                    {"error", Kind::error},
                                                    {"kill", Kind::kill},
                                                    {"wipe", Kind::wipe},
                                                    {"restart", Kind::restart},
                                                    {"isolate", Kind::isolate},
                                                    {"heal", Kind::heal},
                                                    {"slow", Kind::slow},
                                                    {"death", Kind::death}});

template <class Enum, std::size_t count>
std::optional<Enum> named(const std::array<Named<Enum>, count>& table, const Json& name) {
  const auto found = std::ranges::find(table, name.text(), &Named<Enum>::name);
  return found == table.end() ? std::nullopt : std::optional(found->value);
}

Cluster parse_cluster(const Json& json) {
  constexpr int kMostShards = 1024;
  Cluster cluster{.replicas = json["replicas"].integer(1)};
  for (const Json& node : json["nodes"].items()) {
    cluster.nodes.push_back({named(kHealths, node["state"]).value_or(Health::up),
                             node["slowFactor"].optional_number().value_or(1)});
  }
  cluster.groups.resize(std::clamp(json["shards"].integer(), 1, kMostShards) + 1);
  for (const Json& copy : json["copies"].items()) {
    const int shard = copy["shard"].integer();
    const int node = copy["node"].integer();
    if (!cluster.has_shard(shard) || !cluster.has_node(node)) continue;
    cluster.group(shard).push_back({node, named(kRoles, copy["role"]).value_or(Role::down),
                                    copy["term"].integer(), copy["lastIndex"].integer(),
                                    copy["bytes"].optional_number()});
  }
  for (Group& group : cluster.groups) std::ranges::sort(group, {}, &Replica::node);
  return cluster;
}

bool fits(const ClusterEvent& event, const Cluster& cluster) {
  if (event.is_fault()) return event.kind == Kind::heal || cluster.has_node(event.node);
  if (!event.is_of_group()) return true;
  const bool needs_peer =
      event.kind == Kind::vote || event.kind == Kind::stored || event.kind >= Kind::snapshot;
  return cluster.has_shard(event.shard) && cluster.has_node(event.node) &&
         (!needs_peer || cluster.has_node(event.peer));
}

}  // namespace

const Replica* copy_on(const Group& group, int node) {
  const auto found = std::ranges::find(group, node, &Replica::node);
  return found == group.end() ? nullptr : &*found;
}

std::size_t majority_of(const Group& group) {
  const std::size_t voters =
      group.size() - std::ranges::count(group, Role::learner, &Replica::role);
  return (voters / 2) + 1;
}

const Replica* Cluster::leader_of(int shard) const {
  const Replica* leader = nullptr;
  for (const Replica& copy : group(shard)) {
    if (copy.role != Role::leader || !is_up(copy.node)) continue;
    if (leader == nullptr || copy.term > leader->term) leader = &copy;
  }
  return leader;
}

bool Cluster::has_majority(int shard) const {
  const auto votes = std::ranges::count_if(group(shard), [&](const Replica& copy) {
    return copy.role != Role::learner && is_up(copy.node);
  });
  return std::cmp_greater_equal(votes, majority_of(group(shard)));
}

int Cluster::lag_of(int shard, const Replica& copy) const {
  const Replica* leader = leader_of(shard);
  return leader == nullptr ? 0 : std::max(0, leader->last_index - copy.last_index);
}

int Cluster::shards_led_by(int node) const {
  int count = 0;
  for (int shard = 0; shard < shard_count(); shard++) {
    const Replica* leader = leader_of(shard);
    if (leader != nullptr && leader->node == node) count++;
  }
  return count;
}

int Cluster::first_hash(int shard) const {
  constexpr int kHashCount = 0x10000;
  return ((shard * kHashCount) + shard_count() - 1) / shard_count();
}

ClusterRecord parse_cluster_record(std::string_view text) {
  const Json json = Json::parse(text);
  ClusterRecord record{.start = parse_cluster(json["start"]), .now = parse_cluster(json["now"])};
  if (record.start.node_count() != record.now.node_count() ||
      record.start.shard_count() != record.now.shard_count())
    return {};
  const double start_id = json["startId"].number();
  for (const Json& each : json["events"].items()) {
    const std::optional<Kind> kind = named(kKinds, each["kind"]);
    if (!kind) continue;
    ClusterEvent event{each["timeMs"].number(),  *kind,
                       each["node"].integer(-1), each["shard"].integer(kCatalog),
                       each["term"].integer(),   each["index"].integer(),
                       each["peer"].integer(-1), each["code"].text()};
    if (!fits(event, record.now)) continue;
    record.events.push_back(std::move(event));
    if (each["id"].number() <= start_id) record.replay_from = record.events.size();
  }
  // Events come in the order in which the leader heard of them.
  std::ranges::stable_sort(record.events, {}, &ClusterEvent::time_ms);
  return record;
}

}  // namespace hotshard::canvas
