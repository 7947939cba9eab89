// The Cluster view: the copies as they stand, their history, and the last write and election.
#include "canvas/layout/cluster.h"

#include <algorithm>
#include <cmath>

#include "canvas/model/cluster_words.h"

namespace hotshard::canvas {

Ink draw_role(Sketch& sketch, Rect rect, Role role) {
  const float radius = rect.height > 8 ? 2 : 0;
  switch (role) {
    case Role::leader:
      sketch.add(Box{.rect = rect, .ink = Ink::accent, .radius = radius});
      return Ink::paper;
    case Role::candidate:
      sketch.add(Box{.rect = rect, .ink = Ink::motion, .radius = radius});
      return Ink::on_colour;
    case Role::follower: sketch.add(Box{.rect = rect, .ink = Ink::rule, .radius = radius}); break;
    case Role::learner:
      sketch.add(Box{.rect = rect, .ink = Ink::aggregate, .opacity = 0.4F, .radius = radius});
      break;
    case Role::down:
      sketch.add(Box{.rect = rect, .ink = Ink::quiet, .radius = radius, .outline = 1});
      return Ink::muted;
  }
  return Ink::text;
}

void draw_cluster(Sketch& sketch, const ClusterRecord& record) {
  constexpr float kSideBySideWidth = 600;
  constexpr float kGap = 10;
  const Moment moment = moment_at(record, sketch.request.step);
  std::optional<int> shard = sketch.request.selected_shard;
  if (shard && !moment.cluster.has_shard(*shard)) shard.reset();
  const std::vector<Journey> write = last_write(record, moment, shard);
  const std::optional<Elections> elections = last_elections(record, moment, shard);
  sketch.scene.steps = moment.steps;
  sketch.scene.caption = moment.fresh.empty() ? "now" : step_sentence(moment.fresh);

  float y = sketch.headline(cluster_words(moment, write));
  // The headline changes from one moment to the next, and must not shake the picture below it.
  const bool is_wide = sketch.page(0).width >= kSideBySideWidth;
  y = std::max(y, is_wide ? 40.0F : 60.0F);
  y = draw_copies(sketch, sketch.page(y), moment) + kGap;
  y = draw_history(sketch, sketch.page(y), record, moment) + kGap;
  Rect area = sketch.page(y);
  const bool shares_row = is_wide && !write.empty() && elections;
  if (shares_row) area.width = std::floor((area.width / 2) - kGap);
  if (!write.empty()) y = draw_write(sketch, area, write) + kGap;
  if (elections) {
    const Rect rest =
        shares_row ? Rect{area.right() + (2 * kGap), area.y, area.width, 0} : sketch.page(y);
    y = std::max(y, draw_elections(sketch, rest, *elections) + kGap);
  }
  sketch.scene.height = y;
}

}  // namespace hotshard::canvas
