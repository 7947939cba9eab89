#include "canvas/model/memory_story.h"

#include <algorithm>
#include <utility>

#include "canvas/model/measures.h"

namespace hotshard::canvas {
namespace {

/// Several nodes may run out together, and the picture has to agree with the error.
int node_to_show(const Profile& profile) {
  const Finding* failure = find_finding(profile, FindingKind::out_of_memory);
  return failure != nullptr && failure->node >= 0 ? *failure->node : fullest_node(profile);
}

}  // namespace

int fullest_node(const Profile& profile) {
  const auto fullest = std::ranges::max_element(profile.nodes, {}, &Worker::peak_memory_bytes);
  return static_cast<int>(fullest - profile.nodes.begin());
}

bool ran_out_of_memory(const Profile& profile) { return profile.error_code == "53200"; }

bool memory_matters(const Profile& profile) {
  constexpr double kNotableShare = 1.0 / 8;
  return std::ranges::any_of(profile.nodes, [&](const Worker& node) {
    return node.peak_memory_bytes > 0 &&
           (ran_out_of_memory(profile) || !profile.resource_group.empty() ||
            node.peak_memory_bytes > profile.node_memory_bytes * kNotableShare);
  });
}

MemoryStory memory_story(const Profile& profile, int selected_node) {
  constexpr double kLeastShare = 0.05;
  // Buffers come and go, so peaks that were held together can still add up to a little more.
  constexpr double kSlack = 1.15;
  MemoryStory story{.node = selected_node >= 0 ? selected_node : node_to_show(profile)};
  const double peak_bytes = profile.nodes[story.node].peak_memory_bytes;
  double sum = 0;
  for (int index = 0; std::cmp_less(index, profile.operators.size()); index++) {
    const double bytes = profile.operators[index].nodes[story.node].memory_bytes;
    if (bytes <= peak_bytes * kLeastShare) continue;
    story.holders.insert(
        std::ranges::upper_bound(story.holders, bytes, std::greater(), &MemoryHolder::bytes),
        {index, bytes});
    sum += bytes;
  }
  story.at_once = sum <= peak_bytes * kSlack;
  return story;
}

}  // namespace hotshard::canvas
