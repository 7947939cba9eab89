// The parts of the Expressions view.
#pragma once

#include "canvas/layout/sketch.h"

namespace hotshard::canvas {

constexpr float kNarrowestPill = 20;
constexpr float kLowestPill = 14;

/// How many nodes each expression would be with nothing shared.
std::vector<double> tree_sizes(const Profile& profile);
/// An operator such as `+`, whose label names its operands.
bool is_infix(const Expression& expression);
/// The width, at most `room`, that a node's text needs.
float pill_width(const Sketch& sketch, int index, float room, bool with_type);
/// A pill with the node's name, or a plain mark where there is no room for one.
void draw_expression(Sketch& sketch, Rect rect, int index, float opacity);
/// The first levels of the largest expression as a tree, with every shared node copied out.
void draw_unfolded(Sketch& sketch, Rect area);

}  // namespace hotshard::canvas
