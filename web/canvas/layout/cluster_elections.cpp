// The Cluster view's elections of one shard, term by term. The silence before one takes hundreds of
// times as long as its votes, so each event has a column of the same width, with its time below.
#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "canvas/layout/cluster.h"
#include "canvas/model/cluster_words.h"
#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

using Kind = ClusterEvent::Kind;
using Turns = std::span<const Elections::Turn>;

constexpr float kLanePitch = 19;

const char* turn_name(Kind kind) {
  switch (kind) {
    case Kind::pre_vote: return "asks";
    case Kind::candidate: return "stands";
    case Kind::vote: return "vote";
    case Kind::elected: return "wins";
    case Kind::stepped_down: return "yields";
    case Kind::restart: return "back";
    case Kind::isolate: return "cut off";
    case Kind::heal: return "heal";
    default: return "dies";
  }
}

/// A band for each run of columns in which the node kept its role and its term.
void draw_terms(Sketch& sketch, Rect lane, std::span<const Group* const> columns, int node) {
  const float pitch = lane.width / static_cast<float>(columns.size());
  const auto standing = [&](std::size_t column) {
    const Replica* copy = copy_on(*columns[column], node);
    return copy != nullptr ? std::optional(std::pair(copy->role, copy->term)) : std::nullopt;
  };
  for (std::size_t first = 0, next = 0; first < columns.size(); first = next) {
    const auto own = standing(first);
    while (next < columns.size() && standing(next) == own) next++;
    if (!own) continue;
    const auto [role, term] = *own;
    const Rect band{lane.x + (pitch * static_cast<float>(first)), lane.y,
                    std::max(kSmallestMark, (pitch * static_cast<float>(next - first)) - 1),
                    lane.height};
    const Ink ink = draw_role(sketch, band, role);
    const std::string name = role == Role::down ? "down" : "term " + std::to_string(term);
    if (sketch.measure(name) + 7 <= band.width) {
      sketch.text({band.right() - 5, band.centre().y}, name, {.ink = ink, .align = Align::right});
    }
  }
}

}  // namespace

float draw_elections(Sketch& sketch, Rect area, const Elections& elections) {
  constexpr float kNarrowestColumn = 42;
  const float top = sketch.heading(area, "Elections", "of " + shard_name(elections.shard)) + 14;
  const float width = std::max(area.width - kWorkerColumn, 2 * kNarrowestColumn);
  // The first column is the group before the first turn that there is room for.
  const Turns all(elections.turns);
  const Turns turns =
      all.last(std::min(all.size(), static_cast<std::size_t>(width / kNarrowestColumn) - 1));
  const std::size_t skipped = all.size() - turns.size();
  std::vector<const Group*> columns{skipped > 0 ? &all[skipped - 1].group : &elections.before};
  for (const Elections::Turn& turn : turns) columns.push_back(&turn.group);
  std::set<int> nodes;
  for (const Group* group : columns) {
    for (const Replica& copy : *group) nodes.insert(copy.node);
  }
  const Rect plot{area.x + kWorkerColumn, top, width,
                  kLanePitch * static_cast<float>(nodes.size())};
  const auto y_of = [&](int node) {
    const auto lane = static_cast<float>(std::distance(nodes.begin(), nodes.lower_bound(node)));
    return plot.y + (kLanePitch * (lane + 0.5F)) - 1;
  };
  for (const int node : nodes) {
    sketch.text({area.x, y_of(node)}, worker_name(node));
    draw_terms(sketch, {plot.x, y_of(node) - 8, plot.width, 16}, columns, node);
  }

  const float pitch = plot.width / static_cast<float>(columns.size());
  float x = plot.x;
  // The longest go first, since there may not be room for all.
  std::multimap<double, float, std::greater<>> waits;
  for (std::size_t index = skipped; index < all.size(); index++) {
    const ClusterEvent& event = all[index].event;
    x += pitch;
    const Ink ink = event.is_loss() ? Ink::hot : Ink::text;
    sketch.text({x, plot.y - 9}, turn_name(event.kind), {.ink = ink, .align = Align::centre});
    if (event.is_fault()) {
      sketch.add(Line{{x, plot.y - 2}, {x, plot.bottom()}, ink, 1.5F, !event.is_loss()});
    } else {
      sketch.add(Box{.rect = {x - 3.5F, y_of(event.node) - 3, 6, 6}, .ink = ink, .radius = 3});
    }
    if (event.kind == Kind::vote && event.peer != event.node)
      sketch.arrow({x - 0.5F, y_of(event.node)}, {x - 0.5F, y_of(event.peer)}, ink);
    if (index > 0 && !event.is_fault())
      waits.emplace(event.time_ms - all[index - 1].event.time_ms, x);
  }
  for (const auto& [wait_ms, at] : waits)
    sketch.text({at, plot.bottom() + 7}, "+" + format_time(wait_ms), {.align = Align::centre});
  return plot.bottom() + 14;
}

}  // namespace hotshard::canvas
