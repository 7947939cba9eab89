// Panning and zooming. Each function changes a request, given the scene that it last produced.
#pragma once

#include "canvas/layout/view.h"

namespace hotshard::canvas {

/// Keeps the picture in sight. True if the request changed.
bool clamp_camera(Request& request, const Scene& scene);
/// What is under `anchor`, a point of the viewport, stays there.
void zoom_camera(Request& request, const Scene& scene, float factor, Point anchor);
/// The largest zoom, up to 1, at which the whole picture shows.
void fit_camera(Request& request, const Profile& profile);
/// Pans as little as brings `rect` into sight.
void reveal(Request& request, Rect rect);

}  // namespace hotshard::canvas
