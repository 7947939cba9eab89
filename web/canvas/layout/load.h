// The parts of the Load view. Each draws from the top of `area` and returns the y below itself.
#pragma once

#include "canvas/layout/sketch.h"

namespace hotshard::canvas {

/// Room for "node 15" at the left of a lane or a bar.
constexpr float kWorkerColumn = 52;

/// How much to stretch rows and gaps, from 1 up, so that a few nodes still fill a tall picture.
float roominess(const Sketch& sketch);

void draw_worker_name(Sketch& sketch, Rect row, int node, int straggler);

struct TimeAxis {
  Rect plot;
  double first_ms = 0;
  double pixels_per_ms = 1;

  [[nodiscard]] float x_of(double time_ms) const {
    return plot.x + (plot.width * fraction((time_ms - first_ms) * pixels_per_ms, plot.width));
  }
  [[nodiscard]] double last_ms() const { return first_ms + (plot.width / pixels_per_ms); }
  [[nodiscard]] bool shows(double time_ms) const {
    return time_ms >= first_ms && time_ms <= last_ms();
  }
};

float draw_timeline(Sketch& sketch, Rect area, double now_ms);
/// One node's memory over time, in `row`, which starts left of the axis by kWorkerColumn.
void draw_memory_track(Sketch& sketch, Rect row, const TimeAxis& axis, double now_ms);
float draw_memory_holders(Sketch& sketch, Rect area);
float draw_exchange(Sketch& sketch, Rect area);
float draw_shards(Sketch& sketch, Rect area);

}  // namespace hotshard::canvas
