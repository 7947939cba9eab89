#include "canvas/model/join_story.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

using Kind = JoinEvent::Kind;

// Far more than the engine makes; it bounds what a damaged file can ask for.
constexpr int kMostBatches = 1 << 16;

auto pressure(const Counters& join) {
  return std::tuple(join.fragments, join.batches, join.memory_bytes, join.rows_in);
}

int batch_with_most_fragments(const Counters& join) {
  std::map<int, int> fragments;
  for (const JoinEvent& event : join.join_events) {
    if (event.kind == Kind::stuck) fragments.emplace(event.batch, 0);
    if (event.kind == Kind::fragment) fragments[event.batch] = event.fragment + event.count;
  }
  const auto most =
      std::ranges::max_element(fragments, {}, [](const auto& entry) { return entry.second; });
  return most == fragments.end() ? -1 : most->first;
}

std::vector<double> bytes_per_batch(const Counters& join, int batches) {
  std::vector<double> bytes(batches);
  for (const JoinEvent& event : join.join_events) {
    if (event.kind != Kind::batch && event.kind != Kind::fragment) continue;
    const int covered = event.kind == Kind::batch ? event.count : 1;
    for (int batch = event.batch; batch < std::min(event.batch + covered, batches); batch++) {
      bytes[batch] += event.build_bytes / covered;
    }
  }
  if (join.join_events.empty()) bytes[0] = join.memory_bytes;
  return bytes;
}

}  // namespace

JoinStory story_of(const Counters& join) {
  JoinStory story;
  story.batches = std::max(1, join.batches);
  for (const JoinEvent& event : join.join_events)
    story.batches = std::max(story.batches, event.batches);
  story.batches = std::min(story.batches, kMostBatches);
  story.batch_bytes = bytes_per_batch(join, story.batches);
  story.looped_batch = batch_with_most_fragments(join);
  for (int index = 0; std::cmp_less(index, join.join_events.size()); index++) {
    const JoinEvent& event = join.join_events[index];
    if (event.batch != story.looped_batch) continue;
    if (event.kind == Kind::stuck) story.key = event.key;
    if (event.kind == Kind::unmatched) story.unmatched_event = index;
    if (event.kind != Kind::fragment) continue;
    story.fragment_events.push_back(index);
    story.fragments = event.fragment + event.count;
    story.looped_bytes += event.build_bytes;
    story.probe_rows = std::max(story.probe_rows, event.probe_rows / event.count);
  }
  return story;
}

int telling_join(const Profile& profile, int only) {
  if (only >= 0 && profile.operators[only].kind == OperatorKind::hash_join) return only;
  int best = -1;
  for (int index = 0; std::cmp_less(index, profile.operators.size()); index++) {
    const Operator& op = profile.operators[index];
    if (op.kind != OperatorKind::hash_join) continue;
    if (best < 0 ||
        pressure(telling_node(op, -1)) > pressure(telling_node(profile.operators[best], -1)))
      best = index;
  }
  return best;
}

const Counters& telling_node(const Operator& join, int selected_node) {
  if (selected_node >= 0) return join.nodes[selected_node];
  const Counters* hardest = &join.leader;
  for (const Counters& node : join.nodes) {
    if (pressure(node) > pressure(*hardest)) hardest = &node;
  }
  return *hardest;
}

std::string describe_event(const JoinEvent& event) {
  const std::string batch = std::to_string(event.batch);
  const auto numbered = [&](const char* one, const char* many, int first) {
    if (event.count == 1) return one + std::to_string(first);
    return many + std::to_string(first) + " to " + std::to_string(first + event.count - 1);
  };
  switch (event.kind) {
    case Kind::split:
      return "The build side outgrows work_mem, so it is split into " +
             format_count(event.batches, "batch", "batches") + ".";
    case Kind::stuck:
      return "Batch " + batch + " will not split" +
             (event.key.empty() ? "." : ": its rows share the key " + event.key + ".");
    case Kind::batch:
      return numbered("Batch ", "Batches ", event.batch) + ": " + format_bytes(event.build_bytes) +
             " loaded, and " + format_count(event.probe_rows, "probe row") + " read once.";
    case Kind::fragment:
      return numbered("Fragment ", "Fragments ", event.fragment + 1) + " of batch " + batch + ": " +
             format_bytes(event.build_bytes) + " loaded, and the probe side read from its start" +
             (event.match_bits.empty()
                  ? "."
                  : "; " + format_count(event.matched_rows, "row") + " matched so far.");
    case Kind::unmatched:
      return "The last pass finds " +
             format_count(std::max(0.0, event.probe_rows - event.matched_rows), "probe row") +
             " of batch " + batch + " that no fragment matched.";
  }
  return "";
}

}  // namespace hotshard::canvas
