#include "canvas/layout/camera.h"

#include <algorithm>

namespace hotshard::canvas {

bool clamp_camera(Request& request, const Scene& scene) {
  const Point before = request.pan;
  request.pan.x = std::clamp(before.x, 0.0F, scene.overflow_x);
  request.pan.y = std::clamp(before.y, 0.0F, std::max(0.0F, scene.height - request.height));
  return request.pan.x != before.x || request.pan.y != before.y;
}

void zoom_camera(Request& request, const Scene& scene, float factor, Point anchor) {
  const float zoom = std::clamp(request.zoom * factor, scene.least_zoom, scene.most_zoom);
  const float growth = (zoom / request.zoom) - 1;
  request.zoom = zoom;
  if (scene.zooms_x)
    request.pan.x += growth * std::max(0.0F, request.pan.x + anchor.x - scene.zoom_origin.x);
  if (scene.zooms_y)
    request.pan.y += growth * std::max(0.0F, request.pan.y + anchor.y - scene.zoom_origin.y);
}

void fit_camera(Request& request, const Profile& profile) {
  request.pan = {};
  request.zoom = 1;
  for (;;) {
    const Scene scene = lay_out(profile, request);
    if ((scene.height <= request.height && scene.overflow_x < 1) ||
        request.zoom <= scene.least_zoom)
      return;
    const float step = scene.height > 3 * request.height ? 0.6F : 0.92F;
    request.zoom = std::max(scene.least_zoom, request.zoom * step);
  }
}

void reveal(Request& request, Rect rect) {
  const Rect wanted = rect.grown(12);
  request.pan.x += std::min(wanted.x, std::max(0.0F, wanted.right() - request.width));
  request.pan.y = std::min(wanted.y, std::max(request.pan.y, wanted.bottom() - request.height));
}

}  // namespace hotshard::canvas
