// The two stories that the Cluster view tells in detail: the last write, and one shard's elections.
#pragma once

#include "canvas/model/cluster_replay.h"

namespace hotshard::canvas {

/// One log entry's way from a shard leader to its followers.
struct Journey {
  struct Arrival {
    int node = 0;
    /// Absent while the follower lacks the entry.
    std::optional<double> stored_ms;
  };

  ClusterEvent append;
  std::vector<Arrival> followers;
  std::optional<double> committed_ms;
  std::size_t majority = 0;
};

/// The last entry that a statement wrote to a shard, and then the catalog's entry that made it part
/// of a table. Either may be missing.
std::vector<Journey> last_write(const ClusterRecord& record, const Moment& moment,
                                std::optional<int> only_shard);

struct Elections {
  /// An event of an election, or a fault that touched the group, and the group after it.
  struct Turn {
    ClusterEvent event;
    Group group;
  };

  int shard = kCatalog;
  Group before;
  std::vector<Turn> turns;
};

/// Those of `only_shard`, or else of the shard that held one last. A node that keeps asking for
/// votes takes one turn.
std::optional<Elections> last_elections(const ClusterRecord& record, const Moment& moment,
                                        std::optional<int> only_shard);

}  // namespace hotshard::canvas
