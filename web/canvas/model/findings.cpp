#include "canvas/model/findings.h"

#include <algorithm>
#include <utility>

#include "canvas/model/format.h"
#include "canvas/model/join_story.h"
#include "canvas/model/measures.h"
#include "canvas/model/memory_story.h"

namespace hotshard::canvas {
namespace {

void add(Findings& findings, std::string sentence) {
  if (!sentence.empty()) findings.push_back(capitalized(std::move(sentence)));
}

std::string deadline_finding(const Profile& profile, double deadline_ms) {
  // Workers that were told the deadline are idle well within this.
  constexpr double kPromptMs = 250;
  const std::string gave_up = "The client gave up at " + format_time(deadline_ms);
  const auto working =
      std::ranges::count_if(profile.nodes, [](const Worker& node) { return !node.stopped_ms; });
  if (working > 0)
    return gave_up + ", but " + format_count(static_cast<double>(working), "node is", "nodes are") +
           " still working.";
  double late_ms = 0;
  for (const Worker& node : profile.nodes)
    late_ms = std::max(late_ms, node.stopped_ms.value_or(0) - deadline_ms);
  if (late_ms > kPromptMs)
    return gave_up + ", but work went on for " + format_time(late_ms) + " more.";
  return gave_up + "; all work ended " + format_time(late_ms) + " later.";
}

std::string memory_finding(const Profile& profile) {
  const MemoryStory story = memory_matters(profile) ? memory_story(profile, -1) : MemoryStory{};
  if (story.holders.empty()) return "Out of memory after " + format_time(profile.duration_ms) + ".";
  const std::string& label = profile.operators[story.holders[0].operator_index].label;
  int count = 0;
  double bytes = 0;
  for (const MemoryHolder& holder :
       std::span(story.holders).first(story.at_once ? story.holders.size() : 1)) {
    if (profile.operators[holder.operator_index].label != label) continue;
    count++;
    bytes += holder.bytes;
  }
  const std::string where = "Out of memory: on " + worker_name(story.node) + ", ";
  if (count == 1) return where + label + " held " + format_bytes(bytes) + " and needed more.";
  return where + std::to_string(count) + " " + label + " operators held " + format_bytes(bytes) +
         " at the same time.";
}

std::string group_finding(const Profile& profile) {
  if (profile.resource_group.empty()) return "";
  return "The resource group " + profile.resource_group + " may use only " +
         format_percent(profile.group_share) + " of a node's " +
         format_bytes(profile.node_memory_bytes / profile.group_share) + ".";
}

/// For a run in which a join took the most memory, and took it for a broadcast.
std::string broadcast_finding(const Profile& profile) {
  if (!memory_matters(profile)) return "";
  const MemoryStory story = memory_story(profile, -1);
  if (story.holders.empty()) return "";
  const Operator& join = profile.operators[story.holders[0].operator_index];
  if (join.kind != "hash_join" || join.children.size() != 2) return "";
  const Operator& build = profile.operators[join.children[1]];
  if (build.kind != "broadcast") return "";
  return "The join's build side is a broadcast, so each node holds its own copy: " +
         format_count(build.nodes[story.node].rows_out, "row") +
         (profile.state == RunState::done ? "." : " so far.");
}

std::string headroom_finding(const Profile& profile) {
  if (!memory_matters(profile) || ran_out_of_memory(profile)) return "";
  const double bytes = profile.nodes[memory_story(profile, -1).node].peak_memory_bytes;
  return "The fullest node used " + format_bytes(bytes) + " of its " +
         format_bytes(profile.node_memory_bytes) + ".";
}

/// For an even run whose work is a scan that throws nearly all of its rows away.
std::string waste_finding(const Profile& profile, int only) {
  constexpr double kManyRows = 10000;
  constexpr double kSmallShare = 0.01;
  const Operator& op = profile.operators[telling_operator(profile, only)];
  const double read = total(op, &Counters::rows_in);
  const double kept = total(op, &Counters::rows_out);
  if (op.kind != "scan" || profile.state != RunState::done || read < kManyRows ||
      kept > read * kSmallShare)
    return "";
  return op.label + " read " + format_count(read, "row") + " to find " + format_count(kept) + ".";
}

std::string pruning_finding(const Table& table) {
  const auto read = std::ranges::count(table.shards, false, &Shard::pruned);
  if (std::cmp_equal(read, table.shards.size())) return "";
  return "The plan reads " + std::to_string(read) + " of the " +
         std::to_string(table.shards.size()) + " shards of " + table.name + ", and skips the rest.";
}

/// The stored key that fills the node which a scan found fullest, or null.
const HotKey* stored_key_of(const Profile& profile, const Operator& scan, const Spread& rows) {
  for (const Table& table : profile.tables) {
    const Spread stored =
        spread_of(stored_rows_per_node(table, static_cast<int>(profile.nodes.size())));
    if (scan.kind != "scan" || !is_skewed(stored) || stored.largest_node != rows.largest_node ||
        !pruning_finding(table).empty())
      continue;
    const HotKey* key = heaviest_key(table.hot_keys, rows.largest_node);
    // A key is to blame if it makes half of what the node has over the mean.
    if (key != nullptr && 2 * key->share * stored.total >= stored.largest - stored.mean) return key;
  }
  return nullptr;
}

std::string outcome_finding(const Profile& profile) {
  const std::string elapsed = format_time(profile.duration_ms);
  if (profile.state == RunState::timed_out)
    return deadline_finding(profile, profile.deadline_ms.value_or(profile.duration_ms));
  if (profile.state == RunState::cancelled) return "Stopped on request after " + elapsed + ".";
  if (profile.state != RunState::failed) return "";
  return ran_out_of_memory(profile) ? memory_finding(profile) : "Failed after " + elapsed + ".";
}

std::string balance_finding(const Profile& profile, int only) {
  const Operator& op = profile.operators[telling_operator(profile, only)];
  const Spread rows = spread_of(rows_per_node(op));
  const std::string node = worker_name(rows.largest_node);
  if (rows.total == 0) return "No node had rows for " + op.label + ".";
  if (profile.nodes.size() == 1)
    return "One node took all " + format_count(rows.total, "row") + " of " + op.label + ".";
  if (rows.largest < kFewestRowsForSkew)
    return "Only " + format_count(rows.total, "row") + " reached " + op.label +
           ": too few to show skew.";
  if (rows.skew() < kNotableSkew)
    return "The load is even: the busiest node's rows are " +
           (rows.skew() < 1.01 ? "under 1%" : format_percent(rows.skew() - 1)) + " above the mean.";
  if (straggler_of(profile, only) < 0)
    return profile.state == RunState::running ? "So far " + node + " has had the most rows." : "";
  const std::string straggler =
      rows.largest == rows.total
          ? node + " alone took the " + format_count(rows.total, "row") + " of " + op.label
          : node + " is the straggler, with " + format_ratio(rows.skew()) + " the mean rows";
  const HotKey* key = hot_key_of(profile, rows.largest_node, only);
  if (key == nullptr) key = stored_key_of(profile, op, rows);
  if (key == nullptr) return straggler + ".";
  return straggler + ": the key " + key->value + " is " + format_percent(key->share) +
         " of the input.";
}

std::string movement_finding(const Profile& profile, int only) {
  if (profile.nodes.size() < 2) return "";
  const double moved = rows_moved(profile, only);
  return moved == 0 ? "No rows moved between nodes."
                    : format_count(moved, "row") + " moved between nodes.";
}

std::string storage_finding(const Table& table, int node_count) {
  const Spread stored = spread_of(stored_rows_per_node(table, node_count));
  if (!is_skewed(stored) || table.distribution == "REPLICATED") return "";
  return "Table " + table.name + " is distributed " + table.distribution + ", which stores " +
         format_percent(stored.largest / stored.total) + " of its rows on " +
         worker_name(stored.largest_node) + ".";
}

std::string spill_finding(const Profile& profile) {
  double bytes = 0;
  for (const Operator& op : profile.operators) bytes += total(op, &Counters::spill_bytes);
  return bytes > 0 ? format_bytes(bytes) + " did not fit in memory and was spilled." : "";
}

std::string estimate_finding(const Profile& profile) {
  constexpr double kBadlyWrong = 10;
  const Operator* worst = nullptr;
  for (const Operator& op : profile.operators) {
    // An unfinished run, or a LIMIT, can only show that an estimate was too low.
    if (op.estimated_rows <= 0 || total(op, &Counters::rows_out) <= op.estimated_rows ||
        misestimate(op) < kBadlyWrong)
      continue;
    // A mistake spreads upwards, so the lowest operator that shows it is its source.
    if (worst == nullptr || misestimate(op) >= misestimate(*worst) ||
        (op.children.empty() && !worst->children.empty()))
      worst = &op;
  }
  if (worst == nullptr) return "";
  return "The planner expected " + format_count(worst->estimated_rows, "row") + " from " +
         worst->label + ", and got " + format_count(total(*worst, &Counters::rows_out)) + ".";
}

std::string motion_finding(const Profile& profile) {
  const Operator* largest = nullptr;
  for (const Operator& op : profile.operators) {
    if (!is_motion(op) || op.kind == "gather") continue;
    if (largest == nullptr || total(op, &Counters::rows_out) > total(*largest, &Counters::rows_out))
      largest = &op;
  }
  if (largest == nullptr) {
    const int join = telling_join(profile, -1);
    if (join < 0 || profile.operators[join].children.size() != 2 || profile.state != RunState::done)
      return "Each node works on its own rows: nothing is redistributed or broadcast.";
    const auto side = [&](int input) {
      return format_count(
          total(profile.operators[profile.operators[join].children[input]], &Counters::rows_out));
    };
    return "The join builds on " + side(1) + " rows and probes with " + side(0) +
           ", all where they lie: nothing is redistributed or broadcast.";
  }
  const std::string received = format_count(total(*largest, &Counters::rows_out), "row");
  if (largest->kind == "broadcast")
    return "A broadcast copies its input to every node: " + received + " in all.";
  return "A motion redistributes " + received + " over the nodes.";
}

void add_memory_causes(Findings& findings, const Profile& profile) {
  add(findings, group_finding(profile));
  add(findings, broadcast_finding(profile));
  add(findings, estimate_finding(profile));
}

std::string describe_operator(const Operator& op) {
  std::string text = op.label + (op.detail.empty() ? "" : " (" + op.detail + ")") + ": " +
                     format_count(total(op, &Counters::rows_in), "row") + " in, " +
                     format_count(total(op, &Counters::rows_out)) + " out, " +
                     format_count(op.estimated_rows) + " estimated. " +
                     format_time(total(op, &Counters::time_ms)) + " and " +
                     format_bytes(total(op, &Counters::memory_bytes)) + " over all workers; skew " +
                     format_ratio(spread_of(rows_per_node(op)).skew()) + ".";
  if (const double spilled = total(op, &Counters::spill_bytes); spilled > 0)
    text += " Spilled " + format_bytes(spilled) + ".";
  for (const HotKey& key : op.hot_keys) {
    text += " Key " + key.value + " is " + format_percent(key.share) + " of the rows, on " +
            worker_name(key.node) + ".";
  }
  return text;
}

std::string describe_expression(const Profile& profile, const Expression& expression) {
  std::string text = (expression.alias.empty() ? "" : expression.alias + " = ") + expression.label;
  const char* separator = " of ";
  for (const int index : expression.arguments) {
    const Expression& argument = profile.expressions[index];
    text +=
        std::exchange(separator, ", ") + (argument.alias.empty() ? argument.label : argument.alias);
  }
  return text + ": " + expression.type + ", used " +
         (expression.uses == 1 ? "once" : format_count(expression.uses, "time")) + ".";
}

std::string describe_node(const Worker& worker, int node) {
  return capitalized(worker_name(node)) + ": busy for " + format_time(worker.busy_ms) +
         ", with at most " + format_bytes(worker.peak_memory_bytes) + " of memory; " +
         (worker.stopped_ms ? "stopped at " + format_time(*worker.stopped_ms) + "."
                            : "still working.");
}

std::string describe_shard(const Table& table, const Shard& shard) {
  return "Shard " + std::to_string(shard.number) + " of " + table.name + ": hashes " +
         format_hash(shard.hash_low) + " to " + format_hash(shard.hash_high) + ", " +
         format_count(shard.rows, "row") + ", on " + worker_name(shard.node) +
         (shard.pruned ? "; skipped." : ".");
}

std::string describe_link(const Profile& profile, int from, int to, int only) {
  const std::string rows =
      format_count(exchange_matrix(profile, only)[(from * profile.nodes.size()) + to], "row");
  return capitalized(worker_name(from)) +
         (from == to ? " kept " + rows + "." : " sent " + rows + " to " + worker_name(to) + ".");
}

}  // namespace

bool load_knows_cause(const Profile& profile) {
  Findings causes;
  if (ran_out_of_memory(profile)) add_memory_causes(causes, profile);
  return !causes.empty();
}

bool plan_knows_cause(const Profile& profile) {
  return ran_out_of_memory(profile) && !estimate_finding(profile).empty();
}

Findings load_findings(const Profile& profile, int only) {
  Findings findings;
  add(findings, outcome_finding(profile));
  if (ran_out_of_memory(profile)) add_memory_causes(findings, profile);
  if (only < 0 && straggler_of(profile, only) < 0) {
    add(findings, headroom_finding(profile));
    add(findings, waste_finding(profile, only));
  }
  add(findings, balance_finding(profile, only));
  for (const Table& table : profile.tables) add(findings, pruning_finding(table));
  for (const Table& table : profile.tables)
    add(findings, storage_finding(table, static_cast<int>(profile.nodes.size())));
  add(findings, movement_finding(profile, only));
  add(findings, spill_finding(profile));
  return findings;
}

Findings plan_findings(const Profile& profile) {
  Findings findings;
  add(findings, outcome_finding(profile));
  add(findings, estimate_finding(profile));
  add(findings, motion_finding(profile));
  add(findings, headroom_finding(profile));
  add(findings, spill_finding(profile));
  return findings;
}

Findings expression_findings(const Profile& profile) {
  const std::string nodes = format_count(profile.dag_nodes, "node");
  Findings findings;
  add(findings, profile.tree_nodes > profile.dag_nodes
                    ? "Shared, these expressions are " + nodes +
                          ". Copied out as a tree, they would be " +
                          format_count(profile.tree_nodes) + "."
                    : "These expressions are " + nodes + ", and sharing saves none.");
  const auto shared = std::ranges::count_if(profile.expressions,
                                            [](const Expression& node) { return node.uses > 1; });
  if (shared > 0)
    add(findings, format_count(static_cast<double>(shared), "node is", "nodes are") +
                      " used more than once.");
  add(findings, "The generated module is " + format_bytes(profile.wasm_bytes) + " of WebAssembly.");
  return findings;
}

Findings join_findings(const Operator& join, const Counters& node, double work_mem_bytes) {
  const JoinStory story = story_of(node);
  const std::string where = "On " + worker_name(node.node) + ", ";
  const std::string limit = format_bytes(work_mem_bytes);
  Findings findings;
  if (story.fragments > 1) {
    add(findings, where + (story.key.empty() ? "" : "the key " + story.key + " fills ") +
                      "a batch " + (story.key.empty() ? "" : "that ") +
                      "will not split, so it is joined in " +
                      format_count(story.fragments, "fragment") + ".");
    add(findings, "Its " + format_count(story.probe_rows, "probe row") +
                      " are read again for each fragment: " +
                      format_count(story.probe_rows * story.fragments, "read") + " in all.");
    if (story.unmatched_event >= 0)
      add(findings, describe_event(node.join_events[story.unmatched_event]));
  } else if (story.batches > 1) {
    add(findings, where + "the build side is split into " +
                      format_count(story.batches, "batch", "batches") +
                      ", and each fits in work_mem.");
  } else {
    add(findings, where + "the build side fits in work_mem: one batch, and no loop.");
  }
  add(findings,
      join.label + " held at most " + format_bytes(node.memory_bytes) + " of its " + limit +
          " there" +
          (node.spill_bytes > 0 ? ", and spilled " + format_bytes(node.spill_bytes) + "." : "."));
  return findings;
}

std::string describe(const Profile& profile, Item item, int only) {
  const auto has = [](const auto& list, int index) {
    return index >= 0 && std::cmp_less(index, list.size());
  };
  switch (item.kind) {
    case Item::Kind::plan_operator:
      return has(profile.operators, item.index) ? describe_operator(profile.operators[item.index])
                                                : "";
    case Item::Kind::expression:
      return has(profile.expressions, item.index)
                 ? describe_expression(profile, profile.expressions[item.index])
                 : "";
    case Item::Kind::node:
      return has(profile.nodes, item.index) ? describe_node(profile.nodes[item.index], item.index)
                                            : "";
    case Item::Kind::shard:
      if (!has(profile.tables, item.index) || !has(profile.tables[item.index].shards, item.part))
        return "";
      return describe_shard(profile.tables[item.index],
                            profile.tables[item.index].shards[item.part]);
    case Item::Kind::link:
      return has(profile.nodes, item.index) && has(profile.nodes, item.part)
                 ? describe_link(profile, item.index, item.part, only)
                 : "";
    case Item::Kind::none: break;
  }
  return "";
}

}  // namespace hotshard::canvas
