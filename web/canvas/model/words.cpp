#include "canvas/model/words.h"

#include <algorithm>
#include <utility>

#include "advice/symptoms.h"
#include "canvas/model/balance_words.h"
#include "canvas/model/format.h"
#include "canvas/model/join_story.h"
#include "canvas/model/measures.h"
#include "canvas/model/memory_story.h"

namespace hotshard::canvas {
namespace {

void add(Sentences& words, std::string sentence) {
  if (!sentence.empty()) words.push_back(capitalized(std::move(sentence)));
}

std::string deadline_sentence(const Profile& profile, double deadline_ms) {
  const std::string gave_up = "The client gave up at " + format_time(deadline_ms);
  const auto working = std::ranges::count_if(profile.findings, [](const Finding& each) {
    return each.kind == FindingKind::overrun && !each.evidence.late_ms;
  });
  if (working > 0)
    return gave_up + ", but " + format_count(static_cast<double>(working), "node is", "nodes are") +
           " still working.";
  double late_ms = 0;
  for (const Worker& node : profile.nodes)
    late_ms = std::max(late_ms, node.stopped_ms.value_or(0) - deadline_ms);
  if (find_finding(profile, FindingKind::overrun) != nullptr)
    return gave_up + ", but work went on for " + format_time(late_ms) + " more.";
  return gave_up + "; all work ended " + format_time(late_ms) + " later.";
}

std::string memory_sentence(const Profile& profile) {
  const Finding* failure = find_finding(profile, FindingKind::out_of_memory);
  if (failure == nullptr || !failure->node || !failure->operator_id)
    return "Out of memory after " + format_time(profile.duration_ms) + ".";
  const std::string where = "Out of memory: on " + worker_name(*failure->node) + ", ";
  const std::string& label = profile.operators[*failure->operator_id].label;
  int count = 0;
  double bytes = 0;
  const MemoryStory story =
      *failure->node != kLeader ? memory_story(profile, *failure->node) : MemoryStory{};
  for (const MemoryHolder& holder : story.holders) {
    if (!story.at_once || profile.operators[holder.operator_index].label != label) continue;
    count++;
    bytes += holder.bytes;
  }
  if (count > 1)
    return where + std::to_string(count) + " " + label + " operators held " + format_bytes(bytes) +
           " at the same time.";
  const double held = failure->evidence.bytes.value_or(0);
  return where + label +
         (held > 0 ? " held " + format_bytes(held) + " and needed more." : " was refused any.");
}

const Finding* memory_cause(const Profile& profile, Cause cause) {
  const auto found = std::ranges::find_if(profile.findings, [&](const Finding& each) {
    return each.kind == FindingKind::memory_cause && each.cause == cause;
  });
  return found == profile.findings.end() ? nullptr : &*found;
}

std::string group_sentence(const Profile& profile) {
  if (memory_cause(profile, Cause::small_resource_group) == nullptr) return "";
  return "The resource group " + profile.resource_group + " may use only " +
         format_percent(profile.group_share) + " of a node's " +
         format_bytes(profile.node_memory_bytes / profile.group_share) + ".";
}

std::string broadcast_sentence(const Profile& profile) {
  const Finding* broadcast = memory_cause(profile, Cause::broadcast_build_side);
  if (broadcast == nullptr) return "";
  return "The join's build side is a broadcast, so each node holds its own copy: " +
         format_count(broadcast->evidence.rows.value_or(0), "row") + " so far.";
}

std::string headroom_sentence(const Profile& profile) {
  if (!memory_matters(profile) || ran_out_of_memory(profile)) return "";
  const double bytes = profile.nodes[memory_story(profile, -1).node].peak_memory_bytes;
  return "The fullest node used " + format_bytes(bytes) + " of its " +
         format_bytes(profile.node_memory_bytes) + ".";
}

std::string waste_sentence(const Profile& profile, int only) {
  const int index = telling_operator(profile, only);
  const Finding* waste = find_finding(profile, FindingKind::wasteful_scan, index);
  if (waste == nullptr) return "";
  return profile.operators[index].label + " read " +
         format_count(waste->evidence.rows.value_or(0), "row") + " to find " +
         format_count(waste->evidence.kept_rows.value_or(0)) + ".";
}

std::string pruning_sentence(const Table& table) {
  const auto read = std::ranges::count(table.shards, false, &Shard::pruned);
  if (std::cmp_equal(read, table.shards.size())) return "";
  return "The plan reads " + std::to_string(read) + " of the " +
         std::to_string(table.shards.size()) + " shards of " + table.name + ", and skips the rest.";
}

std::string outcome_sentence(const Profile& profile) {
  const std::string elapsed = format_time(profile.duration_ms);
  if (profile.state == RunState::timed_out)
    return deadline_sentence(profile, profile.deadline_ms.value_or(profile.duration_ms));
  if (profile.state == RunState::cancelled) return "Stopped on request after " + elapsed + ".";
  if (profile.state != RunState::failed) return "";
  return ran_out_of_memory(profile) ? memory_sentence(profile) : "Failed after " + elapsed + ".";
}

std::string movement_sentence(const Profile& profile, int only) {
  if (profile.nodes.size() < 2) return "";
  const double moved = rows_moved(profile, only);
  return moved == 0 ? "No rows moved between nodes."
                    : format_count(moved, "row") + " moved between nodes.";
}

std::string spill_sentence(const Profile& profile) {
  double bytes = 0;
  for (const Operator& op : profile.operators) bytes += total(op, &Counters::spill_bytes);
  return bytes > 0 ? format_bytes(bytes) + " did not fit in memory and was spilled." : "";
}

/// Of the estimates that were too low. One that was too high may only have met a LIMIT.
std::string estimate_sentence(const Profile& profile) {
  const Operator* worst = nullptr;
  double worst_ratio = 0;
  for (const Finding& finding : profile.findings) {
    if (finding.kind != FindingKind::bad_estimate || !finding.operator_id) continue;
    const Operator& op = profile.operators[*finding.operator_id];
    const double ratio = estimate_ratio(finding.evidence.rows.value_or(0), op.estimated_rows);
    if (op.estimated_rows <= 0 || ratio < 1) continue;
    // A mistake spreads upwards, so the lowest operator that shows it is its source.
    if (worst == nullptr || ratio >= worst_ratio ||
        (op.children.empty() && !worst->children.empty())) {
      worst = &op;
      worst_ratio = ratio;
    }
  }
  if (worst == nullptr) return "";
  return "The planner expected " + format_count(worst->estimated_rows, "row") + " from " +
         worst->label + ", and got " + format_count(total(*worst, &Counters::rows_out)) + ".";
}

std::string motion_sentence(const Profile& profile) {
  const Operator* largest = nullptr;
  for (const Operator& op : profile.operators) {
    if (!counts_received_rows(op.kind)) continue;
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
  if (largest->kind == OperatorKind::broadcast)
    return "A broadcast copies its input to every node: " + received + " in all.";
  return "A motion redistributes " + received + " over the nodes.";
}

void add_memory_causes(Sentences& words, const Profile& profile) {
  add(words, group_sentence(profile));
  add(words, broadcast_sentence(profile));
  add(words, estimate_sentence(profile));
}

}  // namespace

bool load_knows_cause(const Profile& profile) {
  Sentences causes;
  if (ran_out_of_memory(profile)) add_memory_causes(causes, profile);
  return !causes.empty();
}

bool plan_knows_cause(const Profile& profile) {
  return ran_out_of_memory(profile) && !estimate_sentence(profile).empty();
}

Sentences load_words(const Profile& profile, int only) {
  Sentences words;
  add(words, outcome_sentence(profile));
  if (ran_out_of_memory(profile)) add_memory_causes(words, profile);
  add(words, absence_sentence(profile));
  const Table* made = new_table(profile);
  if (made != nullptr) add(words, new_table_sentence(profile, *made));
  if (only < 0 && straggler_of(profile, only) < 0) {
    add(words, headroom_sentence(profile));
    add(words, waste_sentence(profile, only));
  }
  add(words, balance_sentence(profile, only));
  for (const Table& table : profile.tables) add(words, pruning_sentence(table));
  for (const Table& table : profile.tables) {
    if (&table != made) add(words, skewed_table_sentence(profile, table));
  }
  add(words, movement_sentence(profile, only));
  add(words, spill_sentence(profile));
  return words;
}

Sentences plan_words(const Profile& profile) {
  Sentences words;
  add(words, outcome_sentence(profile));
  add(words, estimate_sentence(profile));
  add(words, motion_sentence(profile));
  add(words, headroom_sentence(profile));
  add(words, spill_sentence(profile));
  return words;
}

Sentences expression_words(const Profile& profile) {
  const std::string nodes = format_count(profile.dag_nodes, "node");
  Sentences words;
  add(words, profile.tree_nodes > profile.dag_nodes
                 ? "Shared, these expressions are " + nodes +
                       ". Copied out as a tree, they would be " + format_count(profile.tree_nodes) +
                       "."
                 : "These expressions are " + nodes + ", and sharing saves none.");
  const auto shared = std::ranges::count_if(profile.expressions,
                                            [](const Expression& node) { return node.uses > 1; });
  if (shared > 0)
    add(words, format_count(static_cast<double>(shared), "node is", "nodes are") +
                   " used more than once.");
  add(words, "The generated module is " + format_bytes(profile.wasm_bytes) + " of WebAssembly.");
  return words;
}

Sentences join_words(const Operator& join, const Counters& node, double work_mem_bytes) {
  const JoinStory story = story_of(node);
  const std::string where = "On " + worker_name(node.node) + ", ";
  const std::string limit = format_bytes(work_mem_bytes);
  Sentences words;
  if (story.fragments > 1) {
    add(words, where + (story.key.empty() ? "" : "the key " + story.key + " fills ") + "a batch " +
                   (story.key.empty() ? "" : "that ") + "will not split, so it is joined in " +
                   format_count(story.fragments, "fragment") + ".");
    add(words, "Its " + format_count(story.probe_rows, "probe row") +
                   " are read again for each fragment: " +
                   format_count(story.probe_rows * story.fragments, "read") + " in all.");
    if (story.unmatched_event >= 0)
      add(words, describe_event(node.join_events[story.unmatched_event]));
  } else if (story.batches > 1) {
    add(words, where + "the build side is split into " +
                   format_count(story.batches, "batch", "batches") +
                   ", and each fits in work_mem.");
  } else {
    add(words, where + "the build side fits in work_mem: one batch, and no loop.");
  }
  add(words,
      join.label + " held at most " + format_bytes(node.memory_bytes) + " of its " + limit +
          " there" +
          (node.spill_bytes > 0 ? ", and spilled " + format_bytes(node.spill_bytes) + "." : "."));
  return words;
}

}  // namespace hotshard::canvas
