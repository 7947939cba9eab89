#include "canvas/backend/painter.h"

#include <algorithm>
#include <cmath>

#include "canvas/backend/style.h"

namespace hotshard::canvas {

ImVec2 Painter::snapped(Point point) const {
  const ImVec2 exact = on_screen(point);
  return {std::round(exact.x * pixel_ratio_) / pixel_ratio_,
          std::round(exact.y * pixel_ratio_) / pixel_ratio_};
}

bool Painter::in_sight(Rect rect) const {
  return rect.grown(2).overlaps({0, request_.pan.y, request_.width, request_.height});
}

void Painter::paint(const Scene& scene) {
  // Anti-aliasing fades over one device pixel, not one CSS pixel.
  list_._FringeScale = 1 / pixel_ratio_;
  for (const Mark& mark : scene.marks) std::visit(*this, mark);
  for (const Label& label : scene.labels) {
    list_.AddText(font_of(label.font), line_height(label.font),
                  on_screen({label.rect.x, label.rect.y}), colour_of(label.ink, dark_),
                  label.text.c_str());
  }
}

void Painter::operator()(const Box& box) {
  if (!in_sight(box.rect)) return;
  const ImVec2 from = snapped({box.rect.x, box.rect.y});
  const ImVec2 to = snapped({box.rect.right(), box.rect.bottom()});
  const ImU32 colour = colour_of(box.ink, dark_, box.opacity);
  if (box.outline > 0) {
    list_.AddRect(from, to, colour, box.radius, 0, box.outline);
  } else {
    list_.AddRectFilled(from, to, colour, box.radius);
  }
}

void Painter::operator()(const Line& line) {
  constexpr float kDash = 3;
  constexpr float kDashPitch = 6;
  const Point delta{line.to.x - line.from.x, line.to.y - line.from.y};
  if (delta.x != 0 && delta.y != 0) {
    list_.PathLineTo(on_screen(line.from));
    list_.PathLineTo(on_screen(line.to));
    list_.PathStroke(colour_of(line.ink, dark_), 0, line.width);
    return;
  }
  // Level and upright lines are boxes, which stay sharp.
  const Point start{std::min(line.from.x, line.to.x), std::min(line.from.y, line.to.y)};
  const float length = std::abs(delta.x + delta.y);
  const int pieces = line.dashed ? static_cast<int>(std::ceil(length / kDashPitch)) : 1;
  for (int piece = 0; piece < pieces; piece++) {
    const float along = kDashPitch * static_cast<float>(piece);
    const float size = line.dashed ? std::min(kDash, length - along) : length;
    const Rect level{start.x + along, start.y - (line.width / 2), size, line.width};
    const Rect upright{start.x - (line.width / 2), start.y + along, line.width, size};
    (*this)(Box{.rect = delta.y == 0 ? level : upright, .ink = line.ink});
  }
}

void Painter::operator()(const Curve& curve) {
  const float extent = std::abs(curve.to.x - curve.from.x) + std::abs(curve.to.y - curve.from.y);
  const int segments = std::clamp(static_cast<int>(extent / 6), 1, 32);
  list_.AddBezierCubic(on_screen(curve.from), on_screen(curve.first_control),
                       on_screen(curve.second_control), on_screen(curve.to),
                       colour_of(curve.ink, dark_, curve.opacity), curve.width, segments);
}

void Painter::operator()(const Grid& grid) {
  if (!in_sight(grid.rect)) return;
  list_.AddCallback(shade_cells, &cell_commands_.emplace_back(&grid, colour_of(Ink::panel, dark_)));
  list_.PrimReserve(6, 4);
  list_.PrimRectUV(snapped({grid.rect.x, grid.rect.y}),
                   snapped({grid.rect.right(), grid.rect.bottom()}), {0, 0}, {1, 1},
                   colour_of(grid.ink, dark_));
  list_.AddCallback(ImDrawCallback_ResetRenderState, nullptr);
}

}  // namespace hotshard::canvas
