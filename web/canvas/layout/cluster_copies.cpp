// The Cluster view's grid: a column for each node, and down it the hash range, with a cell for each
// copy that the node holds. A row is thus one Raft group, and its messages travel along the row.
#include <algorithm>
#include <cmath>

#include "canvas/layout/cluster.h"
#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

using Kind = ClusterEvent::Kind;

constexpr float kHeaderHeight = 20;
constexpr float kCatalogGap = 4;
/// A row at least this tall has room for text.
constexpr float kLegibleRow = 12;

struct Cells {
  Rect plot;
  Point pitch;
  /// The first shard that has a row: with one replica, the catalog is no Raft group.
  int first_shard = kCatalog;

  [[nodiscard]] Rect row(int shard) const {
    const float gap = shard > first_shard && first_shard == kCatalog ? kCatalogGap : 0;
    return {plot.x, plot.y + gap + (pitch.y * static_cast<float>(shard - first_shard)), plot.width,
            pitch.y};
  }
  [[nodiscard]] Rect column(int node) const {
    const float gap = pitch.x > 40 ? 4 : 2;
    return {plot.x + (pitch.x * static_cast<float>(node)), plot.y - kHeaderHeight,
            std::max(kSmallestMark, pitch.x - gap), plot.height + kHeaderHeight + 2};
  }
  [[nodiscard]] Rect cell(int shard, int node) const {
    const Rect across = column(node);
    const float inset = across.width > 36 ? 3 : 1;
    return {across.x + inset, row(shard).y, std::max(kSmallestMark, across.width - (2 * inset)),
            std::max(kSmallestMark, pitch.y - 1)};
  }
};

Cells cells_for(Rect area, const Cluster& cluster) {
  constexpr float kUsualHeight = 222;
  const int first_shard = cluster.replicas > 1 ? kCatalog : 0;
  const int rows = cluster.shard_count() - first_shard;
  const float fitting = std::floor(kUsualHeight / static_cast<float>(rows));
  // A few rows more are worth their text.
  const float height = std::clamp(fitting, fitting >= 10 ? kLegibleRow : 4, 16.0F);
  const float width = std::max(area.width - kWorkerColumn, 1.0F);
  Cells cells{{area.x + kWorkerColumn, area.y + kHeaderHeight, width, 0},
              {width / static_cast<float>(cluster.node_count()), height},
              first_shard};
  cells.plot.height = cells.row(cluster.shard_count() - 1).bottom() - cells.plot.y;
  return cells;
}

/// Writes the first of `choices` that fits.
void write_fitting(Sketch& sketch, Point at, float room, std::initializer_list<std::string> choices,
                   TextStyle style) {
  const auto* fitting = std::ranges::find_if(
      choices, [&](const std::string& text) { return sketch.measure(text, style.font) <= room; });
  if (fitting != choices.end()) sketch.text(at, *fitting, style);
}

void draw_node(Sketch& sketch, Rect column, const Cluster& cluster, int node) {
  const ClusterNode& own = cluster.nodes[node];
  const bool is_lost = own.health != Health::up;
  sketch.add(Box{.rect = column, .ink = Ink::panel, .opacity = 0.6F, .radius = 3});
  if (is_lost) sketch.add(Box{.rect = column, .ink = Ink::hot, .opacity = 0.12F, .radius = 3});
  if (own.health == Health::isolated) {
    for (const float x : {column.x, column.right()})
      sketch.add(Line{{x, column.y}, {x, column.bottom()}, Ink::hot, 2, true});
  }
  if (node == sketch.request.selected_node)
    sketch.add(Box{.rect = column, .ink = Ink::accent, .radius = 3, .outline = 1.5F});

  std::string state = "leads " + std::to_string(cluster.shards_led_by(node));
  if (own.slow_factor > 1) state = format_ratio(own.slow_factor) + " slower";
  if (is_lost) state = own.health == Health::killed ? "down" : "cut off";
  const bool is_faulty = is_lost || own.slow_factor > 1;
  const std::string number = std::to_string(node);
  const bool all_fit = sketch.measure(worker_name(cluster.node_count() - 1)) + 2 <= column.width;
  const std::string name = all_fit ? worker_name(node) : number;
  write_fitting(sketch, {column.centre().x, column.y + (kHeaderHeight / 2)}, column.width,
                {name + " · " + state, is_faulty ? number + " · " + state : name, name, number},
                {.ink = is_faulty ? Ink::hot : Ink::text, .align = Align::centre});
  sketch.target({column.x, column.y, column.width, kHeaderHeight}, {Item::Kind::node, node});
}

