// What each view shows, in sentences. The first is the picture's headline; the page lists them all.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "canvas/model/profile.h"

namespace hotshard::canvas {

/// Something in a picture that can be pointed at.
struct Item {
  enum class Kind : std::uint8_t { none, plan_operator, expression, node, shard, link };
  Kind kind = Kind::none;
  /// For a shard, its table; for a link, the sender.
  int index = -1;
  /// For a shard, its place in the table; for a link, the receiver.
  int part = -1;

  bool operator==(const Item&) const = default;
};

using Findings = std::vector<std::string>;

/// True where the second of the Load view's findings, or of the Plan view's, is why the run failed.
bool load_knows_cause(const Profile& profile);
bool plan_knows_cause(const Profile& profile);

Findings load_findings(const Profile& profile, int only);
Findings plan_findings(const Profile& profile);
Findings expression_findings(const Profile& profile);
Findings join_findings(const Operator& join, const Counters& node, double work_mem_bytes);

/// Everything known of one item, uncut. Empty if the profile has no such item.
std::string describe(const Profile& profile, Item item, int only);

}  // namespace hotshard::canvas
