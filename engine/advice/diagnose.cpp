#include "advice/diagnose.h"

#include <algorithm>

#include "advice/rules/rules.h"
#include "advice/symptoms.h"
#include "base/hash.h"
#include "catalog/distribution.h"
#include "node/query_memory.h"
#include "profile/cut_short.h"
#include "profile/hot_keys.h"
#include "runtime/account.h"

namespace hotshard {
namespace {

/// For a key of several columns: the combination that is most common in the sample.
std::vector<FoundKey> most_sampled_key(const Table& table, const ShardMap& map) {
  std::vector<uint64_t> hashes;  // by sampled row
  for (const uint32_t column : table.key_columns) {
    const ColumnStatistics* statistics = advising::statistics_of(table, column);
    if (statistics == nullptr || statistics->sample.empty()) return {};
    hashes.resize(statistics->sample.size());
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = combine_hashes(
          hashes[row], hash_value(statistics->sample[row], table.columns[column].type.id));
    }
  }
  // This runs after every statement, so only the winner is turned into text.
  std::vector<uint64_t> sorted = hashes;
  std::ranges::sort(sorted);
  uint64_t commonest = sorted[0];
  size_t count = 1;
  for (size_t end = 1; end < sorted.size(); ++end) {
    if (sorted[end] != sorted[end - count]) continue;
    commonest = sorted[end];
    ++count;
  }
  const size_t row = std::ranges::find(hashes, commonest) - hashes.begin();
  KeyValue key;
  for (const uint32_t column : table.key_columns) {
    key.types.push_back(table.columns[column].type);
    key.values.push_back(advising::statistics_of(table, column)->sample[row]);
  }
  return {found_key(key, static_cast<double>(count) / static_cast<double>(hashes.size()),
                    static_cast<int32_t>(map.node_of(placement_of(commonest))))};
}

ObservedTable observe(const Table& table, const ShardMap& map) {
  ObservedTable seen{.is_replicated = table.distribution == DistributionKind::replicated,
                     .is_single = table.distribution == DistributionKind::single,
                     .stored = stored_rows(table, map)};
  if (table.distribution != DistributionKind::hashed || !is_skewed(seen.stored)) return seen;
  if (table.key_columns.size() > 1) {
    seen.hot_keys = most_sampled_key(table, map);
    return seen;
  }
  const ColumnStatistics* statistics = advising::statistics_of(table, table.key_columns[0]);
  seen.hot_keys = stored_keys_of(table, statistics, map);
  if (statistics == nullptr) return seen;
  seen.distinct_values = statistics->distinct;
  // Among a few values that are about as common as each other, no one is to blame.
  std::erase_if(seen.hot_keys, [&](const FoundKey& key) {
    return !key.is_null && key.share * statistics->distinct < 2 && key.share <= 0.9;
  });
  return seen;
}

ObservedCounters observe(const OperatorCounters& counters) {
  return {static_cast<double>(counters.rows_in), static_cast<double>(counters.rows_out),
          static_cast<double>(counters.memory_bytes), counters.exhausted};
}

/// A key is judged by where its rows belong, whoever serves them for now.
ShardMap home_map(const Profile& profile) {
  return ShardMap::for_nodes(profile.shard_map.shards() / ShardMap::shards_per_node);
}

ObservedOperator observe(const Profile& profile, const OperatorDescription& op) {
  ObservedOperator seen{.kind = op.kind,
                        .children = op.children,
                        .estimated_rows = op.estimated_rows,
                        .leader = observe(Profile::counters(profile.leader, op.id)),
                        .hot_keys = hot_keys_of(profile, op)};
  for (const WorkerReport& node : profile.nodes) {
    seen.nodes.push_back(observe(Profile::counters(node, op.id)));
  }
  if (const Scan* scan = op.as<Scan>()) {
    seen.table = profile.index_of(*scan->table);
    if (profile.written && profile.written->name == scan->table->name) {
      seen.table_as_read = observe(*scan->table, home_map(profile));
    }
    seen.is_pruned = scan->shards.has_value();
  }
  return seen;
}

ObservedRefusal observe(const Profile& profile, const QueryFailure& failure) {
  const MemoryUsage& usage = *failure.memory;
  const bool is_known =
      failure.operator_id && *failure.operator_id < profile.outline->operators.size();
  return {
      .node = failure.worker,
      .running_operator = is_known ? failure.operator_id : std::nullopt,
      .by_work_mem = usage.refused_by == work_mem_name,
      .by_small_group = usage.refused_by == group_limit_name && profile.limits.group_percent < 100,
      .limit_bytes = static_cast<double>(profile.limits.usable_bytes()),
      .own_bytes = static_cast<double>(usage.own_bytes),
      .others_bytes = static_cast<double>(usage.used_bytes - usage.own_bytes)};
}

Observations observe(const Profile& profile) {
  Observations seen{.is_complete = profile.is_complete,
                    .is_aborted = profile.refusal || profile.error,
                    .is_users_query = !profile.written || runs_users_query(profile.write_kind)};
  const std::vector<bool> cut_short = find_cut_short(profile);
  for (const OperatorDescription& op : profile.outline->operators) {
    seen.operators.push_back(observe(profile, op));
    seen.operators.back().is_cut_short = cut_short[op.id];
  }
  for (const Table* table : profile.tables()) {
    seen.tables.push_back(observe(*table, home_map(profile)));
  }
  if (profile.is_failed_over) {
    seen.loads.resize(profile.nodes.size());
    for (const uint16_t node : profile.shard_map.node_of_shard)
      seen.loads[node] += static_cast<double>(seen.loads.size()) / profile.shard_map.shards();
  }
  if (profile.refusal) seen.refusal = observe(profile, *profile.refusal);
  if (profile.state != RunState::timed_out) return seen;
  for (const WorkerReport& node : profile.nodes) {
    std::optional<double>& late_ms = seen.late_ms.emplace_back(node.stopped_ms);
    if (late_ms) *late_ms -= static_cast<double>(profile.timeout_ms);
  }
  return seen;
}

}  // namespace

Findings diagnose(const Profile& profile, const Settings& settings) {
  const Observations seen = observe(profile);
  Findings findings = find_symptoms(seen);
  if (profile.refusal) advising::find_memory_causes(profile, settings, findings);
  const bool has_ended = seen.is_complete || seen.is_aborted;
  const auto& scanned = profile.outline->scanned;
  // No statement can analyse a scratch table or change its key.
  if (has_ended && seen.is_users_query && !scanned.empty() &&
      std::ranges::none_of(scanned, &Table::is_scratch)) {
    advising::apply_rules(profile, settings, findings);
  }
  return findings;
}

std::optional<Finding> diagnose(const Table& table, const ShardMap& shard_map) {
  return judge_table(observe(table, shard_map), shard_map.nodes);
}

}  // namespace hotshard
