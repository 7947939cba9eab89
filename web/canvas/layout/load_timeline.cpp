// The Load view's lanes: what each worker did over time.
#include <algorithm>
#include <cmath>
#include <utility>

#include "canvas/layout/load.h"
#include "canvas/model/format.h"
#include "canvas/model/memory_story.h"

namespace hotshard::canvas {
namespace {

/// One smallest mark of a lane. It takes the colour of the operator that was busiest in it.
struct Slot {
  double busy_ms = 0;
  double longest_ms = 0;
  int operator_index = -1;
  bool spilling = false;
};

std::vector<Slot> reduce(const Worker& worker, const TimeAxis& axis, double now_ms) {
  std::vector<Slot> slots(
      static_cast<std::size_t>(std::max(1.0F, axis.plot.width / kSmallestMark)));
  const double slot_ms = kSmallestMark / axis.pixels_per_ms;
  for (const Span& span : worker.timeline) {
    const double start = (span.start_ms - axis.first_ms) / slot_ms;
    const double end = (std::min(span.end_ms, now_ms) - axis.first_ms) / slot_ms;
    if (end <= std::max(start, 0.0) || start >= static_cast<double>(slots.size())) continue;
    const double busy_per_slot_ms = slot_ms * fraction(span.busy_ms, span.end_ms - span.start_ms);
    for (auto index = static_cast<std::size_t>(std::max(start, 0.0));
         index < slots.size() && static_cast<double>(index) < end; index++) {
      const auto left = static_cast<double>(index);
      const double busy_ms = (std::min(end, left + 1) - std::max(start, left)) * busy_per_slot_ms;
      Slot& slot = slots[index];
      slot.busy_ms += busy_ms;
      slot.spilling |= span.spilling;
      if (busy_ms > slot.longest_ms) {
        slot.longest_ms = busy_ms;
        slot.operator_index = span.operator_index;
      }
    }
  }
  return slots;
}

void draw_lane(Sketch& sketch, Rect lane, const Worker& worker, const TimeAxis& axis,
               double now_ms) {
  const std::vector<Slot> slots = reduce(worker, axis, now_ms);
  const double slot_ms = kSmallestMark / axis.pixels_per_ms;
  // A mark is as tall as the worker was busy, in quarters of the lane.
  const auto quarters = [&](const Slot& slot) {
    return std::ceil((4 * fraction(slot.busy_ms, slot_ms)) - 0.001F);
  };
  const int only = sketch.request.selected_operator;
  for (std::size_t first = 0, next = 0; first < slots.size(); first = next) {
    const Slot& slot = slots[first];
    while (next < slots.size() && slots[next].operator_index == slot.operator_index &&
           slots[next].spilling == slot.spilling && quarters(slots[next]) == quarters(slot)) {
      next++;
    }
    if (quarters(slot) <= 0) continue;
    const float height = std::max(kSmallestMark, std::round(lane.height * quarters(slot) / 4));
    const Rect rect{lane.x + (kSmallestMark * static_cast<float>(first)), lane.bottom() - height,
                    kSmallestMark * static_cast<float>(next - first), height};
    const Ink ink = slot.operator_index < 0 ? Ink::quiet
                                            : ink_of(sketch.profile.operators[slot.operator_index]);
    sketch.add(Box{
        .rect = rect, .ink = ink, .opacity = only < 0 || only == slot.operator_index ? 1 : 0.18F});
    if (slot.spilling)
      sketch.add(Box{.rect = {rect.x, lane.bottom() - kSmallestMark, rect.width, kSmallestMark},
                     .ink = Ink::text});
  }
  if (worker.stopped_ms && *worker.stopped_ms <= now_ms && axis.shows(*worker.stopped_ms)) {
    const float x = axis.x_of(*worker.stopped_ms);
    sketch.add(Line{{x + 1, lane.y}, {x + 1, lane.bottom()}, Ink::text, 2});
  }
}

void draw_ticks(Sketch& sketch, const TimeAxis& axis) {
  const double step_ms = tick_step_ms(axis.pixels_per_ms);
  std::string previous;
  for (int tick = static_cast<int>(std::ceil(axis.first_ms / step_ms));
       tick * step_ms <= axis.last_ms(); tick++) {
    const float x = axis.x_of(tick * step_ms);
    sketch.add(Line{{x, axis.plot.bottom()}, {x, axis.plot.bottom() + 4}, Ink::quiet});
    if (std::string name = format_time(tick * step_ms); name != previous) {
      const float right = std::min(x + (sketch.measure(name) / 2), axis.plot.right() + 4);
      sketch.text({right, axis.plot.bottom() + 12}, name, {.align = Align::right});
      previous = std::move(name);
    }
  }
}

/// Marks the deadline above the lanes, and tints the time after it: work done there is for nobody.
void draw_deadline(Sketch& sketch, const TimeAxis& axis, double deadline_ms) {
  const Rect plot = axis.plot;
  const float x = axis.x_of(deadline_ms);
  const float wasted = axis.x_of(end_of_run_ms(sketch.profile)) - x;
  if (wasted >= kSmallestMark) {
    sketch.add(Box{.rect = {x, plot.y, wasted, plot.height}, .ink = Ink::hot, .opacity = 0.14F});
  }
  if (!axis.shows(deadline_ms)) return;
  sketch.add(Line{{x, plot.y - 16}, {x, plot.bottom()}, Ink::hot, 2});
  const std::string name = "deadline " + format_time(deadline_ms);
  if (!sketch.text({x - 5, plot.y - 9}, name, {.ink = Ink::hot, .align = Align::right}))
    sketch.text({x + 5, plot.y - 9}, name, {.ink = Ink::hot});
  if (wasted > plot.width / 3) {
    sketch.text({x + 6, plot.y - 9}, "nobody is waiting for this work", {.ink = Ink::hot});
  }
}

/// The axis reaches as far as the run that this one is compared with.
void draw_other_run(Sketch& sketch, const TimeAxis& axis, double end_ms) {
  if (!axis.shows(end_ms)) return;
  const float x = axis.x_of(end_ms);
  sketch.add(Line{{x, axis.plot.y - 16}, {x, axis.plot.bottom()}, Ink::muted, 1, true});
  sketch.text({x - 5, axis.plot.y - 9}, "the other run took " + format_time(end_ms),
              {.align = Align::right});
}

void draw_planning(Sketch& sketch, Rect lane, const TimeAxis& axis, double now_ms) {
  lane.width = axis.x_of(std::min(sketch.profile.preparation_ms, now_ms)) - lane.x;
  if (lane.width < kSmallestMark) return;
  sketch.add(Box{.rect = lane, .ink = Ink::quiet, .opacity = 0.45F});
  for (const char* name : {"plan and generate code", "plan"}) {
    if (sketch.measure(name) + 8 > lane.width) continue;
    sketch.text({lane.x + 4, lane.centre().y}, name, {.ink = Ink::text});
    break;
  }
}

std::vector<LegendEntry> lane_legend(const Profile& profile) {
  std::vector<LegendEntry> entries = operator_legend(profile);
  std::erase_if(entries, [](const LegendEntry& entry) { return entry.ink == Ink::quiet; });
  entries.push_back({"start, other", Ink::quiet});
  const auto spills = [](const Worker& worker) {
    return std::ranges::any_of(worker.timeline, &Span::spilling);
  };
  if (spills(profile.leader) || std::ranges::any_of(profile.nodes, spills))
    entries.push_back({"spilling", Ink::text, LegendEntry::Shape::line});
  entries.push_back({"waiting", Ink::panel});
  entries.push_back({"stopped", Ink::text, LegendEntry::Shape::tick});
  return entries;
}

}  // namespace

float draw_timeline(Sketch& sketch, Rect area, double now_ms) {
  const Profile& profile = sketch.profile;
  const Request& request = sketch.request;
  const int node_count = static_cast<int>(profile.nodes.size());
  const float pitch = node_count > 8 ? 14 : std::floor(21 * roominess(sketch));
  // The margin leaves room for the mark of the last worker to stop.
  const double whole_ms = std::max(request.scales.time_ms, 0.01) * 1.015;
  const bool has_deadline = profile.deadline_ms.value_or(2 * whole_ms) <= whole_ms;
  const bool is_shorter = end_of_run_ms(profile) * 1.1 < request.scales.time_ms;
  const float lanes_height = pitch * static_cast<float>(node_count + 1);
  const float memory_height = memory_matters(profile) ? 74 : 0;
  const Rect plot{area.x + kWorkerColumn, area.y + (has_deadline || is_shorter ? 16.0F : 0.0F),
                  std::max(area.width - kWorkerColumn, 1.0F), lanes_height + memory_height};
  const double pixels_per_ms = plot.width * request.zoom / whole_ms;
  const TimeAxis axis{plot, request.pan.x / pixels_per_ms, pixels_per_ms};
  sketch.scene.zooms_x = true;
  sketch.scene.most_zoom = 256;
  sketch.scene.zoom_origin = {plot.x, plot.y};
  sketch.scene.overflow_x = plot.width * (request.zoom - 1);

  const int straggler = straggler_of(sketch.profile, sketch.request.selected_operator);
  for (int node = kLeader; node < node_count; node++) {
    const Rect row{area.x, plot.y + (pitch * static_cast<float>(node + 1)), area.width, pitch};
    const Rect lane{plot.x, row.y + 1, plot.width, pitch - (node_count > 8 ? 2.0F : 3.0F)};
    draw_worker_name(sketch, row, node, straggler);
    sketch.add(Box{.rect = lane, .ink = Ink::panel, .radius = 2});
    if (node == kLeader) draw_planning(sketch, lane, axis, now_ms);
    draw_lane(sketch, lane, node == kLeader ? profile.leader : profile.nodes[node], axis, now_ms);
    if (node == kLeader) continue;
    if (profile.nodes[node].is_absent)
      sketch.text({lane.x + 4, lane.centre().y}, "absent", {.ink = Ink::hot});
    sketch.target(row, {Item::Kind::node, node});
  }
  if (memory_height > 0)
    draw_memory_track(sketch, {area.x, plot.y + lanes_height + 4, area.width, memory_height - 4},
                      axis, now_ms);
  if (has_deadline) draw_deadline(sketch, axis, profile.deadline_ms.value_or(0));
  if (is_shorter) draw_other_run(sketch, axis, request.scales.time_ms);
  if (axis.shows(now_ms))
    sketch.add(
        Line{{axis.x_of(now_ms), plot.y - 2}, {axis.x_of(now_ms), plot.bottom()}, Ink::accent, 2});
  draw_ticks(sketch, axis);
  return sketch.legend({plot.x, plot.bottom() + 21, plot.width, 0}, lane_legend(profile));
}

}  // namespace hotshard::canvas
