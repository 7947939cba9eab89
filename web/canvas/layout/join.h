// The parts of the Join view. Each draws from the top of `area` and returns the y below itself.
#pragma once

#include "canvas/layout/sketch.h"
#include "canvas/model/join_story.h"

namespace hotshard::canvas {

/// The node that the view follows, and how far its replay has come.
struct JoinReplay {
  const Counters& node;
  JoinStory story;
  /// The index of the last event that has happened.
  int step = 0;
  bool finished = true;
};

/// A join with no loop: its batches in turn, each with its own part of the probe side.
float draw_single_pass(Sketch& sketch, Rect area, const JoinReplay& replay);
/// The looped batch: its fragments in turn, and the probe side's match bits after each.
float draw_fragment_loop(Sketch& sketch, Rect area, const JoinReplay& replay);

}  // namespace hotshard::canvas
