// The Load view's memory, for a run that came near its limit: when a node filled, and with what.
#include <algorithm>
#include <cmath>

#include "canvas/layout/load.h"
#include "canvas/model/format.h"
#include "canvas/model/memory_story.h"

namespace hotshard::canvas {
namespace {

constexpr std::size_t kMostHolders = 6;
constexpr float kHolderPitch = 18;

/// The most that the worker held in each smallest mark of the axis. What it has at the end of a
/// span it keeps until the next.
std::vector<double> held_bytes(const Worker& worker, const TimeAxis& axis, double now_ms) {
  std::vector<double> slots(static_cast<std::size_t>(axis.plot.width / kSmallestMark));
  const auto slot_of = [&](double time_ms) {
    return static_cast<std::size_t>((axis.x_of(time_ms) - axis.plot.x) / kSmallestMark);
  };
  const std::vector<Span>& spans = worker.timeline;
  for (std::size_t index = 0; index < spans.size() && spans[index].start_ms < now_ms; index++) {
    const Span& span = spans[index];
    const double end_ms = index + 1 < spans.size() ? spans[index + 1].start_ms : span.end_ms;
    if (end_ms < axis.first_ms) continue;
    const std::size_t last = slot_of(std::min(end_ms, now_ms));
    for (std::size_t slot = slot_of(span.start_ms); slot <= last && slot < slots.size(); slot++)
      slots[slot] = std::max(slots[slot], span.memory_bytes);
  }
  return slots;
}

/// The name goes inside the bar, or else on the side that has more room.
void draw_holder(Sketch& sketch, Rect plot, Rect bar, const MemoryHolder& holder) {
  const Operator& op = sketch.profile.operators[holder.operator_index];
  sketch.add(Box{.rect = bar, .ink = ink_of(op), .opacity = 0.35F, .radius = 2});
  sketch.add(Box{.rect = bar, .ink = ink_of(op), .radius = 2, .outline = 1});
  sketch.target({plot.x, bar.y, plot.width, bar.height},
                {Item::Kind::plan_operator, holder.operator_index});
  const std::string name = format_bytes(holder.bytes) + "  " + op.label;
  const float before = bar.x - plot.x - 6;
  const float after = plot.right() - bar.right() - 10;
  const float y = bar.centre().y;
  if (bar.width - 10 >= std::min(sketch.measure(name), std::max(before, after))) {
    sketch.text({bar.x + 5, y}, name, {.ink = Ink::text, .most_width = bar.width - 10});
  } else if (after >= before) {
    sketch.text({bar.right() + 8, y}, name, {.ink = Ink::text, .most_width = after});
  } else {
    sketch.text({bar.x - 6, y}, name, {Font::small, Ink::text, Align::right, before});
  }
}

/// The axis below the holders. In a resource group it is the whole node, most of it out of bounds.
float draw_limit(Sketch& sketch, Rect plot) {
  const Profile& profile = sketch.profile;
  const float x = plot.x + (plot.width * fraction(profile.group_share, 1));
  const float y = plot.bottom() + 10;
  const std::string limit = "limit " + format_bytes(profile.node_memory_bytes);
  sketch.add(Line{{x, plot.y - 2}, {x, plot.bottom() + 3}, Ink::hot, 2});
  sketch.text({std::max(x, plot.x + sketch.measure(limit)), y}, limit,
              {.ink = Ink::hot, .align = Align::right});
  sketch.text({plot.x, y}, "0");
  if (profile.group_share < 1) {
    sketch.add(
        Box{.rect = {x, plot.y, plot.right() - x, plot.height}, .ink = Ink::hot, .opacity = 0.12F});
    const std::string whole =
        "the node's " + format_bytes(profile.node_memory_bytes / profile.group_share);
    if (!sketch.text({plot.right(), y},
                     "closed to the group " + profile.resource_group + ": the rest of " + whole,
                     {.align = Align::right}))
      sketch.text({plot.right(), y}, whole, {.align = Align::right});
  }
  return y + 8;
}

}  // namespace

void draw_memory_track(Sketch& sketch, Rect row, const TimeAxis& axis, double now_ms) {
  const Profile& profile = sketch.profile;
  const int node = memory_story(profile, sketch.request.selected_node).node;
  const Rect track{axis.plot.x, row.y, axis.plot.width, row.height};
  const double limit = profile.node_memory_bytes;
  const auto height_of = [&](double bytes) {
    return std::round((track.height - 17) * fraction(bytes, limit));
  };
  sketch.add(Box{.rect = track, .ink = Ink::panel, .radius = 2});
  sketch.text({row.x, row.centre().y - 7}, "memory,");
  sketch.text({row.x, row.centre().y + 7}, worker_name(node));
  const std::vector<double> slots = held_bytes(profile.nodes[node], axis, now_ms);
  for (std::size_t first = 0, next = 0; first < slots.size(); first = next) {
    const float height = height_of(slots[first]);
    while (next < slots.size() && height_of(slots[next]) == height) next++;
    if (height < 1) continue;
    sketch.add(
        Box{.rect = {track.x + (kSmallestMark * static_cast<float>(first)), track.bottom() - height,
                     kSmallestMark * static_cast<float>(next - first), height},
            .ink = ran_out_of_memory(profile) ? Ink::hot : Ink::quiet});
  }
  const float y = track.bottom() - height_of(limit);
  sketch.add(Line{{track.x, y}, {track.right(), y}, Ink::hot, 1, true});
  sketch.text({track.x + 4, y - 8}, "limit " + format_bytes(limit), {.ink = Ink::hot});
  const std::optional<double> stopped_ms = profile.nodes[node].stopped_ms;
  if (!ran_out_of_memory(profile) || !stopped_ms || *stopped_ms > now_ms ||
      !axis.shows(*stopped_ms))
    return;
  sketch.text({axis.x_of(*stopped_ms), y - 8}, "out of memory",
              {.ink = Ink::hot, .align = Align::right});
}

float draw_memory_holders(Sketch& sketch, Rect area) {
  const Profile& profile = sketch.profile;
  const MemoryStory story = memory_story(profile, sketch.request.selected_node);
  const std::span holders =
      std::span(story.holders).first(std::min(story.holders.size(), kMostHolders));
  if (holders.empty()) return area.y;
  const char* note =
      story.at_once ? "each operator's peak, added up" : "each operator's peak; they came in turn";
  const float top = sketch.heading(area, "What " + worker_name(story.node) + " held",
                                   holders.size() > 1 ? note : "");
  const Rect plot{area.x + kWorkerColumn, top, area.width - kWorkerColumn,
                  (kHolderPitch * static_cast<float>(holders.size())) + 2};
  const double whole_bytes = profile.node_memory_bytes / profile.group_share;
  sketch.add(Box{.rect = plot, .ink = Ink::panel, .radius = 2});
  const float bottom = draw_limit(sketch, plot);
  Rect bar{plot.x, plot.y + 2, 0, kHolderPitch - 2};
  for (const MemoryHolder& holder : holders) {
    bar.width = std::max(kSmallestMark, plot.width * fraction(holder.bytes, whole_bytes));
    bar.x = std::min(bar.x, plot.right() - bar.width);
    draw_holder(sketch, plot, bar, holder);
    bar.y += kHolderPitch;
    if (story.at_once) bar.x += bar.width;
  }
  return bottom;
}

}  // namespace hotshard::canvas
