// The Join view: each node's batches against work_mem, and how one node's came to be split.
#include "canvas/layout/join.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

using Kind = JoinEvent::Kind;

/// A bar stops at this many times work_mem, so that the batches that fit can still be seen.
constexpr double kTallestBar = 5;

/// How one node's batches stood at a moment of the replay, in the order of their places.
struct Batches {
  std::vector<double> bytes;
  std::vector<bool> joined;
};

/// Where a batch stands among `count` when each is drawn beneath the one that it was split from.
int place_in_row(int batch, int count) {
  int place = 0;
  for (int bit = 1; bit < count; bit *= 2) place = (place * 2) + ((batch & bit) != 0 ? 1 : 0);
  return place % count;
}

Batches batches_at(const Counters& node, double now_ms, int last_event) {
  const JoinStory story = story_of(node);
  std::size_t count = std::isfinite(now_ms) ? 1 : story.batches;
  std::vector<bool> joined(story.batches, !std::isfinite(now_ms));
  for (int index = 0; const JoinEvent& event : node.join_events) {
    if (event.time_ms > now_ms || index++ > last_event) break;
    count = std::clamp<std::size_t>(event.batches, count, story.batches);
    if (event.kind != Kind::batch && event.kind != Kind::fragment) continue;
    const int end =
        std::min(event.batch + (event.kind == Kind::batch ? event.count : 1), story.batches);
    for (int batch = event.batch; batch < end; batch++) joined[batch] = true;
  }
  // Before a split, a batch held the rows of both its halves.
  Batches batches{std::vector<double>(count), std::vector<bool>(count)};
  for (int batch = 0; batch < story.batches; batch++) {
    const int place = place_in_row(batch, static_cast<int>(count));
    batches.bytes[place] += story.batch_bytes[batch];
    batches.joined[place] = joined[batch];
  }
  return batches;
}

void draw_batch_bars(Sketch& sketch, Rect plot, const Batches& batches, double scale_bytes) {
  const double limit = sketch.profile.work_mem_bytes;
  const std::size_t count = batches.bytes.size();
  const auto merged = static_cast<std::size_t>(
      std::ceil(static_cast<float>(count) * (kSmallestMark + 1) / std::max(plot.width, 4.0F)));
  const float pitch = plot.width * static_cast<float>(merged) / static_cast<float>(count);
  for (std::size_t first = 0; first < count; first += merged) {
    const std::span group =
        std::span(batches.bytes).subspan(first, std::min(merged, count - first));
    const double bytes = std::ranges::max(group);
    if (bytes <= 0) continue;
    const float width = std::clamp(pitch - 1, kSmallestMark, 56.0F);
    const float height = std::max(kSmallestMark, plot.height * fraction(bytes, scale_bytes));
    const float x = std::min(
        plot.right() - width,
        plot.x + (plot.width * fraction(static_cast<double>(first), static_cast<double>(count))) +
            ((pitch - width) / 2));
    const Rect bar{x, plot.bottom() - height, width, height};
    sketch.add(Box{.rect = bar,
                   .ink = bytes > limit ? Ink::hot : Ink::join,
                   .opacity = batches.joined[first] || bytes > limit ? 1 : 0.4F});
    if (count == 1 && plot.height > 50 && bytes <= scale_bytes) {
      const bool is_tall = bar.height > 18;
      sketch.text({bar.centre().x, bar.y + (is_tall ? 9.0F : -8.0F)}, format_bytes(bytes),
                  {.ink = is_tall ? Ink::paper : Ink::text, .align = Align::centre});
    }
    if (bytes <= scale_bytes) continue;
    sketch.add(Line{{bar.x - 1, bar.y + 9}, {bar.right() + 1, bar.y + 5}, Ink::panel, 2.5F});
    const bool on_left = bar.centre().x < plot.centre().x;
    sketch.text({on_left ? bar.right() + 4 : bar.x - 4, bar.y + 7}, format_bytes(bytes),
                {Font::small, Ink::hot, on_left ? Align::left : Align::right,
                 on_left ? plot.right() - bar.right() : bar.x - plot.x});
  }
  if (limit > scale_bytes) return;
  const float y = std::round(plot.bottom() - (plot.height * fraction(limit, scale_bytes)));
  sketch.add(Line{{plot.x - 4, y}, {plot.right() + 4, y}, Ink::text, 1, true});
}

