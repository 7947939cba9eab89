#include "canvas/model/cluster_words.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

using Kind = ClusterEvent::Kind;
using Events = std::span<const ClusterEvent>;

/// "node 1 is down and nodes 2 and 3 are cut off"; empty if all are up.
std::string losses(const Cluster& cluster) {
  std::vector<std::string> clauses;
  for (const Health health : {Health::killed, Health::isolated}) {
    std::vector<int> nodes;
    for (int node = 0; node < cluster.node_count(); node++) {
      if (cluster.nodes[node].health == health) nodes.push_back(node);
    }
    if (nodes.empty()) continue;
    clauses.push_back(nodes_name(nodes) + (nodes.size() == 1 ? " is " : " are ") +
                      (health == Health::killed ? "down" : "cut off"));
  }
  return listed(clauses);
}

/// "4 shards and the catalog have", of the groups that `counts`; empty if there are none.
template <class Predicate>
std::string groups_have(const Cluster& cluster, Predicate counts) {
  const auto shards = std::ranges::count_if(std::views::iota(0, cluster.shard_count()), counts);
  const bool catalog = cluster.replicas > 1 && counts(kCatalog);
  if (shards == 0) return catalog ? "the catalog has" : "";
  return format_count(static_cast<double>(shards), "shard") + (catalog ? " and the catalog" : "") +
         (shards == 1 && !catalog ? " has" : " have");
}

std::string health_sentence(const Cluster& cluster) {
  const std::string lost = losses(cluster);
  const std::string so = lost.empty() ? "" : lost + ", so ";
  const std::string stuck =
      groups_have(cluster, [&](int shard) { return !cluster.has_majority(shard); });
  if (!stuck.empty()) {
    return so + stuck +
           (cluster.replicas == 1 ? " no copy to read." : " no majority, and cannot be used.");
  }
  const std::string leaderless =
      groups_have(cluster, [&](int shard) { return cluster.leader_of(shard) == nullptr; });
  if (!leaderless.empty()) return so + leaderless + " no leader until an election ends.";
  if (!lost.empty()) return lost + ", but every shard has a leader and a majority.";
  const std::string shards = "Each of the " + std::to_string(cluster.shard_count()) + " shards ";
  if (cluster.replicas == 1) return shards + "has one copy, which cannot be read without its node.";
  return shards + "has a leader and " + std::to_string(cluster.replicas - 1) + " followers.";
}

std::string leadership_sentence(const Cluster& cluster) {
  const int share = cluster.shard_count() / cluster.node_count();
  std::map<int, std::vector<int>> busier;
  for (int node = 0; node < cluster.node_count(); node++) {
    if (const int led = cluster.shards_led_by(node); led > share) busier[led].push_back(node);
  }
  if (busier.empty()) return "";
  std::string text;
  for (const auto& [led, nodes] : std::views::reverse(busier)) {
    text += (text.empty() ? "" : ", and ") + nodes_name(nodes) +
            (nodes.size() == 1 ? " leads " : " each lead ") + format_count(led, "shard");
  }
  return text + ", where " + std::to_string(share) + " is an even share.";
}

std::string repair_sentence(const Cluster& cluster, int node) {
  const auto has_copy = [&](const Group& group) { return copy_on(group, node) != nullptr; };
  if (cluster.is_up(node) || std::ranges::any_of(cluster.groups, has_copy)) return "";
  return "The copies of " + worker_name(node) + " have been made again on other nodes.";
}

std::string lag_sentence(const Cluster& cluster, int node) {
  int copies = 0;
  int most = 0;
  for (int shard = kCatalog; shard < cluster.shard_count(); shard++) {
    const Replica* copy = copy_on(cluster.group(shard), node);
    const int lag = copy == nullptr ? 0 : cluster.lag_of(shard, *copy);
    copies += lag > 0 ? 1 : 0;
    most = std::max(most, lag);
  }
  if (copies == 0) return "";
  return worker_name(node) + (cluster.is_up(node) ? " is catching up: " : " is falling behind: ") +
         format_count(copies, "copy lacks", "copies lack") +
         (copies > 1 && most > 1 ? " up to " : " ") + format_count(most, "entry", "entries") + ".";
}

std::string slow_sentence(const Cluster& cluster, int node) {
  const double factor = cluster.nodes[node].slow_factor;
  return factor > 1 ? worker_name(node) + " is " + format_ratio(factor) + " slower." : "";
}

