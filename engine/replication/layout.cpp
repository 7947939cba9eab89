#include "replication/layout.h"

#include <algorithm>

#include "program/placement.h"

namespace hotshard {

std::vector<int32_t> nodes_for(int32_t shard, uint32_t nodes, uint32_t replicas, uint32_t absent) {
  const auto number = static_cast<uint32_t>(std::max(shard, 0));
  const uint32_t home = number / ShardMap::shards_per_node;
  const uint32_t turn = number % ShardMap::shards_per_node;
  std::vector<int32_t> chosen;
  for (uint32_t step = 0; step < nodes && chosen.size() < replicas; ++step) {
    const uint32_t node = step == 0 ? home : (home + 1 + ((turn + step - 1) % (nodes - 1))) % nodes;
    if ((absent >> node & 1U) == 0) chosen.push_back(static_cast<int32_t>(node));
  }
  return chosen;
}

Arrangement arrange(Raft& leader, std::span<const Member> wanted, uint32_t replicas,
                    bool may_hand_over) {
  if (!leader.can_change_members()) return Arrangement::working;
  const Membership members = leader.members();
  const auto is_wanted = [&](Member member) { return std::ranges::contains(wanted, member); };

  for (const Member learner : members.learners) {
    if (!is_wanted(learner)) {
      leader.remove(learner);
    } else if (leader.is_current(learner)) {
      leader.promote(learner);
    }
    return Arrangement::working;
  }
  if (members.voters.size() > replicas) {
    // One that has fallen silent goes before one that only stands in the wrong place.
    for (const bool takes_current : {false, true}) {
      for (const Member voter : members.voters) {
        if (voter == leader.self() || is_wanted(voter) || leader.is_current(voter) != takes_current)
          continue;
        leader.remove(voter);
        return Arrangement::working;
      }
    }
  }
  bool are_current = true;
  for (const Member member : wanted) {
    if (!members.has(member)) {
      leader.add_learner(member);
      return Arrangement::working;
    }
    are_current = are_current && (member == leader.self() || leader.is_current(member));
  }
  if (wanted.empty() || wanted[0] == leader.self() || !leader.is_current(wanted[0]))
    return are_current ? Arrangement::settled : Arrangement::working;
  if (may_hand_over) leader.hand_over(wanted[0]);
  return Arrangement::awaits_handover;
}

}  // namespace hotshard
