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
/// user. One that no expression uses goes last.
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
      const int leaf_layer =
          first_use[index] < count ? first_use[index] - 1 : static_cast<int>(layers.size()) - 1;
      layers[leaves ? leaf_layer : depth[index]].push_back(index);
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
      LegendEntry{sketch.request.unfolded ? "a copy of a shared node" : "shared, with its uses",
                  Ink::accent},
      LegendEntry{"used once", Ink::rule},
      LegendEntry{sketch.request.unfolded ? "too many to draw" : "a node's size as a tree",
                  Ink::hot},
      LegendEntry{"(bars are on log scales)", Ink::paper}};
  return sketch.legend({area.x, area.y + 40, area.width, 0}, legend);
}

/// A deep, narrow DAG is folded into columns, like a newspaper's, if that shows all of it at once.
struct Folding {
  int columns = 1;
  int rows_per_column = 0;
  std::size_t nodes_per_row = 1;
  float row_pitch = 0;
};

Folding fold(const Layers& layers, Rect area, float gauge_width, float zoom) {
  constexpr float kNarrowestColumn = 168;
  constexpr float kNarrowestNode = 108;
  constexpr float kTightestPitch = 22;
  const auto folded = [&](int columns) {
    const float width =
        columns == 1 ? area.width - gauge_width : area.width / static_cast<float>(columns);
    const auto per_row = static_cast<std::size_t>(
        std::max(1.0F, width / std::max(kSmallestMark, kNarrowestNode * zoom)));
    std::size_t rows = 0;
    for (const std::vector<int>& layer : layers) rows += (layer.size() + per_row - 1) / per_row;
    const int per_column = (static_cast<int>(rows) + columns - 1) / columns;
    return Folding{columns, per_column, per_row, area.height / static_cast<float>(per_column)};
  };
  const int most_columns = zoom == 1 ? static_cast<int>(area.width / kNarrowestColumn) : 0;
  for (int columns = 1; columns <= most_columns; columns++) {
    Folding folding = folded(columns);
    if (folding.row_pitch < (columns == 1 ? 30 : kTightestPitch)) continue;
    folding.row_pitch = std::floor(std::min(folding.row_pitch, 54.0F));
    return folding;
  }
  Folding folding = folded(1);
  folding.row_pitch = std::clamp(folding.row_pitch, 30.0F, 54.0F) * zoom;
  return folding;
}

class DagPicture {
 public:
  DagPicture(Sketch& sketch, Rect area, const Layers& layers)
      : sketch_(sketch),
        layers_(layers),
        rects_(sketch.profile.expressions.size()),
        layer_of_(rects_.size()),
        column_of_(rects_.size()),
        area_{area.x, area.y, area.width, sketch.request.height - area.y - 4},
        gauge_width_(area.width > 480 ? 170 : 90),
        folding_(fold(layers, area_, gauge_width_, sketch.request.zoom)),
        pitch_(folding_.row_pitch),
        height_(std::max(kSmallestMark,
                         std::min(22 * std::sqrt(sketch.request.zoom), pitch_ * 0.78F))) {
    for (int layer = 0; std::cmp_less(layer, layers.size()); layer++) place(layer);
    sketch.scene.height = area.y + (pitch_ * static_cast<float>(folding_.rows_per_column)) + 4;
  }

