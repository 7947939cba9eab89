// The Expressions view: the DAG in layers, inputs at the top, beside the size of the unshared tree.
#include "canvas/layout/expressions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

constexpr double kLargestCount = 1e308;

using Layers = std::vector<std::vector<int>>;

/// A node sits one layer below its deepest argument, and a column or constant just above its first
/// user.
Layers layers_of(const std::vector<Expression>& expressions) {
  const int count = static_cast<int>(expressions.size());
  std::vector<int> depth(count);
  std::vector<int> first_use(count, count);
  for (int index = 0; index < count; index++) {
    for (const int argument : expressions[index].arguments)
      depth[index] = std::max(depth[index], depth[argument] + 1);
    for (const int argument : expressions[index].arguments)
      first_use[argument] = std::min(first_use[argument], depth[index]);
  }
  Layers layers(*std::ranges::max_element(depth) + 1);
  for (const bool leaves : {false, true}) {
    for (int index = 0; index < count; index++) {
      if (expressions[index].arguments.empty() != leaves) continue;
      layers[leaves && first_use[index] < count ? first_use[index] - 1 : depth[index]].push_back(
          index);
    }
  }
  return layers;
}

float log_fraction(double count, double whole) {
  return fraction(std::log(count + 1), std::log(whole + 1));
}

float draw_sizes(Sketch& sketch, Rect area) {
  constexpr float kNameColumn = 92;
  const Profile& profile = sketch.profile;
  const std::string shared = format_count(profile.dag_nodes, "node") + ", " +
                             format_bytes(profile.wasm_bytes) + " of code";
  const std::string unshared = format_count(profile.tree_nodes, "node");
  const double scale = std::max(sketch.request.scales.tree_nodes, profile.dag_nodes);
  const float room = area.width - kNameColumn - 12;
  const float dag_share = std::max(0.01F, log_fraction(profile.dag_nodes, scale));
  const float length = std::max(20.0F, std::min(room - sketch.measure(unshared),
                                                (room - sketch.measure(shared)) / dag_share));
  const auto bar = [&](float y, const char* name, double nodes, const std::string& value, Ink ink) {
    const Rect rect{area.x + kNameColumn, y + 2,
                    std::max(kSmallestMark, length * log_fraction(nodes, scale)), 13};
    sketch.text({area.x, rect.centre().y}, name);
    sketch.add(Box{.rect = rect, .ink = ink, .radius = 2});
    sketch.text({rect.right() + 6, rect.centre().y}, value, {.ink = Ink::text});
  };
  bar(area.y, "DAG, measured", profile.dag_nodes, shared, Ink::accent);
  bar(area.y + 18, "tree, computed", profile.tree_nodes, unshared, Ink::hot);
  const std::array legend{
      LegendEntry{"shared, with its uses", Ink::accent}, LegendEntry{"used once", Ink::rule},
      LegendEntry{sketch.request.unfolded ? "too many to draw" : "a node's size as a tree",
                  Ink::hot},
      LegendEntry{"(bars are on log scales)", Ink::paper}};
  return sketch.legend({area.x, area.y + 40, area.width, 0}, legend);
}

class DagPicture {
 public:
  DagPicture(Sketch& sketch, Rect area, const Layers& layers)
      : sketch_(sketch),
        layers_(layers),
        rects_(sketch.profile.expressions.size()),
        layer_of_(rects_.size()) {
    const float zoom = sketch.request.zoom;
    const float gauge_width = area.width > 480 ? 190 : 84;
    graph_ = {area.x + 8, area.y, area.width - gauge_width - 20, 0};
    gauge_ = {area.right() - gauge_width, area.y, gauge_width, 0};
    pitch_ = {std::max(kSmallestMark, 150 * zoom), (layers.size() > 8 ? 38.0F : 54.0F) * zoom};
    height_ = std::max(kSmallestMark, std::min(22 * std::sqrt(zoom), pitch_.y * 0.8F));
    float y = area.y;
    for (int layer = 0; std::cmp_less(layer, layers.size()); layer++) {
      tops_.push_back(y);
      y = place(layer, y);
    }
    sketch.scene.height = y + kMargin;
  }

