// The parts of the Load view. Each draws from the top of `area` and returns the y below itself.
#pragma once

#include "canvas/layout/sketch.h"

namespace hotshard::canvas {

/// Room for "node 15" at the left of a lane or a bar.
constexpr float kWorkerColumn = 52;

/// How much to stretch rows and gaps, from 1 up, so that a few nodes still fill a tall picture.
float roominess(const Sketch& sketch);

void draw_worker_name(Sketch& sketch, Rect row, int node, int straggler);

float draw_timeline(Sketch& sketch, Rect area, double now_ms);
float draw_exchange(Sketch& sketch, Rect area);
float draw_shards(Sketch& sketch, Rect area);

}  // namespace hotshard::canvas