  /// Layers after `last_layer` are faint: the replay has not reached them.
  void draw(int last_layer, const std::vector<double>& sizes) {
    const auto opacity = [&](int index) { return layer_of_[index] <= last_layer ? 1 : 0.2F; };
    for (int column = 1; column < folding_.columns; column++) {
      const float x = graph(column).x - 5;
      sketch_.add(Line{{x, area_.y}, {x, sketch_.scene.height - 8}, Ink::panel});
    }
    if (pitch_ >= 2 * kSmallestMark) {
      for (int index = 0; std::cmp_less(index, rects_.size()); index++)
        draw_edges(index, opacity(index));
    }
    // Zoomed far out, layers share a row of pixels, and only the first of them is drawn.
    float drawn_y = -kSmallestMark;
    int drawn_layer = 0;
    for (int layer = 0; std::cmp_less(layer, layers_.size()); layer++) {
      int largest = -1;
      for (const int index : layers_[layer]) {
        const Rect rect = rects_[index];
        sketch_.target(rect, {Item::Kind::expression, index});
        if (largest < 0 || sizes[index] > sizes[largest]) largest = index;
        if (pitch_ >= kSmallestMark || rect.y >= drawn_y + kSmallestMark)
          std::tie(drawn_y, drawn_layer) = std::pair(rect.y, layer);
        if (rect.y == drawn_y && sketch_.in_sight(rect.y, rect.bottom()))
          draw_expression(sketch_, rect, index, opacity(index));
      }
      if (largest >= 0 && drawn_layer == layer && layer <= last_layer)
        draw_gauge(largest, sizes[largest]);
    }
  }

 private:
  /// Where the nodes of a column go.
  [[nodiscard]] Rect graph(int column) const {
    if (folding_.columns == 1) return {area_.x, area_.y, area_.width - gauge_width_ - 12, 0};
    const float width = (area_.width + 10) / static_cast<float>(folding_.columns);
    return {area_.x + (width * static_cast<float>(column)), area_.y, width - 10, 0};
  }

  /// Puts each node near its arguments, and wraps a wide layer.
  void place(int layer) {
    std::vector<std::pair<float, int>> order;
    for (const int index : layers_[layer]) {
      const std::vector<int>& arguments = sketch_.profile.expressions[index].arguments;
      float x = arguments.empty() ? area_.right() : 0;
      for (const int argument : arguments)
        x += rects_[argument].centre().x / static_cast<float>(arguments.size());
      order.emplace_back(x, index);
      layer_of_[index] = layer;
    }
    std::ranges::sort(order);
    for (std::size_t first = 0; first < order.size(); first += folding_.nodes_per_row)
      place_row(
          std::span(order).subspan(first, std::min(folding_.nodes_per_row, order.size() - first)));
  }

  void place_row(std::span<const std::pair<float, int>> nodes) {
    const int column = rows_ / folding_.rows_per_column;
    const float y = area_.y + (pitch_ * static_cast<float>(rows_++ % folding_.rows_per_column));
    const Rect room = graph(column);
    const auto count = static_cast<float>(nodes.size());
    const float slot = std::max(
        kSmallestMark, std::min(std::max(60.0F, 200 * sketch_.request.zoom), room.width / count));
    // Lone nodes lean to each side by turns, which leaves a straight path for edges that pass them.
    const bool leans = nodes.size() == 1 && layers_.size() > 4;
    is_aside_ = leans && !is_aside_ && sketch_.profile.expressions[nodes[0].second].uses < 2;
    float x = room.centre().x - (slot * count / 2);
    for (const auto& [near, index] : nodes) {
      const float indent = is_aside_ ? slot * 0.2F : 0;
      float width = std::max(kSmallestMark, slot - indent - (nodes.size() > 1 ? slot / 16 : 0));
      if (height_ >= kLowestPill && sketch_.in_sight(y - (5 * pitch_), y + (5 * pitch_)))
        width = pill_width(sketch_, index, width, folding_.columns == 1);
      rects_[index] = {leans ? x + indent : x + ((slot - width) / 2), y, width, height_};
      column_of_[index] = column;
      x += slot;
    }
  }

  /// Where an edge meets `own`: on the side towards `other`, so that edges do not cross needlessly.
  static float port(Rect own, Rect other) {
    const float inset = std::min(own.width / 2, 12.0F);
    return std::clamp(other.x + std::min(other.width / 2, 12.0F), own.x + inset,
                      own.right() - inset);
  }

