// Where a shard's copies belong, and the steps by which its leader takes them there.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "replication/raft.h"

namespace hotshard {

/// The nodes that should hold the shard, and of which the first should lead it: its home, and then
/// others in an order that differs between the home's shards, so that they share its load when it
/// fails. `absent` has a bit for each node to leave out.
std::vector<int32_t> nodes_for(int32_t shard, uint32_t nodes, uint32_t replicas, uint32_t absent);

enum class Arrangement : uint8_t {
  settled,  ///< there is nothing to do with the nodes that can be heard
  working,
  awaits_handover  ///< only its leadership is still in the wrong place
};

/// Takes at most one step. `wanted` has those of nodes_for that can be heard, in their present
/// lives. A new member joins before the one that it replaces leaves, so a majority is never
/// smaller.
Arrangement arrange(Raft& leader, std::span<const Member> wanted, uint32_t replicas,
                    bool may_hand_over);

}  // namespace hotshard