float draw_nodes(Sketch& sketch, Rect area, const Operator& join, const JoinReplay& replay) {
  const double limit = sketch.profile.work_mem_bytes;
  const std::span<const Counters> nodes =
      replay.node.node == kLeader ? std::span(&join.leader, 1) : std::span(join.nodes);
  double largest = limit * 1.15;
  for (const Counters& node : nodes)
    largest = std::max(largest, std::ranges::max(story_of(node).batch_bytes));
  const double scale_bytes = std::min(largest, limit * kTallestBar);

  const std::array legend{
      LegendEntry{"fits", Ink::join}, LegendEntry{"too large", Ink::hot},
      LegendEntry{"work_mem, " + format_bytes(limit), Ink::text, LegendEntry::Shape::dashes}};
  float y = sketch.heading(area, "The build side, batch by batch",
                           join.label + (join.detail.size() < 40 ? "  " + join.detail : ""));
  const std::size_t columns = std::clamp<std::size_t>(static_cast<std::size_t>(area.width / 135), 1,
                                                      std::min<std::size_t>(nodes.size(), 4));
  const float more_rows =
      std::floor(static_cast<float>(nodes.size() - 1) / static_cast<float>(columns));
  const float tallest = replay.story.fragment_events.empty() && columns > 2 ? 170 : 112;
  const Point pitch{(area.width + 8) / static_cast<float>(columns),
                    std::max(56.0F, tallest - (36 * more_rows))};
  const double now_ms = replay.finished ? std::numeric_limits<double>::infinity()
                                        : replay.node.join_events[replay.step].time_ms;
  for (std::size_t position = 0; position < nodes.size(); position++) {
    const Counters& node = nodes[position];
    if (position > 0 && position % columns == 0) y += pitch.y;
    const Rect panel{area.x + (pitch.x * static_cast<float>(position % columns)), y, pitch.x - 8,
                     pitch.y - 6};
    const bool is_followed = &node == &replay.node;
    const Batches batches =
        batches_at(node, now_ms, is_followed ? replay.step : std::numeric_limits<int>::max());
    sketch.add(Box{.rect = panel, .ink = Ink::panel, .radius = 5});
    if (is_followed)
      sketch.add(Box{.rect = panel, .ink = Ink::muted, .radius = 5, .outline = 1.25F});
    sketch.text({panel.x + 7, panel.y + 11},
                node.node == kLeader ? "leader" : worker_name(node.node), {.ink = Ink::text});
    sketch.text({panel.right() - 7, panel.y + 11},
                format_count(static_cast<double>(batches.bytes.size()), "batch", "batches"),
                {.align = Align::right});
    if (replay.finished && std::ranges::max(batches.bytes) <= 0 && panel.height > 60)
      sketch.text({panel.centre().x, panel.bottom() - 12}, "no rows to build",
                  {.align = Align::centre});
    draw_batch_bars(sketch, {panel.x + 7, panel.y + 22, panel.width - 14, panel.height - 27},
                    batches, scale_bytes);
    if (node.node != kLeader) sketch.target(panel, {Item::Kind::node, node.node});
  }
  return sketch.legend({area.x, y + pitch.y - 4, area.width, 0}, legend);
}

float draw_splits(Sketch& sketch, Rect area, const JoinReplay& replay) {
  constexpr float kCountColumn = 72;
  const JoinStory& story = replay.story;
  std::string note = "each time the build side outgrows work_mem, every batch is halved";
  if (story.looped_batch >= 0 && !story.key.empty())
    note = "halving cannot part rows that share the key " + story.key;
  float y = sketch.heading(area, "Splits on " + worker_name(replay.node.node), note);
  const auto reached =
      static_cast<int>(batches_at(replay.node,
                                  replay.finished ? std::numeric_limits<double>::infinity()
                                                  : std::numeric_limits<double>::max(),
                                  replay.step)
                           .bytes.size());
  const float pitch = story.batches > 16 ? 8 : 14;
  for (int count = 1; count <= story.batches; count *= 2, y += pitch) {
    const Rect row{area.x + kCountColumn, y, area.width - kCountColumn, pitch - 2};
    const float opacity = count <= reached ? 1 : 0.15F;
    const float width = row.width / static_cast<float>(count);
    const int drawn = width > kSmallestMark + 2 ? count : 1;
    for (int place = 0; place < drawn; place++) {
      const float step = row.width / static_cast<float>(drawn);
      sketch.add(Box{.rect = {row.x + (step * static_cast<float>(place)), y, step - 2, row.height},
                     .ink = Ink::join,
                     .opacity = 0.3F * opacity,
                     .radius = 2});
    }
    if (pitch > 8 || count == 1 || count == story.batches) {
      sketch.text({area.x, row.centre().y}, format_count(count, "batch", "batches"));
    }
    if (story.looped_batch < 0) continue;
    const float x = row.x + (width * static_cast<float>(place_in_row(story.looped_batch, count)));
    sketch.add(Box{.rect = {x, y, std::max(kSmallestMark, width - 2), row.height},
                   .ink = Ink::hot,
                   .opacity = opacity,
                   .radius = 2});
  }
  return y;
}

}  // namespace

void draw_join(Sketch& sketch, const Operator& join) {
  const Counters& node = telling_node(join, sketch.request.selected_node);
  Scene& scene = sketch.scene;
  // The step after the last event shows the finished join.
  scene.steps = static_cast<int>(node.join_events.size());
  const bool finished = sketch.request.step < 0 || sketch.request.step >= scene.steps;
  const JoinReplay replay{node, story_of(node), finished ? scene.steps : sketch.request.step,
                          finished};
  scene.caption =
      finished ? format_count(scene.steps, "step") : describe_event(node.join_events[replay.step]);

  float y = sketch.headline(join_words(join, node, sketch.profile.work_mem_bytes));
  y = draw_nodes(sketch, sketch.page(y), join, replay) + 10;
  if (replay.story.batches > 1) y = draw_splits(sketch, sketch.page(y), replay) + 10;
  if (replay.story.fragment_events.empty()) {
    y = draw_single_pass(sketch, sketch.page(y), replay);
  } else {
    y = draw_fragment_loop(sketch, sketch.page(y), replay);
  }
  scene.height = y + 10;
}

}  // namespace hotshard::canvas
