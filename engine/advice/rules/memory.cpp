// The causes of running out of memory that only the plan and the settings show.
#include <algorithm>

#include "advice/rules/rules.h"
#include "runtime/account.h"

namespace hotshard::advising {
namespace {

/// The table that has grown most beyond what the planner believes, if that can have misled it.
const Table* most_outgrown(const Profile& profile) {
  const auto growth = [](const Table& table) {
    return static_cast<double>(table.row_count()) / std::max(believed_rows(table), 1.0);
  };
  const Table* worst = nullptr;
  for (const auto& table : profile.outline->scanned) {
    if (is_misjudged(*table) && growth(*table) > (worst != nullptr ? growth(*worst) : 1)) {
      worst = table.get();
    }
  }
  return worst;
}

}  // namespace

void find_memory_causes(const Profile& profile, const Settings& settings, Findings& findings) {
  const Finding failure = *std::ranges::find(findings, FindingKind::out_of_memory, &Finding::kind);
  const auto add = [&](Cause cause, Remedy remedy) -> Finding& {
    return findings.emplace_back(Finding{FindingKind::memory_cause,
                                         cause,
                                         failure.node,
                                         failure.operator_id,
                                         {},
                                         {},
                                         std::move(remedy)});
  };
  const std::vector<OperatorDescription>& operators = profile.outline->operators;
  if (profile.outline->plan == nullptr && !operators.empty()) add(Cause::wide_import, {});
  if (!failure.operator_id) return;

  const OperatorDescription& culprit = operators[*failure.operator_id];
  const bool is_join = culprit.kind == OperatorKind::hash_join;
  if (settings.enable_estimate_hash_table_size &&
      (is_join || culprit.kind == OperatorKind::aggregate)) {
    add(Cause::reserved_hash_table, {set_setting("enable_estimate_hash_table_size", "off")});
  }
  if (const auto broadcast =
          std::ranges::find(findings, Cause::broadcast_build_side, &Finding::cause);
      broadcast != findings.end()) {
    broadcast->remedy = {set_setting("optimizer_enable_motion_broadcast", "off")};
  }
  if (const Table* table = is_join ? most_outgrown(profile) : nullptr) {
    Finding& stale = add(Cause::stale_statistics, {analyze(settings, *table)});
    stale.table = profile.index_of(*table);
    stale.evidence.rows = table->row_count();
    if (table->statistics) stale.evidence.expected_rows = table->statistics->rows;
  }
  if (is_join && settings.optimizer_join_order == JoinOrder::query &&
      operators[culprit.children[1]].estimated_rows >
          operators[culprit.children[0]].estimated_rows) {
    add(Cause::join_order, {set_setting("optimizer_join_order", "'exhaustive'")});
  }
  // Where one operator holds three quarters of the memory, taking turns would not help.
  const MemoryUsage& usage = *profile.refusal->memory;
  if (usage.refused_by != work_mem_name && settings.union_all_mode == UnionAllMode::parallel &&
      std::ranges::contains(operators, OperatorKind::union_all, &OperatorDescription::kind) &&
      *failure.evidence.bytes <= 0.75 * static_cast<double>(usage.own_bytes)) {
    add(Cause::parallel_branches, {set_setting("union_all_mode", "'serial'")});
  }
}

}  // namespace hotshard::advising