  /// Layers after `last_layer` are faint: the replay has not reached them.
  void draw(int last_layer, const std::vector<double>& sizes) {
    const auto opacity = [&](int index) { return layer_of_[index] <= last_layer ? 1 : 0.2F; };
    if (pitch_.y >= 2 * kSmallestMark) {
      for (int index = 0; std::cmp_less(index, rects_.size()); index++)
        draw_edges(index, opacity(index));
    }
    // Zoomed far out, layers share a row of pixels, and only the first of them is drawn.
    float drawn_y = -kSmallestMark;
    int drawn_layer = 0;
    for (int layer = 0; std::cmp_less(layer, layers_.size()); layer++) {
      double largest = 0;
      for (const int index : layers_[layer]) {
        const Rect rect = rects_[index];
        sketch_.target(rect, {Item::Kind::expression, index});
        largest = std::max(largest, sizes[index]);
        if (rect.y >= drawn_y + kSmallestMark)
          std::tie(drawn_y, drawn_layer) = std::pair(rect.y, layer);
        if (rect.y == drawn_y && sketch_.in_sight(rect.y, rect.bottom()))
          draw_expression(sketch_, rect, index, opacity(index));
      }
      if (drawn_layer == layer && layer <= last_layer) draw_gauge(tops_[layer], largest);
    }
  }

 private:
  /// Puts each node near its arguments, wraps a wide layer, and returns the y below it.
  float place(int layer, float y) {
    std::vector<std::pair<float, int>> order;
    for (const int index : layers_[layer]) {
      const std::vector<int>& arguments = sketch_.profile.expressions[index].arguments;
      float x = arguments.empty() ? graph_.right() : 0;
      for (const int argument : arguments)
        x += rects_[argument].centre().x / static_cast<float>(arguments.size());
      order.emplace_back(x, index);
    }
    std::ranges::sort(order);
    const auto columns =
        static_cast<std::size_t>(std::max(1.0F, graph_.width / (pitch_.x * 0.72F)));
    for (std::size_t first = 0; first < order.size(); first += columns, y += pitch_.y) {
      const std::size_t count = std::min(columns, order.size() - first);
      const float pitch = std::max(
          kSmallestMark, std::min(pitch_.x * 1.25F, graph_.width / static_cast<float>(count)));
      const float width = std::max(kSmallestMark, pitch * 0.9F);
      // A lone node leans to one side by turns, which leaves a straight path for edges that pass
      // it.
      const float lean =
          count == 1 && layers_.size() > 8
              ? std::min(pitch / 2, (graph_.width - pitch) / 2) * (layer % 2 == 0 ? -1.0F : 1.0F)
              : 0;
      float x = graph_.centre().x - (pitch * static_cast<float>(count) / 2) + lean;
      for (std::size_t position = first; position < first + count; position++, x += pitch) {
        rects_[order[position].second] = {x, y, width, height_};
        layer_of_[order[position].second] = layer;
      }
    }
    return y;
  }

  /// Where an edge meets `own`: on the side towards `other`, so that edges do not cross needlessly.
  static float port(Rect own, Rect other) {
    return std::clamp(other.centre().x, own.x + (own.width * 0.2F), own.x + (own.width * 0.8F));
  }

  void draw_edges(int index, float opacity) {
    const Rect user = rects_[index];
    const std::vector<int>& arguments = sketch_.profile.expressions[index].arguments;
    for (const int argument : arguments) {
      const Rect source = rects_[argument];
      const Point from{port(source, user), source.bottom()};
      const Point to{port(user, source), user.y};
      const bool is_long = to.y - from.y > 4 * pitch_.y;
      if (!sketch_.in_sight(is_long ? to.y - pitch_.y : from.y, to.y)) continue;
      const int selected = sketch_.request.selected_expression;
      const bool is_selected = index == selected || argument == selected;
      Ink ink =
          sketch_.profile.expressions[argument].uses > 1 && !is_long ? Ink::accent : Ink::quiet;
      if (is_selected) ink = Ink::text;
      const float bend = std::min((to.y - from.y) * 0.7F, 1.2F * pitch_.y);
      Curve edge{from,    {from.x, from.y + bend}, {to.x, to.y - bend}, to, ink,
                 opacity, is_selected ? 2 : 1.25F};
      if (is_long) {
        // It arrives from the side, so that it is not taken for an edge from the node above.
        const float rail = graph_.right() + 8;
        edge.first_control = {rail, from.y};
        edge.second_control = {rail, to.y - pitch_.y};
        edge.opacity *= is_selected ? 1 : 0.35F;
      }
      sketch_.add(edge);
    }
  }

