// The Load view's lower charts: where rows were sent, and where they are stored.
#include <algorithm>
#include <cmath>
#include <utility>

#include "canvas/layout/load.h"
#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

constexpr int kHashCount = 0x10000;

float x_of_hash(Rect plot, int hash) { return plot.x + (plot.width * fraction(hash, kHashCount)); }

/// Shards narrower than the smallest mark are drawn as one bar, as tall as the largest of them.
void draw_table(Sketch& sketch, Rect plot, int table_index) {
  const Table& table = sketch.profile.tables[table_index];
  const Spread stored =
      spread_of(stored_rows_per_node(table, static_cast<int>(sketch.profile.nodes.size())));
  const int hot_node =
      is_skewed(stored) && table.distribution != "REPLICATED" ? stored.largest_node : -1;
  const int count = static_cast<int>(table.shards.size());
  for (int first = 0, next = 0; first < count; first = next) {
    const float left = x_of_hash(plot, table.shards[first].hash_low);
    float right = left;
    int largest = first;
    for (; next < count && right - left < kSmallestMark + 1; next++) {
      right = x_of_hash(plot, table.shards[next].hash_high + 1);
      if (table.shards[next].rows > table.shards[largest].rows) largest = next;
    }
    const Shard& shard = table.shards[largest];
    const float width = std::max(kSmallestMark, right - left - 1);
    const float height = std::max(
        kSmallestMark, plot.height * fraction(shard.rows, sketch.request.scales.shard_rows));
    Ink ink = shard.node == hot_node ? Ink::hot : Ink::quiet;
    if (shard.node == sketch.request.selected_node) ink = Ink::accent;
    if (shard.rows > 0)
      sketch.add(Box{.rect = {left, plot.bottom() - height, width, height}, .ink = ink});
    sketch.target({left, plot.y, width + 1, plot.height},
                  {Item::Kind::shard, table_index, largest});
  }
  sketch.add(Line{{plot.x, plot.bottom()}, {plot.right(), plot.bottom()}, Ink::quiet});
  if (count == 0) return;
  const Shard& fullest = *std::ranges::max_element(table.shards, {}, &Shard::rows);
  if (fullest.node != hot_node || fraction(fullest.rows, sketch.request.scales.shard_rows) < 0.6F)
    return;
  const std::string note = format_count(fullest.rows, "row") + " in shard " +
                           std::to_string(fullest.number) + ", on " + worker_name(fullest.node);
  const bool on_left = fullest.hash_low < kHashCount / 2;
  const float x =
      on_left ? x_of_hash(plot, fullest.hash_high) + 5 : x_of_hash(plot, fullest.hash_low) - 5;
  sketch.text({x, plot.y + 7}, note,
              {.ink = Ink::hot, .align = on_left ? Align::left : Align::right});
}

}  // namespace

float draw_exchange(Sketch& sketch, Rect area) {
  const int count = static_cast<int>(sketch.profile.nodes.size());
  const std::vector<double> matrix =
      exchange_matrix(sketch.profile, sketch.request.selected_operator);
  const double most = sketch.request.scales.sent_rows;
  if (spread_of(matrix).total == 0) {
    const float y = sketch.heading(area, "Rows sent");
    return sketch.paragraph({area.x, y, area.width, 0},
                            "None: every node worked on the rows that it stores.");
  }
  const float top = sketch.heading(area, "Rows sent", "full colour is " + format_count(most)) + 14;
  const Point cell{
      std::min(56.0F, std::floor((area.width - kWorkerColumn) / static_cast<float>(count))),
      count > 8 ? 14.0F : std::floor(20 * std::sqrt(roominess(sketch)))};
  const Rect plot{area.x + kWorkerColumn, top, cell.x * static_cast<float>(count),
                  cell.y * static_cast<float>(count)};
  Grid grid{plot, count, {}, Ink::motion};
  for (int from = 0; from < count; from++) {
    const float y = plot.y + (cell.y * static_cast<float>(from));
    const float column_x = plot.x + (cell.x * (static_cast<float>(from) + 0.5F));
    sketch.text({area.x, y + (cell.y / 2)}, "from " + std::to_string(from));
    sketch.text({column_x, top - 8}, (cell.x > 34 ? "to " : "") + std::to_string(from),
                {.align = Align::centre});
    for (int to = 0; to < count; to++) {
      const double rows = matrix[(from * count) + to];
      const Rect rect{plot.x + (cell.x * static_cast<float>(to)), y, cell.x, cell.y};
      // Any rows at all show as a tint.
      grid.cells.push_back(rows > 0 ? static_cast<std::uint8_t>(24 + (231 * fraction(rows, most)))
                                    : 0);
      sketch.target(rect, {Item::Kind::link, from, to});
      if (cell.x < 38 || rows == 0) continue;
      sketch.text(rect.centre(), format_count(rows),
                  {.ink = fraction(rows, most) > 0.55F ? Ink::on_colour : Ink::text,
                   .align = Align::centre});
    }
  }
  if (cell.x <= 34) sketch.text({plot.x - 8, top - 8}, "to", {.align = Align::right});
  sketch.add(std::move(grid));
  return plot.bottom();
}

float draw_shards(Sketch& sketch, Rect area) {
  const std::vector<Table>& tables = sketch.profile.tables;
  if (tables.empty())
    return sketch.paragraph({area.x, sketch.heading(area, "Stored rows"), area.width, 0},
                            "This statement reads no table.");
  float y =
      sketch.heading(area, "Stored rows",
                     "per shard; full height is " + format_count(sketch.request.scales.shard_rows));
  const float height = std::floor((tables.size() == 1 ? 62.0F : 24.0F) * roominess(sketch));
  for (int index = 0; std::cmp_less(index, tables.size()); index++) {
    const Table& table = tables[index];
    sketch.text({area.x, y + 6}, table.name + "  " + table.distribution,
                {.ink = Ink::text, .most_width = area.width});
    draw_table(sketch, {area.x, y + 17, area.width, height}, index);
    y += height + 22;
  }
  sketch.text({area.x, y + 5}, "hash 0000");
  sketch.text({area.centre().x, y + 5}, "8000", {.align = Align::centre});
  sketch.text({area.right(), y + 5}, "FFFF", {.align = Align::right});
  return y + 12;
}

}  // namespace hotshard::canvas
