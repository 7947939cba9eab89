#include "leader/client/cluster_json.h"

#include <utility>

#include "leader/keeping/keeper.h"

namespace hotshard {
namespace {

/// In the order of EventKind. An error has its SQLSTATE in place of a name.
constexpr const char* event_names[] = {
    "pre_vote", "candidate", "vote",     "elected", "stepped_down", "append", "stored", "committed",
    "snapshot", "joined",    "promoted", "removed", "commit",       "retry",  "57P03",  "40001",
    "40003",    "kill",      "wipe",     "restart", "isolate",      "heal",   "slow",   "death"};
static_assert(std::size(event_names) == static_cast<size_t>(EventKind::death) + 1);

void write_nodes(JsonWriter& json, const Database& database) {
  const Faults& faults = database.faults;
  const auto list = json.array("nodes");
  for (uint32_t node = 0; node < database.catalog()->shard_map.nodes; ++node) {
    const auto object = json.object();
    const uint32_t down = faults.killed | database.lost_nodes() | database.cluster.dead_nodes();
    json.integer("node", node);
    json.string("state", (down >> node & 1U) != 0              ? "killed"
                         : (faults.isolated >> node & 1U) != 0 ? "isolated"
                                                               : "up");
    json.number("slowFactor", faults.slow_factors.empty() ? 1 : faults.slow_factors[node]);
  }
}

void write_copy(JsonWriter& json, const ReplicaState& copy) {
  const auto object = json.object();
  json.integer("shard", copy.shard);
  json.integer("node", copy.node);
  json.string("role", name_of(role_names, copy.role));
  json.integer("term", copy.term);
  json.integer("commitIndex", copy.commit_index);
  json.integer("lastIndex", copy.last_index);
  json.integer("bytes", copy.bytes);
}

void write_event(JsonWriter& json, uint64_t id, const ClusterEvent& event) {
  const auto object = json.object();
  const bool is_error =
      event.kind >= EventKind::no_majority && event.kind <= EventKind::outcome_unknown;
  json.integer("id", id);
  json.number("timeMs", event.wall_ms);
  if (is_error) json.string("kind", "error");
  json.string(is_error ? "code" : "kind", event_names[static_cast<size_t>(event.kind)]);
  json.integer("node", event.node);
  json.integer("shard", event.shard);
  json.integer("term", event.term);
  json.integer("index", event.index);
  json.integer("peer", event.peer);
}

}  // namespace

void write_cluster(JsonWriter& json, Database& database, std::span<const ReplicaState> copies,
                   uint64_t after) {
  const auto object = json.object("cluster");
  json.number("timeMs", database.cluster.host.wall_ms());
  json.integer("replicas", database.replicas);
  json.integer("shards", database.catalog()->shard_map.shards());
  json.raw("isSettled",
           database.replicas == 1 || database.keeper->overseer()->is_settled() ? "true" : "false");
  write_nodes(json, database);
  {
    const auto list = json.array("copies");
    for (const ReplicaState& copy : copies) write_copy(json, copy);
  }
  const auto list = json.array("events");
  for (const auto& [id, event] : database.events.show()) {
    if (id > after) write_event(json, id, event);
  }
}

}  // namespace hotshard