/// The elections between the last loss of a node and the next fault.
std::string failover_sentence(Events past) {
  const auto loss = std::ranges::find_last_if(past, &ClusterEvent::is_loss);
  if (loss.empty()) return "";
  std::map<int, double> elected_ms;
  for (const ClusterEvent& event : loss | std::views::drop(1)) {
    if (event.is_fault()) break;
    if (event.kind == Kind::elected) elected_ms.emplace(event.shard, event.time_ms);
  }
  if (elected_ms.empty()) return "";
  const double last_ms = std::ranges::max(std::views::values(elected_ms));
  return "After the loss of " + worker_name(loss.front().node) + " it took " +
         format_time(last_ms - loss.front().time_ms) + " to elect " +
         format_count(static_cast<double>(elected_ms.size()), "new leader") + ".";
}

/// What the node that was restarted last has been sent since.
std::string return_sentence(Events past) {
  const auto back = std::ranges::find_last_if(
      past, [](const ClusterEvent& event) { return event.kind == Kind::restart; });
  if (back.empty()) return "";
  const int node = back.front().node;
  const auto snapshots = std::ranges::count_if(back, [&](const ClusterEvent& event) {
    return event.kind == Kind::snapshot && event.node == node;
  });
  if (snapshots == 0) return "";
  return "Since its restart, " + worker_name(node) + " has been sent " +
         format_count(static_cast<double>(snapshots), "snapshot") + ".";
}

std::string write_sentence(const Journey& journey) {
  const double start_ms = journey.append.time_ms;
  const std::string opening = "The last write to " + shard_name(journey.append.shard);
  if (!journey.committed_ms) return opening + " has not reached a majority.";
  std::vector<std::string> late;
  for (const auto& [node, stored_ms] : journey.followers) {
    if (!stored_ms) {
      late.push_back(worker_name(node) + " does not have it");
    } else if (*stored_ms > *journey.committed_ms) {
      late.push_back(worker_name(node) + " had it after " + format_time(*stored_ms - start_ms));
    }
  }
  return opening + " was on a majority, " + std::to_string(journey.majority) + " of " +
         std::to_string(journey.followers.size() + 1) + " copies, after " +
         format_time(*journey.committed_ms - start_ms) + (late.empty() ? "" : "; " + listed(late)) +
         ".";
}

std::string tally_sentence(Events past) {
  std::vector<std::string> parts;
  const auto count = [&](Kind kind) {
    return static_cast<double>(std::ranges::count(past, kind, &ClusterEvent::kind));
  };
  if (count(Kind::commit) > 0) parts.push_back(format_count(count(Kind::commit), "commit"));
  if (count(Kind::retry) > 0) parts.push_back(format_count(count(Kind::retry), "retry", "retries"));
  std::map<std::string, int> errors;
  for (const ClusterEvent& event : past) {
    if (event.kind == Kind::error) errors[event.code]++;
  }
  for (const auto& [code, times] : errors)
    parts.push_back(format_count(times, "error") + " " + code);
  if (parts.empty()) return "";
  if (errors.empty()) parts.emplace_back("no error from a fault");
  return "So far: " + listed(parts) + ".";
}

std::string error_meaning(const std::string& code) {
  if (code == "57P03") return ": there is no majority";
  if (code == "40001") return ": a fault has rolled it back";
  return code == "40003" ? ": its outcome is unknown" : "";
}

std::string event_clause(const ClusterEvent& event) {
  const std::string node = worker_name(event.node);
  const std::string peer = worker_name(event.peer);
  const std::string shard = shard_name(event.shard);
  const std::string term = "term " + std::to_string(event.term);
  const std::string entry = "entry " + std::to_string(event.index) + " of " + shard;
  switch (event.kind) {
    case Kind::pre_vote:
      return node + " hears no leader of " + shard + ", and asks if it could win";
    case Kind::candidate: return node + " starts " + term + " of " + shard + " as a candidate";
    case Kind::vote: return node + " votes for " + peer + " in " + term + " of " + shard;
    case Kind::elected:
      return node + " has a majority of votes, and leads " + shard + " in " + term;
    case Kind::stepped_down: return node + " stops leading " + shard;
    case Kind::append: return node + " logs " + entry + ", and sends it to the followers";
    case Kind::stored: return node + " stores " + entry + ", from " + peer;
    case Kind::committed: return node + " sees that a majority holds " + entry;
    case Kind::snapshot: return node + " installs a snapshot of " + shard + ", from " + peer;
    case Kind::joined: return peer + " starts a new copy of " + shard;
    case Kind::promoted: return peer + " has caught up with " + shard + ", and may vote";
    case Kind::removed: return peer + " gives up its copy of " + shard;
    case Kind::commit: return "a transaction commits";
    case Kind::retry: return "a statement starts again, because of a fault";
    case Kind::error: return "a statement fails with " + event.code + error_meaning(event.code);
    case Kind::kill: return node + " is killed";
    case Kind::wipe: return node + " is killed, and loses what it had stored";
    case Kind::restart: return node + " starts again";
    case Kind::isolate: return node + " is cut off";
    case Kind::heal: return "the network heals";
    case Kind::slow:
      return node + (event.index > 1 ? " becomes " + format_ratio(event.index) + " slower"
                                     : " is back at full speed");
    case Kind::death: return "the worker of " + node + " dies";
  }
  return "";
}

