// The Join view's lower part when every batch fits: a row for each, with time running down.
#include <algorithm>
#include <cmath>
#include <utility>

#include "canvas/layout/join.h"
#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

constexpr std::size_t kMostRows = 16;

/// Consecutive batches that share a row of the picture.
struct Turn {
  int first_event = 0;
  int batches = 0;
  double build_rows = 0;
  double build_bytes = 0;
  double probe_rows = 0;
};

std::vector<Turn> turns_of(const std::vector<JoinEvent>& events) {
  const auto count = static_cast<std::size_t>(
      std::ranges::count(events, JoinEvent::Kind::batch, &JoinEvent::kind));
  const std::size_t merged = (count + kMostRows - 1) / kMostRows;
  std::vector<Turn> turns;
  std::size_t position = 0;
  for (int index = 0; std::cmp_less(index, events.size()); index++) {
    const JoinEvent& event = events[index];
    if (event.kind != JoinEvent::Kind::batch) continue;
    if (position++ % merged == 0) turns.push_back({index});
    turns.back().batches += event.count;
    turns.back().build_rows += event.build_rows;
    turns.back().build_bytes += event.build_bytes;
    turns.back().probe_rows += event.probe_rows;
  }
  return turns;
}

}  // namespace

float draw_single_pass(Sketch& sketch, Rect area, const JoinReplay& replay) {
  constexpr float kCountColumn = 48;
  const std::vector<Turn> turns = turns_of(replay.node.join_events);
  if (turns.empty())
    return sketch.paragraph(area,
                            "No batch has been joined on " + worker_name(replay.node.node) + ".");
  double probe_rows = 0;
  for (const Turn& turn : turns) probe_rows += turn.probe_rows;
  float y = sketch.heading(area, "No fragments on " + worker_name(replay.node.node),
                           "each probe row is read once, and needs no match bit");
  const Rect build{area.x + kCountColumn, 0, std::round(area.width * 0.2F), 0};
  const Rect probe{build.right() + 16, 0, area.right() - kCountColumn - build.right() - 16, 0};
  sketch.text({area.x, y + 6}, "rows built");
  sketch.text({probe.x, y + 6}, format_count(probe_rows, "probe row"));
  y += 16;
  const float pitch = turns.size() > 4 ? 15 : 26;
  float x = probe.x;
  for (const Turn& turn : turns) {
    if (turn.first_event > replay.step) break;
    const float middle = y + ((pitch - 2) / 2);
    const float filled =
        build.width * fraction(turn.build_bytes / turn.batches, sketch.profile.work_mem_bytes);
    const float read = probe.width * fraction(turn.probe_rows, probe_rows);
    sketch.add(Box{.rect = {build.x, y, build.width, pitch - 2}, .ink = Ink::panel});
    sketch.add(Box{.rect = {probe.x, y, probe.width, pitch - 2}, .ink = Ink::panel});
    sketch.add(
        Box{.rect = {build.x, y, std::max(kSmallestMark, filled), pitch - 2}, .ink = Ink::join});
    if (read > 0)
      sketch.add(Box{.rect = {x, y, std::max(kSmallestMark, read), pitch - 2}, .ink = Ink::scan});
    sketch.text({build.x - 6, middle}, format_count(turn.build_rows), {.align = Align::right});
    sketch.text({area.right(), middle}, format_count(turn.probe_rows), {.align = Align::right});
    x += read;
    y += pitch;
  }
  const std::vector<LegendEntry> legend{{"a batch's share of work_mem", Ink::join},
                                        {"the probe rows that meet it", Ink::scan}};
  return sketch.legend({area.x, y + 4, area.width, 0}, legend);
}

}  // namespace hotshard::canvas
