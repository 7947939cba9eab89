// A picture as plain data: what a view's layout produces and the painter draws. Units are CSS
// pixels.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "canvas/model/words.h"

namespace hotshard::canvas {

/// Marks smaller than this are merged with their neighbours.
constexpr float kSmallestMark = 3;

/// The strip at the right edge that labels keep clear of.
constexpr float kScrollbarWidth = 10;

struct Point {
  float x = 0;
  float y = 0;
};

struct Rect {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  [[nodiscard]] float right() const { return x + width; }
  [[nodiscard]] float bottom() const { return y + height; }
  [[nodiscard]] Point centre() const { return {x + (width / 2), y + (height / 2)}; }
  [[nodiscard]] Rect grown(float by) const {
    return {x - by, y - by, width + (2 * by), height + (2 * by)};
  }
  [[nodiscard]] bool contains(Point point) const {
    return point.x >= x && point.x < right() && point.y >= y && point.y < bottom();
  }
  [[nodiscard]] bool overlaps(const Rect& other) const {
    return x < other.right() && other.x < right() && y < other.bottom() && other.y < bottom();
  }
};

/// A colour by its role; the theme gives the value.
enum class Ink : std::uint8_t {
  paper,
  panel,
  rule,
  quiet,
  muted,
  text,
  on_colour,
  accent,
  hot,
  scan,
  join,
  aggregate,
  sort,
  motion
};

enum class Font : std::uint8_t { small, strong, headline };

constexpr float line_height(Font font) {
  if (font == Font::small) return 14;
  return font == Font::strong ? 15 : 18;
}

struct Box {
  Rect rect;
  Ink ink = Ink::quiet;
  float opacity = 1;
  float radius = 0;
  /// Zero fills the box.
  float outline = 0;
};

struct Line {
  Point from;
  Point to;
  Ink ink = Ink::rule;
  float width = 1;
  bool dashed = false;
};

/// A cubic Bézier curve.
struct Curve {
  Point from;
  Point first_control;
  Point second_control;
  Point to;
  Ink ink = Ink::quiet;
  float opacity = 1;
  float width = 1;
};

/// Dense cells, row by row, each shaded from the panel's colour (0) to `ink` (255) by one shader.
struct Grid {
  Rect rect;
  int columns = 0;
  std::vector<std::uint8_t> cells;
  Ink ink = Ink::accent;
};

struct Label {
  Rect rect;
  std::string text;
  Font font = Font::small;
  Ink ink = Ink::text;
};

struct Target {
  Rect rect;
  Item item;
};

using Mark = std::variant<Box, Line, Curve, Grid>;

struct Scene {
  /// In drawing order, beneath the labels.
  std::vector<Mark> marks;
  std::vector<Label> labels;
  /// In keyboard order, including those that are scrolled out of sight.
  std::vector<Target> targets;
  Sentences findings;
  /// Set when there is nothing to draw: the lesson that would fill this view.
  std::string suggested_lesson;

  float height = 0;
  /// How far the zoomed part reaches beyond the right edge.
  float overflow_x = 0;
  /// Zooming stretches the picture away from this point, along these axes.
  Point zoom_origin;
  bool zooms_x = false;
  bool zooms_y = false;
  float least_zoom = 1;
  float most_zoom = 1;

  /// The last step of the replay, and what the current one shows.
  int steps = 0;
  std::string caption;
};

}  // namespace hotshard::canvas