void draw_copy(Sketch& sketch, Rect cell, const Cluster& cluster, int shard, const Replica& copy) {
  // A copy that lacks this many entries is tinted from end to end.
  constexpr double kFullLag = 8;
  const Ink ink = draw_role(sketch, cell, copy.role);
  const int lag = copy.role == Role::leader ? 0 : cluster.lag_of(shard, copy);
  if (lag > 0) {
    const float width = std::max(kSmallestMark, cell.width * fraction(lag, kFullLag));
    sketch.add(Box{.rect = {cell.right() - width, cell.y, width, cell.height},
                   .ink = Ink::hot,
                   .opacity = 0.45F});
  }
  if (cell.height + 1 < kLegibleRow) return;
  const float y = cell.centre().y;
  const float room = cell.width - 6;
  if (cluster.replicas == 1) {
    if (copy.bytes && copy.role != Role::down)
      write_fitting(sketch, {cell.x + 3, y}, room, {format_bytes(*copy.bytes)}, {.ink = ink});
    return;
  }
  const std::string position =
      lag > 0 ? std::to_string(lag) + " behind" : "#" + std::to_string(copy.last_index);
  write_fitting(sketch, {cell.right() - 3, y}, room, {position},
                {.ink = lag > 0 ? Ink::text : ink, .align = Align::right});
  if (copy.role != Role::leader && copy.role != Role::candidate) return;
  const std::string term = "term " + std::to_string(copy.term);
  write_fitting(sketch, {cell.x + 3, y}, room - sketch.measure(position) - 4,
                {(copy.role == Role::leader ? "leader, " : "candidate, ") + term, term},
                {.ink = ink});
}

void draw_row_names(Sketch& sketch, float left, const Cells& cells, const Cluster& cluster) {
  const int last = cluster.shard_count() - 1;
  if (cells.first_shard == kCatalog) {
    const Rect row = cells.row(kCatalog);
    sketch.text({left, row.bottom() - std::max(row.height / 2, 6.0F)}, "catalog");
  }
  sketch.text({left, cells.row(last).centre().y}, "FFFF");
  const int shards_per_node = std::max(1, cluster.shard_count() / cluster.node_count());
  for (int shard = 0; shard <= last; shard++) {
    const float y = cells.row(shard).centre().y;
    if (shard % shards_per_node == 0)
      sketch.text({left, y}, format_hash(cluster.first_hash(shard)));
    if (cells.pitch.y < kLegibleRow) continue;
    sketch.text({cells.plot.x - 4, y}, std::to_string(shard),
                {.ink = cluster.has_majority(shard) ? Ink::text : Ink::hot, .align = Align::right});
  }
}

/// Outlines the copy on which an event happened, and draws the message that came with it.
void draw_event(Sketch& sketch, const Cells& cells, const ClusterEvent& event) {
  const Rect own = cells.cell(event.shard, event.node);
  sketch.add(Box{.rect = own, .ink = Ink::text, .radius = 2, .outline = 1.5F});
  if (event.peer < 0 || event.peer == event.node) return;
  const bool is_received = event.kind == Kind::stored || event.kind == Kind::snapshot;
  // It reaches only a little into each cell, whose text it would otherwise strike out.
  const Rect other = cells.cell(event.shard, event.peer);
  const float reach = (own.x < other.x ? 1.0F : -1.0F) * std::max((own.width / 2) - 3, 0.0F);
  const Point here{own.centre().x + reach, own.centre().y};
  const Point there{other.centre().x - reach, other.centre().y};
  sketch.arrow(is_received ? there : here, is_received ? here : there, Ink::text);
}

std::vector<LegendEntry> role_legend(const Cluster& cluster) {
  if (cluster.replicas == 1) return {{"a shard's only copy", Ink::accent}};
  std::vector<LegendEntry> entries{{"shard leader", Ink::accent},
                                   {"follower", Ink::rule},
                                   {"candidate", Ink::motion},
                                   {"new copy", Ink::aggregate},
                                   {"behind", Ink::hot}};
  entries.push_back({"# is the last log entry", Ink::paper});
  return entries;
}

}  // namespace

float draw_copies(Sketch& sketch, Rect area, const Moment& moment) {
  const Cluster& cluster = moment.cluster;
  const Cells cells = cells_for(area, cluster);
  for (int node = 0; node < cluster.node_count(); node++)
    draw_node(sketch, cells.column(node), cluster, node);
  draw_row_names(sketch, area.x, cells, cluster);
  for (int shard = cells.first_shard; shard < cluster.shard_count(); shard++) {
    const Rect row{area.x - 4, cells.row(shard).y, area.width + 4, cells.pitch.y};
    if (shard == sketch.request.selected_shard)
      sketch.add(Box{.rect = row.grown(1), .ink = Ink::accent, .opacity = 0.25F, .radius = 3});
    for (const Replica& copy : cluster.group(shard))
      draw_copy(sketch, cells.cell(shard, copy.node), cluster, shard, copy);
    sketch.target(row, {Item::Kind::group, shard});
  }
  for (const ClusterEvent& event : moment.fresh) {
    if (event.is_of_group()) draw_event(sketch, cells, event);
  }
  return sketch.legend({cells.plot.x, cells.plot.bottom() + 5, cells.plot.width, 0},
                       role_legend(cluster));
}

}  // namespace hotshard::canvas
