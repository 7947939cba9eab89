// The parts of the Cluster view. Each draws from the top of `area` and returns the y below itself.
#pragma once

#include "canvas/layout/load.h"
#include "canvas/model/cluster_story.h"

namespace hotshard::canvas {

/// A copy in the colour of its role. Returns the ink in which to write on it.
Ink draw_role(Sketch& sketch, Rect rect, Role role);

/// Nodes side by side, and a row for each shard. web/ui/parts.css lines its controls up with them.
float draw_copies(Sketch& sketch, Rect area, const Moment& moment);
float draw_history(Sketch& sketch, Rect area, const ClusterRecord& record, const Moment& moment);
float draw_write(Sketch& sketch, Rect area, std::span<const Journey> write);
float draw_elections(Sketch& sketch, Rect area, const Elections& elections);

}  // namespace hotshard::canvas
