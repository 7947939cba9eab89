#include "node/replicas/replica_messages.h"

#include <algorithm>

#include "program/placement.h"

namespace hotshard {

void code(Codec& codec, SqlError& error) {
  codec(error.code, error.message, error.detail, error.hint);
}

bool Liveness::is_dead(RecordId id) const {
  return id <= last_record && !std::ranges::binary_search(records, id);
}

uint32_t Charter::span() const { return groups.size() / ShardMap::shards_per_node; }

std::vector<int32_t> Charter::nodes_of(int32_t shard, uint32_t without) const {
  const bool is_in_map = shard < static_cast<int32_t>(nodes * ShardMap::shards_per_node);
  return nodes_for(shard, is_in_map ? nodes : span(), replicas, without);
}

void Charter::code(Codec& codec) {
  codec(version, liveness.last_record, liveness.records, replicas, nodes, absent, groups,
        slow_factors);
}

void Status::code(Codec& codec) {
  codec(serial, charter_version, received_bytes, breaks, groups, trouble);
}

}  // namespace hotshard
