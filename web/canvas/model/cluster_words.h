// What the Cluster view shows, in sentences.
#pragma once

#include "canvas/model/cluster_story.h"
#include "canvas/model/words.h"

namespace hotshard::canvas {

/// "shard 6" or "the catalog".
std::string shard_name(int shard);

/// How the cluster stands, with the gravest first, and then what it has been through.
Sentences cluster_words(const Moment& moment, std::span<const Journey> write);

/// What one step of the replay adds.
std::string step_sentence(std::span<const ClusterEvent> fresh);

/// Everything known of a node or a Raft group. Empty if the cluster has no such item.
std::string describe(const Cluster& cluster, Item item);

}  // namespace hotshard::canvas