std::string describe_copy(const Cluster& cluster, int shard, const Replica& copy) {
  std::string text = worker_name(copy.node);
  switch (copy.role) {
    case Role::leader: text += cluster.replicas == 1 ? " has the only copy" : " leads"; break;
    case Role::follower: text += " follows"; break;
    case Role::candidate: text += " is a candidate"; break;
    case Role::learner: text += " is being sent a copy"; break;
    case Role::down: return text + " is down";
  }
  if (cluster.replicas > 1) {
    text +=
        " in term " + std::to_string(copy.term) + ", at entry " + std::to_string(copy.last_index);
  }
  if (const int lag = cluster.lag_of(shard, copy); lag > 0)
    text += ", " + std::to_string(lag) + " behind";
  return copy.bytes ? text + ", with " + format_bytes(*copy.bytes) : text;
}

std::string describe_group(const Cluster& cluster, int shard) {
  std::string text = capitalized(shard_name(shard));
  if (shard != kCatalog) {
    text += ", hashes " + format_hash(cluster.first_hash(shard)) + " to " +
            format_hash(cluster.first_hash(shard + 1) - 1);
  }
  const char* separator = ": ";
  for (const Replica& copy : cluster.group(shard))
    text += std::exchange(separator, "; ") + describe_copy(cluster, shard, copy);
  return text + ".";
}

std::string describe_node(const Cluster& cluster, int node) {
  const auto copies =
      std::ranges::count_if(cluster.groups | std::views::drop(1),
                            [&](const Group& group) { return copy_on(group, node) != nullptr; });
  const Health health = cluster.nodes[node].health;
  const char* state = health == Health::killed ? " is down" : " is cut off";
  return capitalized(worker_name(node)) + (health == Health::up ? " is up" : state) +
         ". It has copies of " + format_count(static_cast<double>(copies), "shard") +
         ", and leads " + std::to_string(cluster.shards_led_by(node)) + ".";
}

}  // namespace

std::string shard_name(int shard) {
  return shard == kCatalog ? "the catalog" : "shard " + std::to_string(shard);
}

Sentences cluster_words(const Moment& moment, std::span<const Journey> write) {
  const Cluster& cluster = moment.cluster;
  Sentences words;
  const auto add = [&](std::string sentence) {
    if (!sentence.empty()) words.push_back(capitalized(std::move(sentence)));
  };
  add(health_sentence(cluster));
  add(leadership_sentence(cluster));
  for (int node = 0; node < cluster.node_count(); node++) {
    add(slow_sentence(cluster, node));
    add(lag_sentence(cluster, node));
    add(repair_sentence(cluster, node));
  }
  add(failover_sentence(moment.past));
  add(return_sentence(moment.past));
  if (!write.empty()) add(write_sentence(write.front()));
  add(tally_sentence(moment.past));
  if (cluster.replicas == 1) add("With 3 replicas, queries go on when any one node dies.");
  return words;
}

std::string step_sentence(std::span<const ClusterEvent> fresh) {
  const auto others = static_cast<double>(fresh.size() - 1);
  return capitalized(event_clause(fresh.back())) +
         (others > 0 ? " (with " + format_count(others, "more event") + ")." : ".");
}

std::string describe(const Cluster& cluster, Item item) {
  if (item.kind == Item::Kind::group && cluster.has_shard(item.index))
    return describe_group(cluster, item.index);
  if (item.kind == Item::Kind::node && cluster.has_node(item.index))
    return describe_node(cluster, item.index);
  return "";
}

}  // namespace hotshard::canvas
