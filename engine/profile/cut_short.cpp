#include "profile/cut_short.h"

#include <algorithm>
#include <ranges>

namespace hotshard {
namespace {

/// Bit n is node n, and the leader has the highest.
using Workers = uint32_t;
constexpr Workers leader = 1U << 31U;

Workers workers_at(Site site, const Profile& profile) {
  if (site == Site::leader) return leader;
  if (site == Site::first_node)
    return profile.is_failed_over ? 1U << profile.shard_map.node_of_shard[0] : 1;
  return ((1U << profile.nodes.size()) - 1) & ~profile.absent_nodes;
}

Workers exhausted_on(const Profile& profile, uint32_t id) {
  Workers workers = Profile::counters(profile.leader, id).exhausted ? leader : 0;
  for (uint32_t node = 0; node < profile.nodes.size(); ++node) {
    if (Profile::counters(profile.nodes[node], id).exhausted) workers |= 1U << node;
  }
  return workers;
}

/// By operator: the workers on which it was stopped from above. A join that skips its probe side on
/// only some nodes does so on every run, and that does not count.
std::vector<Workers> find_stopped(const Profile& profile) {
  const std::vector<OperatorDescription>& operators = profile.outline->operators;
  std::vector<Workers> runs_on(operators.size(), leader);
  std::vector<Workers> stopped(operators.size());
  for (const OperatorDescription& op : operators) {
    const Motion* motion = op.as<Motion>();
    if (motion != nullptr && exhausted_on(profile, op.id) == 0) stopped[op.id] = runs_on[op.id];
    for (const uint32_t child : op.children) {
      runs_on[child] = motion != nullptr ? workers_at(motion->from, profile) : runs_on[op.id];
      const bool stops_all =
          op.kind == OperatorKind::limit || (motion != nullptr && stopped[op.id] != 0);
      stopped[child] =
          (stops_all ? runs_on[child] : stopped[op.id]) & ~exhausted_on(profile, child);
    }
  }
  return stopped;
}

}  // namespace

std::vector<bool> find_cut_short(const Profile& profile) {
  const std::vector<OperatorDescription>& operators = profile.outline->operators;
  std::vector<bool> cut(operators.size());
  if (!profile.is_complete || profile.outline->plan == nullptr) return cut;
  const std::vector<Workers> stopped = find_stopped(profile);
  const auto is_cut = [&](uint32_t id) -> bool { return cut[id]; };
  const auto is_stopped_on_a_node = [&](uint32_t id) { return (stopped[id] & ~leader) != 0; };

  // From each source that was stopped, up to the LIMIT that stopped it.
  for (const OperatorDescription& op : std::views::reverse(operators)) {
    const bool passes_on = op.kind == OperatorKind::limit || op.kind == OperatorKind::gather;
    cut[op.id] = (stopped[op.id] != 0 || passes_on) &&
                 (op.children.empty() || std::ranges::any_of(op.children, is_cut));
  }
  // Whether the other inputs of those were read to their end was a race too.
  for (const OperatorDescription& op : operators) {
    for (const uint32_t child : op.children) cut[child] = is_cut(child) || is_cut(op.id);
  }
  // Above an aggregate that read everything, only what follows it is cut short.
  for (const OperatorDescription& op : operators) {
    const bool counts_own_rows = counts_received_rows(op.kind) || op.kind == OperatorKind::limit;
    cut[op.id] =
        is_cut(op.id) || (counts_own_rows ? is_stopped_on_a_node(op.id)
                                          : std::ranges::any_of(op.children, is_stopped_on_a_node));
  }
  return cut;
}

}  // namespace hotshard
