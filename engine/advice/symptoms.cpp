#include "advice/symptoms.h"

#include <algorithm>
#include <span>
#include <utility>

namespace hotshard {
namespace {

/// An estimate is bad when it is this many times too high or too low.
constexpr double bad_estimate_ratio = 10;
/// Below this many rows, one plan is as good as another.
constexpr double least_estimated_rows = 1000;
/// A scan is wasteful when it keeps at most this share of what it reads.
constexpr double wasteful_share = 0.01;
/// Workers that were told the deadline are idle well within this.
constexpr double prompt_stop_ms = 250;

const FoundKey* heavier(const FoundKey* heaviest, std::span<const FoundKey> keys, uint32_t node) {
  for (const FoundKey& key : keys) {
    if (std::cmp_equal(key.node, node) && (heaviest == nullptr || key.share > heaviest->share)) {
      heaviest = &key;
    }
  }
  return heaviest;
}

Cause cause_of(const FoundKey& key) { return key.is_null ? Cause::null_key : Cause::heavy_key; }

Finding imbalance(FindingKind kind, const Spread& rows) {
  return {.kind = kind,
          .node = rows.largest_node,
          .evidence = {.rows = rows.largest, .mean_rows = rows.mean}};
}

double total(const ObservedOperator& op, double ObservedCounters::* counter) {
  double sum = op.leader.*counter;
  for (const ObservedCounters& node : op.nodes) sum += node.*counter;
  return sum;
}

class Examination {
 public:
  explicit Examination(const Observations& seen)
      : seen_(seen),
        may_have_more_(seen.operators.size()),
        rests_on_a_race_(seen.operators.size()) {
    for (size_t id = seen.operators.size(); id-- > 0;) {
      const ObservedOperator& op = seen.operators[id];
      rests_on_a_race_[id] = op.is_cut_short;
      for (const uint32_t child : op.children) {
        if (rests_on_a_race_[child]) rests_on_a_race_[id] = true;
        may_have_more_[child] = op.is_cut_short || op.kind == OperatorKind::limit;
      }
    }
  }

  Findings run() {
    const uint32_t nodes = seen_.operators.empty() ? 0 : seen_.operators[0].nodes.size();
    for (uint32_t index = 0; index < seen_.tables.size(); ++index) {
      std::optional<Finding> skew = judge_table(seen_.tables[index], nodes);
      if (!skew) continue;
      skew->table = index;
      found_.push_back(*skew);
    }
    for (uint32_t id = 0; id < seen_.operators.size(); ++id) {
      find_straggler(id);
      find_bad_estimate(id);
      find_wasteful_scan(id);
    }
    find_overrun();
    if (seen_.refusal) find_memory_causes(*seen_.refusal);
    if (seen_.is_aborted || !seen_.is_users_query) withhold_verdict_on_load();
    return std::move(found_);
  }

 private:
  /// The operator, and those that feed it on the same node. Rows that a node has received from
  /// others say nothing of how they lay before.
  [[nodiscard]] std::vector<const ObservedOperator*> local_inputs(uint32_t id) const {
    std::vector<const ObservedOperator*> all{&seen_.operators[id]};
    for (size_t next = 0; next < all.size(); ++next) {
      const OperatorKind kind = all[next]->kind;
      if (counts_received_rows(kind) || (kind == OperatorKind::gather && next > 0)) continue;
      for (const uint32_t child : all[next]->children) all.push_back(&seen_.operators[child]);
    }
    return all;
  }

  [[nodiscard]] const ObservedTable& table_of(const ObservedOperator& scan) const {
    return scan.table_as_read ? *scan.table_as_read : seen_.tables[*scan.table];
  }

  /// The finding on a scan's table, if that node stored too much of it.
  [[nodiscard]] std::optional<Finding> stored_skew(const ObservedOperator& op, int32_t node) const {
    if (!op.table || op.is_pruned) return std::nullopt;
    std::optional<Finding> skew = judge_table(table_of(op), op.nodes.size());
    return skew && skew->node == node ? skew : std::nullopt;
  }

  /// In an unfinished run one node may merely be ahead, unless something explains its lead.
  [[nodiscard]] bool is_explained(uint32_t id, uint32_t node) const {
    const ObservedOperator& op = seen_.operators[id];
    const ObservedOperator& input = op.children.empty() ? op : seen_.operators[op.children.back()];
    bool others_are_done = !is_motion(op.kind);
    for (uint32_t other = 0; other < input.nodes.size(); ++other) {
      others_are_done &= other == node || input.nodes[other].exhausted;
    }
    return others_are_done || std::ranges::any_of(local_inputs(id), [&](const auto* each) {
             return each->is_pruned || heavier(nullptr, each->hot_keys, node) != nullptr ||
                    stored_skew(*each, static_cast<int32_t>(node));
           });
  }

