// Turns a scene into an ImGui draw list.
#pragma once

#include <imgui.h>

#include <deque>

#include "canvas/backend/renderer.h"
#include "canvas/layout/view.h"

namespace hotshard::canvas {

/// The list refers to the scene and to this painter until the frame has been rendered.
class Painter {
 public:
  Painter(ImDrawList& list, const Request& request, bool dark, float pixel_ratio)
      : list_(list), request_(request), dark_(dark), pixel_ratio_(pixel_ratio) {}

  void paint(const Scene& scene);

  void operator()(const Box& box);
  void operator()(const Line& line);
  void operator()(const Curve& curve);
  void operator()(const Grid& grid);

 private:
  [[nodiscard]] ImVec2 on_screen(Point point) const { return {point.x, point.y - request_.pan.y}; }
  /// On a boundary between device pixels, so that an edge is sharp.
  [[nodiscard]] ImVec2 snapped(Point point) const;
  [[nodiscard]] bool in_sight(Rect rect) const;

  ImDrawList& list_;
  const Request& request_;
  bool dark_;
  float pixel_ratio_;
  std::deque<CellCommand> cell_commands_;
};

}  // namespace hotshard::canvas
