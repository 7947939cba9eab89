#include "canvas/model/cluster_story.h"

#include <algorithm>
#include <ranges>

namespace hotshard::canvas {
namespace {

using Kind = ClusterEvent::Kind;
using Events = std::span<const ClusterEvent>;

/// The members that the entry was sent to, since one may have been replaced afterwards.
Group group_at(const ClusterRecord& record, const ClusterEvent& append) {
  Cluster cluster = record.start;
  for (const ClusterEvent& event : Events(record.events).subspan(record.replay_from)) {
    if (event.time_ms >= append.time_ms) break;
    apply(cluster, event);
  }
  return cluster.group(append.shard);
}

Journey journey_of(const ClusterRecord& record, const Moment& moment, const ClusterEvent& append) {
  const auto first_time = [&](int node, auto is_wanted) -> std::optional<double> {
    const auto found = std::ranges::find_if(moment.past, [&](const ClusterEvent& event) {
      return is_wanted(event.kind) && event.shard == append.shard && event.index >= append.index &&
             event.term >= append.term && (node < 0 || event.node == node);
    });
    if (found == moment.past.end()) return std::nullopt;
    return std::max(found->time_ms, append.time_ms);
  };
  const Group group = group_at(record, append);
  Journey journey{.append = append,
                  .committed_ms = first_time(-1, [](Kind kind) { return kind == Kind::committed; }),
                  .majority = majority_of(group)};
  for (const Replica& copy : group) {
    if (copy.node == append.node) continue;
    journey.followers.push_back({copy.node, first_time(copy.node, [](Kind kind) {
                                   return kind == Kind::stored || kind == Kind::snapshot;
                                 })});
  }
  return journey;
}

bool touches(const ClusterEvent& fault, const Cluster& cluster, int shard) {
  const Group& group = cluster.group(shard);
  if (fault.kind != Kind::heal)
    return fault.kind != Kind::slow && copy_on(group, fault.node) != nullptr;
  return std::ranges::any_of(group, [&](const Replica& copy) {
    return cluster.nodes[copy.node].health == Health::isolated;
  });
}

/// True if the node's last turn since the group last changed was to ask, too.
bool asks_again(const std::vector<Elections::Turn>& turns, const ClusterEvent& event) {
  if (event.kind != Kind::pre_vote) return false;
  for (const Elections::Turn& turn : std::views::reverse(turns)) {
    if (turn.event.kind != Kind::pre_vote) break;
    if (turn.event.node == event.node) return true;
  }
  return false;
}

std::optional<int> last_shard_with(Events events, Kind kind) {
  for (const ClusterEvent& event : std::views::reverse(events)) {
    if (event.kind == kind) return event.shard;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Journey> last_write(const ClusterRecord& record, const Moment& moment,
                                std::optional<int> only_shard) {
  const auto is_catalogs = [](const ClusterEvent& event) {
    return event.kind == Kind::append && event.shard == kCatalog;
  };
  auto rest = std::ranges::find_last_if(moment.past, [&](const ClusterEvent& event) {
    return event.kind == Kind::append &&
           (only_shard ? event.shard == *only_shard : event.shard != kCatalog);
  });
  if (rest.empty() && !only_shard) rest = std::ranges::find_last_if(moment.past, is_catalogs);
  if (rest.empty()) return {};
  std::vector journeys{journey_of(record, moment, rest.front())};
  const auto listing = std::ranges::find_if(rest, is_catalogs);
  if (listing != rest.end() && listing != rest.begin())
    journeys.push_back(journey_of(record, moment, *listing));
  return journeys;
}

std::optional<Elections> last_elections(const ClusterRecord& record, const Moment& moment,
                                        std::optional<int> only_shard) {
  const Events events = moment.past.subspan(record.replay_from);
  std::optional<int> shard = only_shard;
  for (const Kind kind : {Kind::elected, Kind::candidate, Kind::pre_vote}) {
    if (!shard) shard = last_shard_with(events, kind);
  }
  if (!shard) return std::nullopt;
  Cluster cluster = record.start;
  Elections elections{*shard, cluster.group(*shard), {}};
  bool has_election = false;
  for (const ClusterEvent& event : events) {
    const bool is_own = event.is_of_election() && event.shard == *shard;
    const bool is_turn = is_own ? !asks_again(elections.turns, event)
                                : event.is_fault() && touches(event, cluster, *shard);
    apply(cluster, event);
    if (is_turn) elections.turns.push_back({event, cluster.group(*shard)});
    has_election |= is_own;
  }
  return has_election ? std::optional(std::move(elections)) : std::nullopt;
}

}  // namespace hotshard::canvas
