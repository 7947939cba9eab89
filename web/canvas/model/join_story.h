// What one hash join did on one node, read from its events.
#pragma once

#include <string>
#include <vector>

#include "canvas/model/profile.h"

namespace hotshard::canvas {

struct JoinStory {
  int batches = 1;
  /// The build side's size in each batch, as far as the events tell.
  std::vector<double> batch_bytes;
  /// The batch with the most fragments, or -1 if the join never looped.
  int looped_batch = -1;
  /// Empty where no one key was to blame.
  std::string key;
  int fragments = 0;
  double looped_bytes = 0;
  /// The probe rows of the looped batch, each read once per fragment.
  double probe_rows = 0;
  /// Indexes of the looped batch's fragment events.
  std::vector<int> fragment_events;
  /// The index of its last pass, or -1.
  int unmatched_event = -1;
};

JoinStory story_of(const Counters& join);

/// The join to show: the selected operator if it is one, else the one that was pressed hardest. -1
/// if none.
int telling_join(const Profile& profile, int only);
/// The node to follow: the selected one, else the one that was pressed hardest.
const Counters& telling_node(const Operator& join, int selected_node);
std::string describe_event(const JoinEvent& event);

}  // namespace hotshard::canvas