  void draw_gauge(float y, double size) {
    if (!sketch_.in_sight(y, y + height_)) return;
    const std::string count = format_count(size);
    const float room = gauge_.width - (gauge_.width > 100 ? 70.0F : 60.0F);
    const float thickness = std::min(height_, 10.0F);
    const Rect bar{
        gauge_.x, y + ((height_ - thickness) / 2),
        std::max(kSmallestMark, room * log_fraction(size, sketch_.request.scales.tree_nodes)),
        thickness};
    sketch_.add(Box{.rect = bar, .ink = Ink::hot, .opacity = 0.85F});
    if (y < labelled_y_ + 18) return;
    if (sketch_.text({bar.right() + 5, bar.centre().y}, count)) labelled_y_ = y;
  }

  Sketch& sketch_;
  const Layers& layers_;
  std::vector<Rect> rects_;
  std::vector<int> layer_of_;
  std::vector<float> tops_;
  Rect graph_;
  Rect gauge_;
  Point pitch_;
  float height_ = 0;
  float labelled_y_ = -100;
};

}  // namespace

std::vector<double> tree_sizes(const Profile& profile) {
  std::vector<double> sizes;
  sizes.reserve(profile.expressions.size());
  for (const Expression& expression : profile.expressions) {
    double size = 1;
    for (const int argument : expression.arguments)
      size = std::min(kLargestCount, size + sizes[argument]);
    sizes.push_back(size);
  }
  return sizes;
}

void draw_expression(Sketch& sketch, Rect rect, int index, float opacity) {
  const Expression& expression = sketch.profile.expressions[index];
  const bool is_shared = expression.uses > 1;
  const bool is_selected = index == sketch.request.selected_expression;
  if (rect.height < 14 || rect.width < 22) {
    const Ink ink = is_shared ? Ink::accent : Ink::quiet;
    sketch.add(Box{.rect = rect,
                   .ink = is_selected ? Ink::text : ink,
                   .opacity = opacity,
                   .radius = rect.height > 6 ? 3.0F : 0.0F});
    return;
  }
  sketch.add(Box{.rect = rect, .ink = Ink::paper, .radius = 6});
  sketch.add(Box{.rect = rect,
                 .ink = is_shared ? Ink::accent : Ink::rule,
                 .opacity = opacity * (is_shared ? 0.2F : 0.5F),
                 .radius = 6});
  if (is_shared || is_selected)
    sketch.add(
        Box{rect, is_selected ? Ink::text : Ink::accent, opacity, 6, is_selected ? 2.5F : 1.25F});
  if (opacity < 1) return;

  // What does not fit is left out: first the type, then the uses, then the operation of a named
  // node.
  const float y = rect.centre().y;
  const float left = rect.x + (rect.width > 60 ? 7.0F : 1.0F);
  const float right = rect.right() - (left - rect.x);
  std::string name = expression.alias.empty() || expression.alias == expression.label
                         ? expression.label
                         : expression.alias + " = " + expression.label;
  if (!expression.alias.empty() && sketch.measure(name) > right - left - 16)
    name = expression.alias;
  const std::string uses = is_shared ? "×" + format_count(expression.uses) : "";
  const float spare = right - left - sketch.measure(name) - 6;
  const float uses_width = is_shared ? sketch.measure(uses) + 5 : 0;
  if (spare < uses_width) {
    sketch.text({rect.centre().x, y}, name,
                {.ink = Ink::text, .align = Align::centre, .most_width = right - left});
    return;
  }
  sketch.text({left, y}, name, {.ink = Ink::text});
  sketch.text({right, y}, uses, {.ink = Ink::accent, .align = Align::right});
  if (sketch.measure(expression.type) <= spare - uses_width)
    sketch.text({right - uses_width, y}, expression.type, {.align = Align::right});
}

void draw_expressions(Sketch& sketch) {
  Scene& scene = sketch.scene;
  const float top =
      draw_sizes(sketch, sketch.page(sketch.headline(expression_findings(sketch.profile)))) + 12;
  scene.zooms_y = true;
  scene.zoom_origin = {0, top};
  scene.most_zoom = 2;
  if (sketch.request.unfolded) return draw_unfolded(sketch, sketch.page(top));

  const Layers layers = layers_of(sketch.profile.expressions);
  const std::vector<double> sizes = tree_sizes(sketch.profile);
  scene.least_zoom = std::min(0.5F, 4 / static_cast<float>(sketch.profile.expressions.size()));
  scene.steps = static_cast<int>(layers.size()) - 1;
  const int last_layer =
      sketch.request.step < 0 ? scene.steps : std::min(sketch.request.step, scene.steps);
  scene.caption =
      "layer " + std::to_string(last_layer + 1) + " of " + std::to_string(layers.size());
  DagPicture(sketch, sketch.page(top), layers).draw(last_layer, sizes);
}

}  // namespace hotshard::canvas