  void find_straggler(uint32_t id) {
    const ObservedOperator& op = seen_.operators[id];
    const Spread rows = Spread::of(op.nodes, [&](const ObservedCounters& node) {
      return counts_received_rows(op.kind) ? node.rows_out : node.rows_in;
    });
    if (!is_skewed(rows) || rests_on_a_race_[id]) return;
    const uint32_t node = rows.largest_node;
    // One that stands in for another has more rows through no fault of a key.
    Spread fair = rows;
    if (node < seen_.loads.size()) fair.mean *= seen_.loads[node];
    if (!is_skewed(fair)) return;
    const bool is_certain = seen_.is_complete || is_explained(id, node);
    Finding& finding = found_.emplace_back(
        imbalance(is_certain ? FindingKind::straggler : FindingKind::ahead, rows));
    finding.operator_id = id;
    finding.table = op.table;
    if (!is_certain) return;

    const FoundKey* key = nullptr;
    for (const ObservedOperator* each : local_inputs(id)) key = heavier(key, each->hot_keys, node);
    if (key != nullptr) finding.evidence.key = *key;
    if (const std::optional<Finding> stored = stored_skew(op, *finding.node)) {
      finding.cause = stored->cause;
      finding.evidence.key = stored->evidence.key;
      finding.evidence.distinct_values = stored->evidence.distinct_values;
    } else if (op.is_pruned) {
      finding.cause = Cause::pruned_shards;
    } else if (op.table && table_of(op).is_replicated) {
      finding.cause = Cause::replicated_table;
    } else if (heavier(nullptr, op.hot_keys, node) != nullptr) {
      finding.cause = cause_of(*key);
    } else if (op.kind == OperatorKind::redistribute) {
      finding.cause = Cause::few_distinct_values;
    } else {
      finding.cause = Cause::uneven_input;
    }
  }

  /// What remains of it is the straggler that ran out of memory for being one.
  void withhold_verdict_on_load() {
    const bool skew_is_to_blame =
        seen_.is_users_query && std::ranges::contains(found_, Cause::skew, &Finding::cause);
    std::erase_if(found_, [&](const Finding& each) {
      if (each.kind != FindingKind::straggler) return each.kind == FindingKind::ahead;
      return !skew_is_to_blame || each.node != seen_.refusal->node;
    });
  }

  void find_bad_estimate(uint32_t id) {
    const ObservedOperator& op = seen_.operators[id];
    const double rows = total(op, &ObservedCounters::rows_out);
    const double ratio = estimate_ratio(rows, op.estimated_rows);
    // An unfinished run can only show that an estimate was too low.
    const bool is_whole = seen_.is_complete && !op.is_cut_short && !may_have_more_[id];
    if (ratio >= bad_estimate_ratio || (is_whole && ratio * bad_estimate_ratio <= 1)) {
      found_.push_back({.kind = FindingKind::bad_estimate,
                        .operator_id = id,
                        .evidence = {.rows = rows, .expected_rows = op.estimated_rows}});
    }
  }

  void find_wasteful_scan(uint32_t id) {
    const ObservedOperator& op = seen_.operators[id];
    const double read = total(op, &ObservedCounters::rows_in);
    const double kept = total(op, &ObservedCounters::rows_out);
    if (op.kind == OperatorKind::scan && seen_.is_complete && read >= least_costly_rows &&
        kept <= read * wasteful_share) {
      found_.push_back({.kind = FindingKind::wasteful_scan,
                        .operator_id = id,
                        .table = op.table,
                        .evidence = {.rows = read, .kept_rows = kept}});
    }
  }

  void find_overrun() {
    for (int32_t node = 0; const std::optional<double>& late_ms : seen_.late_ms) {
      if (!late_ms || *late_ms > prompt_stop_ms) {
        found_.push_back(
            {.kind = FindingKind::overrun, .node = node, .evidence = {.late_ms = late_ms}});
      }
      ++node;
    }
  }

  [[nodiscard]] double held_bytes(uint32_t id) const {
    const ObservedOperator& op = seen_.operators[id];
    const int32_t node = seen_.refusal->node;
    return (node < 0 ? op.leader : op.nodes[node]).memory_bytes;
  }

