// The Join view's lower part: one row for each turn of the fragment loop, with time running down.
#include <algorithm>
#include <cmath>
#include <utility>

#include "canvas/layout/join.h"
#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

/// Consecutive fragments that share a row of the picture.
struct Turn {
  int first_fragment = 0;
  int fragments = 0;
  int first_event = 0;
  int last_event = 0;
};

std::vector<Turn> turns_of(const JoinReplay& replay, std::size_t most) {
  const std::vector<int>& events = replay.story.fragment_events;
  const std::size_t merged = (events.size() + most - 1) / most;
  std::vector<Turn> turns;
  for (std::size_t position = 0; position < events.size(); position++) {
    const JoinEvent& event = replay.node.join_events[events[position]];
    if (position % merged == 0) turns.push_back({event.fragment, 0, events[position], 0});
    turns.back().fragments += event.count;
    turns.back().last_event = events[position];
  }
  return turns;
}

struct Columns {
  Rect build;
  Rect probe;
};

void draw_turn(Sketch& sketch, const Columns& row, const Turn& turn, const JoinReplay& replay) {
  const JoinEvent& event = replay.node.join_events[turn.last_event];
  const bool is_current = replay.step >= turn.first_event && replay.step <= turn.last_event;
  const double whole = replay.story.fragments;
  const float width = std::max(kSmallestMark, row.build.width * fraction(turn.fragments, whole));
  const float x = std::min(row.build.right() - width,
                           row.build.x + (row.build.width * fraction(turn.first_fragment, whole)));
  sketch.add(Box{.rect = {x, row.build.y, width, row.build.height}, .ink = Ink::hot});
  if (event.match_bits.empty()) {
    sketch.add(Box{.rect = row.probe, .ink = Ink::join, .opacity = 0.3F});
  } else {
    sketch.add(
        Grid{row.probe, static_cast<int>(event.match_bits.size()), event.match_bits, Ink::join});
  }
  if (is_current) sketch.add(Box{.rect = row.probe.grown(1), .ink = Ink::text, .outline = 1.5F});
  if (row.probe.height < 8) return;
  // An arrowhead at the start of the probe side: it is read from there again.
  const Point tip{row.probe.x - 3, row.probe.centre().y};
  sketch.add(Line{{tip.x - 4, tip.y - 3}, tip, Ink::muted, 1.25F});
  sketch.add(Line{{tip.x - 4, tip.y + 3}, tip, Ink::muted, 1.25F});
  sketch.add(Line{{x + width, tip.y}, tip, Ink::quiet, 1, true});
}

void draw_last_pass(Sketch& sketch, Rect area, Rect probe, const JoinEvent& event) {
  Grid grid{{probe.x, area.y, probe.width, 14},
            static_cast<int>(event.match_bits.size()),
            event.match_bits,
            Ink::motion};
  // Even a few rows that never matched show as a tint.
  for (std::uint8_t& cell : grid.cells) cell = cell == 255 ? 0 : 255 - (cell * 3 / 4);
  const float y = grid.rect.centre().y;
  if (grid.columns > 0) sketch.add(std::move(grid));
  sketch.text({probe.x - 8, y}, "last pass", {.ink = Ink::text, .align = Align::right});
  sketch.text({area.right(), y}, format_count(std::max(0.0, event.probe_rows - event.matched_rows)),
              {.ink = Ink::text, .align = Align::right});
}

}  // namespace

float draw_fragment_loop(Sketch& sketch, Rect area, const JoinReplay& replay) {
  constexpr float kCountColumn = 52;
  const JoinStory& story = replay.story;
  const bool has_bits = !replay.node.join_events[story.fragment_events.back()].match_bits.empty();
  float y = sketch.heading(
      area, "Batch " + std::to_string(story.looped_batch) + ", one fragment at a time",
      format_bytes(story.looped_bytes) + " in " + format_count(story.fragments, "piece") +
          " that fit");
  const float number_width = sketch.measure(std::to_string(story.fragments)) + 8;
  const Rect build{area.x + number_width, 0, std::round(area.width * 0.22F), 0};
  const Rect probe{build.right() + 16, 0, area.right() - kCountColumn - build.right() - 16, 0};
  sketch.text({area.x, y + 6}, "fragment loaded");
  if (has_bits) sketch.text({area.right(), y + 6}, "matched", {.align = Align::right});
  const std::string probe_rows = format_count(story.probe_rows, "probe row");
  if (!sketch.text({probe.x, y + 6}, probe_rows + ", rewound for each fragment"))
    sketch.text({probe.x + 8, y + 6}, probe_rows);
  y += 16;

  const float room =
      std::clamp(sketch.request.height - y - 56, 120.0F, 420.0F) * sketch.request.zoom;
  const std::vector<Turn> turns =
      turns_of(replay, static_cast<std::size_t>(room / (kSmallestMark + 1)));
  const float pitch = std::min(20.0F, std::floor(room / static_cast<float>(turns.size())));
  sketch.scene.zooms_y = true;
  sketch.scene.zoom_origin = {0, y};
  sketch.scene.most_zoom = std::max(1.0F, static_cast<float>(story.fragment_events.size()) / 6);
  sketch.add(Box{.rect = {build.x, y, build.width, (pitch * static_cast<float>(turns.size())) - 1},
                 .ink = Ink::panel});
  const auto label_every = static_cast<std::size_t>(std::ceil(15 / pitch));
  for (std::size_t position = 0; position < turns.size(); position++, y += pitch) {
    const Turn& turn = turns[position];
    if (turn.first_event > replay.step || !sketch.in_sight(y, y + pitch)) continue;
    draw_turn(sketch, {{build.x, y, build.width, pitch - 1}, {probe.x, y, probe.width, pitch - 1}},
              turn, replay);
    if ((turns.size() - 1 - position) % label_every != 0) continue;
    sketch.text({build.x - 6, y + (pitch / 2)},
                std::to_string(turn.first_fragment + turn.fragments), {.align = Align::right});
    if (has_bits)
      sketch.text({area.right(), y + (pitch / 2)},
                  format_count(replay.node.join_events[turn.last_event].matched_rows),
                  {.align = Align::right});
  }

  std::vector<LegendEntry> legend{
      {has_bits ? "match bits set so far" : "one pass over the probe rows", Ink::join}};
  if (has_bits) legend.push_back({"not matched yet", Ink::panel});
  if (story.unmatched_event >= 0) {
    if (story.unmatched_event <= replay.step)
      draw_last_pass(sketch, {area.x, y + 6, area.width, 0}, probe,
                     replay.node.join_events[story.unmatched_event]);
    legend.push_back({"never matched", Ink::motion});
    y += 22;
  }
  return sketch.legend({area.x, y + 4, area.width, 0}, legend);
}

}  // namespace hotshard::canvas
