// The Expressions view with its switch on: what an engine that copies shared nodes would build.
#include <algorithm>
#include <map>
#include <utility>

#include "canvas/layout/expressions.h"
#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

constexpr int kMostLevels = 14;

/// One copy of a node, and the part of the width that its subtree fills.
struct Copy {
  int index = 0;
  float left = 0;
  float width = 0;
};

/// How many nodes the tree has on each level.
std::vector<double> level_counts(const std::vector<Expression>& expressions, int root) {
  std::vector<double> counts;
  for (std::map<int, double> copies{{root, 1}}; !copies.empty() && counts.size() < kMostLevels;) {
    std::map<int, double> next;
    counts.push_back(0);
    for (const auto& [index, count] : copies) {
      counts.back() += count;
      for (const int argument : expressions[index].arguments) next[argument] += count;
    }
    copies = std::move(next);
  }
  return counts;
}

/// About how wide each node's subtree would like to be. In a tree that cannot fit anyway, that is
/// capped, or its small branches would get nothing.
std::vector<float> wanted_widths(const std::vector<Expression>& expressions, int root, float room) {
  constexpr float kLetterWidth = 6;
  constexpr float kLargeTreeCap = 280;
  std::vector<float> widths;
  for (const Expression& expression : expressions) {
    float below = 0;
    for (const int argument : expression.arguments) below += widths[argument];
    const auto letters =
        static_cast<float>((expression.alias.empty() ? expression.label : expression.alias).size());
    widths.push_back(std::min(std::max(below, 16 + (kLetterWidth * letters)), 4 * room));
  }
  if (widths[root] > 2 * room) {
    for (float& width : widths) width = std::min(width, kLargeTreeCap);
  }
  return widths;
}

/// Shares a copy's width among its arguments.
void unfold(const std::vector<Expression>& expressions, const std::vector<float>& widths,
            const Copy& copy, std::vector<Copy>& arguments) {
  float whole = 0;
  for (const int argument : expressions[copy.index].arguments) whole += widths[argument];
  for (float left = copy.left; const int argument : expressions[copy.index].arguments) {
    arguments.push_back({argument, left, copy.width * widths[argument] / whole});
    left += arguments.back().width;
  }
}

/// Copies too narrow to tell apart are drawn as solid runs.
void draw_level(Sketch& sketch, const std::vector<Copy>& level, float y, float height) {
  Rect run{0, y + (height / 2) - 3, 0, 6};
  const auto finish_run = [&] {
    if (run.width > 0) sketch.add(Box{.rect = run, .ink = Ink::hot, .opacity = 0.85F});
  };
  for (const Copy& copy : level) {
    if (copy.width >= 2 * kSmallestMark) {
      const float width = pill_width(sketch, copy.index, std::min(copy.width - 2, 200.0F), false);
      const float tall = std::min(height, std::max(6.0F, width));
      const Rect rect{copy.left + ((copy.width - width) / 2), y + ((height - tall) / 2), width,
                      tall};
      draw_expression(sketch, rect, copy.index, 1);
      sketch.target(rect, {Item::Kind::expression, copy.index});
    } else if (run.width > 0 && copy.left <= run.right() + 1) {
      run.width = std::max(run.width, copy.left + copy.width - run.x);
    } else {
      finish_run();
      run = {copy.left, run.y, std::max(kSmallestMark, copy.width), run.height};
    }
  }
  finish_run();
}

}  // namespace

void draw_unfolded(Sketch& sketch, Rect area) {
  constexpr float kCountColumn = 74;
  const std::vector<Expression>& expressions = sketch.profile.expressions;
  const std::vector<double> sizes = tree_sizes(sketch.profile);
  const int root = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
  const std::vector<double> counts = level_counts(expressions, root);
  Scene& scene = sketch.scene;
  scene.least_zoom = 0.4F;
  scene.steps = static_cast<int>(counts.size()) - 1;
  const int last_level =
      sketch.request.step < 0 ? scene.steps : std::min(sketch.request.step, scene.steps);
  scene.caption = "level " + std::to_string(last_level + 1);

  const float pitch =
      std::clamp((sketch.request.height - area.y - 44) / static_cast<float>(counts.size()), 22.0F,
                 62.0F) *
      sketch.request.zoom;
  const float height = std::min(20.0F, pitch * 0.68F);
  std::vector<Copy> level{{root, area.x, area.width - kCountColumn}};
  const std::vector<float> widths = wanted_widths(expressions, root, level[0].width);
  double shown = 0;
  float y = area.y;
  for (int depth = 0; depth <= last_level; depth++, y += pitch) {
    std::vector<Copy> next;
    for (const Copy& copy : level) {
      const std::size_t first = next.size();
      // Copies within one pixel look alike however far they unfold, so one stands for them all.
      if (copy.width >= 1) {
        unfold(expressions, widths, copy, next);
      } else if (sizes[copy.index] > kMostLevels) {
        next.push_back(copy);
      }
      if (depth == last_level || copy.width < 4 * kSmallestMark) continue;
      for (const Copy& argument : std::span(next).subspan(first)) {
        sketch.add(Line{{copy.left + (copy.width / 2), y + (height / 2)},
                        {argument.left + (argument.width / 2), y + pitch + (height / 2)},
                        Ink::quiet});
      }
    }
    draw_level(sketch, level, y, height);
    sketch.text({area.right(), y + (height / 2)}, format_count(counts[depth], "node"),
                {.align = Align::right});
    shown += counts[depth];
    level = std::move(next);
  }
  if (sizes[root] > shown) {
    y = sketch.paragraph({area.x, y, area.width, 0},
                         "and " + format_count(sizes[root] - shown) + " more nodes below these",
                         {.font = Font::strong, .ink = Ink::hot, .align = Align::centre});
  }
  scene.height = y + 8;
}

}  // namespace hotshard::canvas