  /// The operator that was running may only have asked for the last few bytes, or be a scan that
  /// fills an aggregate's table. So it is blamed only if no other holds much more.
  [[nodiscard]] std::optional<uint32_t> find_culprit(const ObservedRefusal& refusal,
                                                     bool is_crowded) const {
    std::optional<uint32_t> largest;
    double most_bytes = 0;
    for (uint32_t id = 0; id < seen_.operators.size(); ++id) {
      if (held_bytes(id) <= most_bytes) continue;
      most_bytes = held_bytes(id);
      largest = id;
    }
    const std::optional<uint32_t> running = refusal.running_operator;
    if (!running) return largest;
    const bool asked_for_much = most_bytes < refusal.limit_bytes / 8 && !is_crowded;
    const bool holds_much = held_bytes(*running) >= most_bytes / 2;
    return refusal.by_work_mem || asked_for_much || holds_much ? running : largest;
  }

  /// Whether the node had more than its share of the rows that reached the operator.
  [[nodiscard]] bool is_overloaded(uint32_t id, int32_t node) const {
    const bool straggles = std::ranges::any_of(found_, [&](const Finding& each) {
      return each.kind == FindingKind::straggler && each.operator_id == id && each.node == node;
    });
    // It may have run out before it had read more than the others.
    return straggles || std::ranges::any_of(local_inputs(id), [&](const auto* each) {
             return stored_skew(*each, node).has_value();
           });
  }

  void find_memory_causes(const ObservedRefusal& refusal) {
    // Other queries hold a third of what is in use.
    const bool is_crowded = !refusal.by_work_mem && refusal.others_bytes > 0 &&
                            2 * refusal.others_bytes >= refusal.own_bytes;
    const std::optional<uint32_t> culprit = find_culprit(refusal, is_crowded);
    const auto add = [&](FindingKind kind, Cause cause, Evidence evidence = {}) {
      found_.push_back({kind, cause, refusal.node, culprit, {}, std::move(evidence)});
    };
    add(FindingKind::out_of_memory, Cause::none, {.bytes = culprit ? held_bytes(*culprit) : 0});
    if (refusal.by_small_group) add(FindingKind::memory_cause, Cause::small_resource_group);
    if (is_crowded) {
      add(FindingKind::memory_cause, Cause::concurrent_queries, {.bytes = refusal.others_bytes});
    }
    if (!culprit || refusal.node < 0) return;
    const ObservedOperator& op = seen_.operators[*culprit];
    if (op.kind == OperatorKind::hash_join && op.children.size() == 2) {
      const ObservedOperator& build = seen_.operators[op.children[1]];
      if (build.kind == OperatorKind::broadcast) {
        add(FindingKind::memory_cause, Cause::broadcast_build_side,
            {.rows = build.nodes[refusal.node].rows_out});
      }
    }
    // Spreading the rows of an operator that holds little of the memory would not help.
    if (held_bytes(*culprit) >= refusal.own_bytes / 8 && is_overloaded(*culprit, refusal.node)) {
      add(FindingKind::memory_cause, Cause::skew);
    }
  }

  const Observations& seen_;
  std::vector<bool> may_have_more_;  ///< by operator: its reader need not have taken all its rows
  /// By operator: it was cut short, or has only the rows that the quickest nodes gave a LIMIT.
  std::vector<bool> rests_on_a_race_;
  Findings found_;
};

}  // namespace

double estimate_ratio(double rows, double estimated_rows) {
  return std::max(rows, least_estimated_rows) / std::max(estimated_rows, least_estimated_rows);
}

std::optional<Finding> judge_table(const ObservedTable& table, uint32_t nodes) {
  const Spread& stored = table.stored;
  if (table.is_replicated || !is_skewed(stored)) return std::nullopt;
  Finding finding = imbalance(FindingKind::skewed_table, stored);
  // A key is to blame if it makes half of what its node has over the mean.
  const FoundKey* key = heavier(nullptr, table.hot_keys, stored.largest_node);
  if (table.is_single) {
    finding.cause = Cause::single_node_table;
  } else if (key != nullptr && 2 * key->share * stored.total >= stored.excess()) {
    finding.cause = cause_of(*key);
    finding.evidence.key = *key;
  } else if (table.distinct_values && *table.distinct_values < least_values_per_node * nodes) {
    finding.cause = Cause::few_distinct_values;
    finding.evidence.distinct_values = table.distinct_values;
  } else {
    finding.cause = Cause::uneven_key;
  }
  return finding;
}

Findings find_symptoms(const Observations& seen) { return Examination(seen).run(); }

}  // namespace hotshard
