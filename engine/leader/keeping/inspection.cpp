#include "leader/keeping/inspection.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "catalog/distribution.h"
#include "leader/keeping/keeper.h"
#include "leader/session/database.h"

namespace hotshard {

Inspection::Inspection(Task& task, Database& database)
    : Correspondent(database.cluster, task, 0, database.records), database_(database) {
  for (Address node = 0; database.replicas > 1 && std::cmp_less(node, database.keeper->span());
       ++node) {
    if ((cluster_.dead_nodes() >> node & 1U) != 0) continue;
    cluster_.mailer.post(node, header(MessageKind::inspect));
    awaited_ |= 1U << node;
  }
}

void Inspection::receive(Address from, const MessageHeader& /*header*/, WireReader& body) {
  if (!strike_off(from)) return;
  answers[from] = decode<Inspected>(text_of(body.rest));
  // A new leader knows of no fault, and a new worker may have got one that was meant for the old.
  Faults& faults = database_.faults;
  if (!answers[from].is_killed) faults.wiped &= ~(1U << from);
  faults.killed = (faults.killed & ~(1U << from)) | (answers[from].is_killed ? 1U << from : 0);
  faults.isolated =
      (faults.isolated & ~(1U << from)) | (answers[from].is_isolated ? 1U << from : 0);
  for (const ClusterEvent& event : answers[from].events) database_.events.add(event);
}

std::vector<Founding> Inspection::foundings(uint32_t nodes) const {
  // A group of which nothing is left is not simply founded again, as it may have had rows.
  const Founding lost{1};
  std::vector<Founding> groups(1 + (nodes * ShardMap::shards_per_node), lost);
  for (const Inspected& answer : answers) {
    for (const GroupStatus& group : answer.groups) {
      const size_t index = group.state.shard + 1;
      // Those beyond the map hold nothing that is committed, unless a resize was.
      while (groups.size() <= index) groups.resize(groups.size() + ShardMap::shards_per_node);
      groups[index].number = std::max(groups[index].number, group.founding);
    }
  }
  return groups;
}

const GroupStatus* Inspection::find(Address node, int32_t shard, uint64_t founding) const {
  for (const GroupStatus& group : answers[node].groups) {
    if (group.state.shard == shard && group.founding == founding) return &group;
  }
  return nullptr;
}

std::vector<ReplicaState> Inspection::copies() const {
  if (database_.replicas == 1) return only_copies();
  const std::vector<Founding> groups = foundings(0);
  const auto shards = static_cast<int32_t>(database_.catalog()->shard_map.shards());
  std::vector<ReplicaState> copies;
  for (int32_t shard = catalog_shard; shard < shards && std::cmp_less(shard + 1, groups.size());
       ++shard) {
    const uint64_t founding = groups[shard + 1].number;
    const auto progress = [](const GroupStatus* group) {
      if (group == nullptr || group->members.voters.empty())
        return std::tuple<uint64_t, uint64_t>();
      return std::tuple(group->state.commit_index, group->state.last_index);
    };
    const GroupStatus* best = nullptr;
    for (Address node = 0; node < max_nodes; ++node) {
      const GroupStatus* group = find(node, shard, founding);
      if (progress(group) > progress(best)) best = group;
    }
    if (best == nullptr) continue;
    std::vector<Member> members = best->members.voters;
    members.append_range(best->members.learners);
    for (Address node = 0; node < max_nodes; ++node) {
      for (const Member member : members) {
        if (member.node != node) continue;
        const bool is_present = member.life == answers[node].life;
        const GroupStatus* group = is_present ? find(node, shard, founding) : nullptr;
        const Role role = is_present && !answers[node].is_killed ? Role::learner : Role::down;
        copies.push_back(group != nullptr ? group->state : ReplicaState{shard, node, role});
      }
    }
  }
  return copies;
}

/// No Raft runs, so there is no term and no index.
std::vector<ReplicaState> Inspection::only_copies() const {
  const Catalog& catalog = *database_.catalog();
  std::vector<ReplicaState> copies;
  for (uint32_t shard = 0; shard < catalog.shard_map.shards(); ++shard) {
    const Address node = catalog.shard_map.node_of_shard[shard];
    const bool is_down = ((database_.faults.killed | database_.lost_nodes()) >> node & 1U) != 0;
    ReplicaState& copy =
        copies.emplace_back(static_cast<int32_t>(shard), node, is_down ? Role::down : Role::leader);
    for (const auto& [name, table] : catalog.tables) {
      if (table->distribution != DistributionKind::replicated)
        copy.bytes += shard_total(*table, shard).bytes;
    }
  }
  return copies;
}

}  // namespace hotshard
