// What filled one node's memory.
#pragma once

#include <vector>

#include "canvas/model/profile.h"

namespace hotshard::canvas {

struct MemoryHolder {
  int operator_index = 0;
  double bytes = 0;
};

struct MemoryStory {
  int node = 0;
  /// The operators that held a notable part, each at its peak, the largest first.
  std::vector<MemoryHolder> holders;
  /// False where their peaks add up to more than the node ever held, so they came in turn.
  bool at_once = true;
};

int fullest_node(const Profile& profile);
bool ran_out_of_memory(const Profile& profile);
/// True where the run came near enough to the limit on a node for that to be worth a picture.
bool memory_matters(const Profile& profile);
/// Of the selected node, or else the one that ran out, or the fullest. The profile must have a
/// node.
MemoryStory memory_story(const Profile& profile, int selected_node);

}  // namespace hotshard::canvas