  void draw_edges(int index, float opacity) {
    const Rect user = rects_[index];
    const std::vector<Expression>& expressions = sketch_.profile.expressions;
    const int selected = sketch_.request.selected_expression;
    for (const int argument : expressions[index].arguments) {
      const Rect source = rects_[argument];
      const bool is_selected = index == selected || argument == selected;
      const bool is_folded = column_of_[argument] != column_of_[index];
      const bool is_long =
          is_folded || user.y - source.y > (folding_.columns > 1 ? 2.5F : 4.5F) * pitch_;
      // An operator's own label names a column or constant, so no line need cross the picture for
      // it.
      if (is_long && !is_selected && expressions[argument].arguments.empty() &&
          is_infix(expressions[index]))
        continue;
      if (!sketch_.in_sight(is_long ? user.y - pitch_ : source.y, user.y)) continue;
      Ink ink = expressions[argument].uses > 1 ? Ink::accent : Ink::quiet;
      if (is_selected) ink = Ink::text;
      if (is_folded && !is_selected) {
        draw_stubs(source, user, ink);
        continue;
      }
      const Point from{port(source, user), source.bottom()};
      const Point to{port(user, source), user.y};
      const float bend = std::min(std::abs(to.y - from.y) * 0.7F, 1.2F * pitch_);
      Curve edge{from,    {from.x, from.y + bend}, {to.x, to.y - bend}, to, ink,
                 opacity, is_selected ? 2 : 1.25F};
      if (is_long && !is_folded) {
        // It arrives from the side, so that it is not taken for an edge from the node above.
        const float rail = graph(column_of_[index]).right() + 8;
        edge.first_control = {rail, from.y};
        edge.second_control = {rail, to.y - pitch_};
        edge.opacity *= is_selected ? 1 : 0.3F;
      }
      sketch_.add(edge);
    }
  }

  /// The two ends of an edge that continues in a later column.
  void draw_stubs(Rect source, Rect user, Ink ink) {
    sketch_.add(Line{
        {source.x + 12, source.bottom()}, {source.x + 12, source.bottom() + 7}, ink, 1.25F, true});
    sketch_.add(Line{{user.x + 12, user.y - 7}, {user.x + 12, user.y}, ink, 1.25F, true});
  }

  void draw_gauge(int index, double size) {
    constexpr float kCountColumn = 62;
    const Rect node = rects_[index];
    if (!sketch_.in_sight(node.y, node.bottom())) return;
    const float y = node.centre().y;
    const std::string count = format_count(size);
    if (folding_.columns > 1) {
      const float right = graph(column_of_[index]).right();
      if (size > 1 && right - sketch_.measure(count) > node.right() + 4)
        sketch_.text({right, y}, count, {.ink = Ink::hot, .align = Align::right});
      return;
    }
    const float x = area_.right() - gauge_width_ + kCountColumn;
    const float thickness = std::min(height_, 10.0F);
    const float length =
        (gauge_width_ - kCountColumn) * log_fraction(size, sketch_.request.scales.tree_nodes);
    sketch_.add(Box{.rect = {x, y - (thickness / 2), std::max(kSmallestMark, length), thickness},
                    .ink = Ink::hot});
    if (y >= labelled_y_ + 18 && sketch_.text({x - 5, y}, count, {.align = Align::right}))
      labelled_y_ = y;
  }

  Sketch& sketch_;
  const Layers& layers_;
  std::vector<Rect> rects_;
  std::vector<int> layer_of_;
  std::vector<int> column_of_;
  Rect area_;
  float gauge_width_;
  Folding folding_;
  float pitch_;
  float height_;
  int rows_ = 0;
  bool is_aside_ = false;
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

void draw_expressions(Sketch& sketch) {
  Scene& scene = sketch.scene;
  const float top =
      draw_sizes(sketch, sketch.page(sketch.headline(expression_words(sketch.profile)))) + 12;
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
