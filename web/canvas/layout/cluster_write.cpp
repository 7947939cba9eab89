// The Cluster view's last write: a lane for each copy, on a scale of the write's own, since it is
// over in a millisecond or two.
#include <algorithm>

#include "canvas/layout/cluster.h"
#include "canvas/model/cluster_words.h"
#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

constexpr float kLanePitch = 15;

double end_of(const Journey& journey) {
  double end_ms = journey.committed_ms.value_or(journey.append.time_ms);
  for (const Journey::Arrival& follower : journey.followers)
    end_ms = std::max(end_ms, follower.stored_ms.value_or(end_ms));
  return end_ms;
}

/// A lane is filled from the time at which its node holds the entry.
float draw_journey(Sketch& sketch, Rect area, const Journey& journey) {
  const ClusterEvent& append = journey.append;
  const std::string name = shard_name(append.shard) + ", entry " + std::to_string(append.index);
  sketch.text({area.x, area.y + 7}, name, {.ink = Ink::text});
  const Rect plot{area.x + kWorkerColumn, area.y + 16, std::max(area.width - kWorkerColumn, 1.0F),
                  kLanePitch * static_cast<float>(journey.followers.size() + 1)};
  // The rest of the lane is for the time of the last to arrive.
  const float reach = std::max(plot.width - 56, 1.0F);
  const auto x_of = [&](double time_ms) {
    return plot.x + (reach * fraction(time_ms - append.time_ms, end_of(journey) - append.time_ms));
  };

  Rect lane{plot.x, plot.y, plot.width, kLanePitch - 2};
  const Point origin{lane.x + 2, lane.centre().y};
  sketch.text({area.x, origin.y}, worker_name(append.node));
  sketch.text({lane.right() - 3, origin.y}, "logged",
              {.ink = draw_role(sketch, lane, Role::leader), .align = Align::right});
  std::vector<Point> arrivals;
  for (const auto& [node, stored_ms] : journey.followers) {
    lane.y += kLanePitch;
    const float y = lane.centre().y;
    sketch.text({area.x, y}, worker_name(node));
    sketch.add(Box{.rect = lane, .ink = Ink::panel, .opacity = 0.6F, .radius = 2});
    sketch.text({lane.right() - 3, y},
                stored_ms ? format_time(*stored_ms - append.time_ms) : "lacks it",
                {.ink = stored_ms ? Ink::text : Ink::hot, .align = Align::right});
    if (!stored_ms) continue;
    const float x = x_of(*stored_ms);
    draw_role(sketch, {x, lane.y, lane.right() - x, lane.height}, Role::follower);
    arrivals.push_back({x, y});
  }
  for (const Point arrival : arrivals) sketch.arrow(origin, arrival, Ink::text);

  if (journey.committed_ms) {
    const float x = x_of(*journey.committed_ms);
    sketch.add(Line{{x, plot.y - 2}, {x, plot.bottom()}, Ink::aggregate, 3});
  }
  const std::string verdict =
      journey.committed_ms ? "majority at " + format_time(*journey.committed_ms - append.time_ms)
                           : "no majority yet";
  const float width = sketch.measure(verdict);
  const float wanted =
      journey.committed_ms ? x_of(*journey.committed_ms) - (width / 2) : plot.right();
  const float left =
      std::min(std::max(wanted, area.x + sketch.measure(name) + 10), plot.right() - width);
  sketch.text({left, area.y + 7}, verdict, {.ink = journey.committed_ms ? Ink::text : Ink::hot});
  return plot.bottom() + 2;
}

}  // namespace

float draw_write(Sketch& sketch, Rect area, std::span<const Journey> write) {
  constexpr float kNarrowest = 300;
  constexpr float kGap = 20;
  const float top = sketch.heading(area, "The last write",
                                   write.size() > 1 ? "its rows first, and then its commit" : "") -
                    2;
  const bool shares_row = write.size() > 1 && area.width >= (2 * kNarrowest) + kGap;
  Rect part{area.x, top, shares_row ? (area.width - kGap) / 2 : area.width, 0};
  float bottom = top;
  for (const Journey& journey : write) {
    bottom = std::max(bottom, draw_journey(sketch, part, journey));
    if (shares_row) {
      part.x += part.width + kGap;
    } else {
      part.y = bottom;
    }
  }
  return bottom;
}

}  // namespace hotshard::canvas
