// Made-up profiles at the sizes that the views must stay readable at.
#pragma once

#include <algorithm>
#include <string>

#include "canvas/model/missing_findings.h"
#include "canvas/model/profile.h"

namespace hotshard::canvas {

/// With the findings that its figures now show.
inline Profile diagnosed(Profile profile) {
  profile.findings = find_missing_findings(profile);
  return profile;
}

/// Node 0 gets `hot_rows` and every other node 1,000. Returns the new operator's index.
inline int add_operator(Profile& profile, OperatorKind kind, const std::string& label, int parent,
                        double hot_rows = 1000) {
  const int index = static_cast<int>(profile.operators.size());
  const int node_count = static_cast<int>(profile.nodes.size());
  Operator op{.id = index,
              .kind = kind,
              .label = label,
              .detail = "a.id = b.id",
              .estimated_rows = 1000.0 * node_count};
  op.leader.node = kLeader;
  for (int node = 0; node < node_count; node++) {
    const double rows = node == 0 ? hot_rows : 1000;
    op.nodes.push_back({.node = node,
                        .rows_in = rows,
                        .rows_out = rows,
                        .time_ms = 5,
                        .memory_bytes = 4096,
                        .batches = 1});
    if (kind == OperatorKind::redistribute) op.nodes.back().sent_rows.assign(node_count, 250);
  }
  if (parent >= 0) {
    profile.operators[parent].children.push_back(index);
    op.stage = profile.operators[parent].stage +
               (profile.operators[parent].kind == OperatorKind::hash_join ? 0 : 1);
  }
  profile.operators.push_back(op);
  return index;
}

/// A left-deep plan of 3 * joins + 2 operators, whose top join is skewed by NULL keys.
inline Profile join_profile(int node_count, int joins = 1) {
  Profile profile{.duration_ms = 100, .work_mem_bytes = 65536, .node_memory_bytes = 1 << 20};
  profile.nodes.assign(node_count, {.busy_ms = 50, .peak_memory_bytes = 300000, .stopped_ms = 99});
  int parent = add_operator(profile, OperatorKind::gather, "Gather Motion", -1);
  for (int join = 0; join < joins; join++) {
    parent = add_operator(profile, OperatorKind::hash_join, "Hash Left Join", parent,
                          join == 0 ? 9000 : 1000);
    add_operator(profile, OperatorKind::scan, "Seq Scan on users",
                 add_operator(profile, OperatorKind::redistribute, "Redistribute Motion", parent));
  }
  add_operator(profile, OperatorKind::scan, "Seq Scan on events", parent);
  for (Operator& op : profile.operators) std::ranges::reverse(op.children);
  profile.operators[1].hot_keys = {{.text = "NULL", .is_null = true, .share = 0.67}};
  for (Worker& node : profile.nodes) {
    for (int span = 0; span < 512; span++)
      node.timeline.push_back({span * 0.19, (span * 0.19) + 0.1, 0.1, span % 4, span > 400});
  }
  Table table{"events", "BY (user_id)", {}};
  const int shards = 4 * node_count;
  for (int shard = 0; shard < shards; shard++) {
    table.shards.push_back({shard, shard % node_count, shard * 65536 / shards,
                            ((shard + 1) * 65536 / shards) - 1, 250});
  }
  profile.tables = {table};
  return diagnosed(profile);
}

/// Makes node 0 of the top join split to eight batches, and loop over batch 5.
inline Profile with_fragments(Profile profile, int fragments) {
  using Kind = JoinEvent::Kind;
  Counters& node = profile.operators[1].nodes[0];
  node.batches = 8;
  node.fragments = fragments;
  for (const int batches : {2, 4, 8})
    node.join_events.push_back({.kind = Kind::split, .batches = batches});
  node.join_events.push_back({.kind = Kind::stuck, .batch = 5, .batches = 8, .key = "7"});
  node.join_events.push_back({.kind = Kind::batch, .batches = 8, .count = 5, .build_bytes = 50000});
  for (int fragment = 0; fragment < fragments; fragment++) {
    node.join_events.push_back({.kind = Kind::fragment,
                                .batch = 5,
                                .batches = 8,
                                .fragment = fragment,
                                .build_bytes = 60000,
                                .probe_rows = 640,
                                .matched_rows = 600.0 * (fragment + 1) / fragments,
                                .match_bits = std::vector<std::uint8_t>(64, 100)});
  }
  node.join_events.push_back({.kind = Kind::unmatched,
                              .batch = 5,
                              .batches = 8,
                              .probe_rows = 640,
                              .matched_rows = 600,
                              .match_bits = std::vector<std::uint8_t>(64, 240)});
  return profile;
}

/// Each step reads the one before twice: 2 * steps + 1 nodes, and a tree of about 3 * 2^steps.
inline Profile with_chain(Profile profile, int steps) {
  profile.expressions = {{"a", "integer", "f0", {}, 2}};
  profile.tree_nodes = 1;
  for (int step = 1; step <= steps; step++) {
    const int previous = 2 * (step - 1);
    profile.expressions.push_back({"abs", "integer", "", {previous}, 1});
    profile.expressions.push_back(
        {"coalesce", "integer", "f" + std::to_string(step), {previous + 1, previous}, 2});
    profile.tree_nodes = std::min(1e308, (2 * profile.tree_nodes) + 2);
  }
  profile.dag_nodes = static_cast<double>(profile.expressions.size());
  return profile;
}

}  // namespace hotshard::canvas
