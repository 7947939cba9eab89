// A cluster's past, rebuilt by applying its events to the state before them.
#pragma once

#include <span>

#include "canvas/model/cluster.h"

namespace hotshard::canvas {

void apply(Cluster& cluster, const ClusterEvent& event);

/// How things stood at one step of the replay.
struct Moment {
  Cluster cluster;
  /// All that has happened so far, and the end of it that this step adds. Both view the record.
  std::span<const ClusterEvent> past;
  std::span<const ClusterEvent> fresh;
  /// How many steps there are.
  int steps = 0;
};

/// A step is a run of events of one kind, such as the followers storing one write. For a step that
/// there is not, gives the present as the engine reported it, with nothing fresh.
Moment moment_at(const ClusterRecord& record, int step);

}  // namespace hotshard::canvas
