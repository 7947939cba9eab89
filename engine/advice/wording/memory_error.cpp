#include "advice/wording/memory_error.h"

#include <algorithm>

#include "node/query_memory.h"
#include "runtime/account.h"

namespace hotshard {
namespace {

std::string place_of(const Profile& profile, const Finding& failure) {
  std::string place = *failure.node < 0 ? " on the leader" : concat(" on node ", *failure.node);
  if (const std::optional<uint32_t> id = failure.operator_id) {
    place += concat(" in ", profile.outline->operators[*id].label, " (operator ", *id, ')');
  }
  return place;
}

std::string usage_of(const MemoryUsage& usage, const MemoryLimits& limits) {
  std::string text = "memory usage for existing queries=";
  for (const QueryBytes& query : usage.largest) {
    text += concat('(', query.query_id, ',', query.bytes, ')');
  }
  return concat(text, "; Used/Limit: ", usage.used_bytes, '/',
                usage.refused_by == node_limit_name ? limits.node_bytes : limits.usable_bytes(),
                " quota/sum_quota: ", limits.group_percent, "/100");
}

bool builds_from_redistribute(const Profile& profile, uint32_t id) {
  const std::vector<OperatorDescription>& operators = profile.outline->operators;
  return operators[id].kind == OperatorKind::hash_join &&
         operators[operators[id].children[1]].kind == OperatorKind::redistribute;
}

std::string sentence_of(const Profile& profile, const Finding& finding) {
  switch (finding.cause) {
    case Cause::small_resource_group:
      return concat("The resource group \"", profile.limits.group, "\" has only ",
                    profile.limits.group_percent,
                    "% of node_memory_limit: give it more with CALL create_resource_group, or "
                    "RESET resource_group.");
    case Cause::concurrent_queries:
      return "Concurrent queries hold much of the memory: run fewer at a time.";
    case Cause::wide_import:
      return "The import's batches are too large for its wide rows: lower batch_size, "
             "import_max_dop or exchange_max_batches.";
    case Cause::reserved_hash_table:
      return "The hash table was reserved from an estimate: "
             "SET enable_estimate_hash_table_size = off.";
    case Cause::broadcast_build_side:
      return "The join's build side is broadcast, so every node holds all of it: run ANALYZE, or "
             "SET optimizer_enable_motion_broadcast = off.";
    case Cause::stale_statistics:
      return concat("The statistics of \"", profile.tables()[*finding.table]->name.name, "\" are ",
                    finding.evidence.expected_rows ? "stale" : "missing",
                    ", so the plan takes it for small: run ANALYZE.");
    case Cause::join_order:
      return "The join order makes the larger side the build side: swap the two, or "
             "SET optimizer_join_order = exhaustive.";
    case Cause::parallel_branches:
      return "The branches of UNION ALL hold their memory at the same time: "
             "SET union_all_mode = serial.";
    case Cause::skew:
      return concat("Data skew or shard pruning puts too many of the rows on node ", *finding.node,
                    ": see sys.table_skew and the profile's hot keys, and choose another "
                    "distribution key",
                    builds_from_redistribute(profile, *finding.operator_id)
                        ? ", or SET enable_skew_join = on."
                        : ".");
    default: broken("words for each cause of running out of memory");
  }
}

std::string hint_of(const Profile& profile, const Settings& settings) {
  std::string text;
  for (const auto& [cause, name] : cause_names) {
    for (const Finding& finding : profile.findings) {
      if (finding.kind == FindingKind::memory_cause && finding.cause == cause) {
        text += concat(sentence_of(profile, finding), ' ');
      }
    }
  }
  const bool could_spill =
      !settings.enable_spill &&
      !std::ranges::contains(profile.findings, Cause::wide_import, &Finding::cause);
  const bool by_work_mem = profile.refusal->memory->refused_by == work_mem_name;
  return concat(text, text.empty() ? "The query holds more data than fits: filter it, " : "Or ",
                could_spill ? "SET enable_spill = on, " : "",
                text.empty() || could_spill ? "or " : "", "raise ",
                by_work_mem ? work_mem_name : node_limit_name, '.');
}

}  // namespace

SqlError word_memory_error(const Profile& profile, const Settings& settings) {
  constexpr std::string_view opening = "out of memory";
  const Finding& failure =
      *std::ranges::find(profile.findings, FindingKind::out_of_memory, &Finding::kind);
  SqlError error = profile.refusal->error;
  error.message.insert(error.message.starts_with(opening) ? opening.size() : error.message.size(),
                       place_of(profile, failure));
  error.detail = concat(usage_of(*profile.refusal->memory, profile.limits),
                        error.detail.empty() ? "" : ". ", error.detail);
  if (error.hint.empty()) error.hint = hint_of(profile, settings);
  return error;
}

}  // namespace hotshard
