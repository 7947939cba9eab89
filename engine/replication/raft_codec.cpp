// What replicas send, as bytes.
#include "base/codec.h"
#include "replication/raft.h"

namespace hotshard {

void Member::code(Codec& codec) { codec(node, life); }

void Membership::code(Codec& codec) { codec(voters, learners); }

void LogEntry::code(Codec& codec) { codec(term, data, members); }

void RaftMessage::code(Codec& codec) {
  codec(kind, to, index, log_term, yes, commit, term, from, entries);
}

void ReplicaState::code(Codec& codec) {
  codec(shard, node, role, term, commit_index, last_index, bytes);
}

void ClusterEvent::code(Codec& codec) { codec(kind, node, shard, term, index, peer, wall_ms); }

}  // namespace hotshard
