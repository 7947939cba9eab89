#include "profile/hot_keys.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/json_writer.h"

namespace hotshard {
namespace {

constexpr size_t max_hot_keys = 8;
constexpr double least_hot_share = 0.02;

/// As in a result row, or for several columns their text.
std::string json_of(const KeyValue& key) {
  if (key.is_all_null()) return "null";
  const TypeId type = key.values.size() == 1 ? key.types[0].id : TypeId::text;
  const Value& value = key.values[0];
  if (type == TypeId::boolean) return std::get<int64_t>(value) != 0 ? "true" : "false";
  if (is_float(type) && std::isfinite(std::get<double>(value))) return key.text();
  std::string json;
  if (is_integer(type)) {
    append_json_integer(json, std::get<int64_t>(value));
  } else {
    append_json_string(json, key.text());
  }
  return json;
}

/// The node that has the most rows with that key.
int32_t holder_of(const Profile& profile, uint32_t id, uint64_t hash) {
  int32_t holder = -1;
  uint64_t most = 0;
  for (size_t node = 0; node < profile.nodes.size(); ++node) {
    for (const HotKey& hot : Profile::counters(profile.nodes[node], id).hot_keys) {
      if (hot.hash != hash || hot.rows <= most) continue;
      most = hot.rows;
      holder = static_cast<int32_t>(node);
    }
  }
  return holder;
}

}  // namespace

FoundKey found_key(const KeyValue& key, double share, int32_t node) {
  return {key.text(), json_of(key), key.is_all_null(), share, node};
}

std::vector<FoundKey> hot_keys_of(const Profile& profile, const OperatorDescription& op) {
  std::vector<HotKey> merged = Profile::counters(profile.leader, op.id).hot_keys;
  uint64_t rows = Profile::counters(profile.leader, op.id).rows_in;
  for (const WorkerReport& node : profile.nodes) {
    merge_hot_keys(merged, Profile::counters(node, op.id).hot_keys);
    rows += Profile::counters(node, op.id).rows_in;
  }
  std::vector<FoundKey> placed;
  for (const HotKey& hot : merged) {
    const double share =
        static_cast<double>(hot.rows) / static_cast<double>(std::max(rows, hot.rows));
    if (!(share >= least_hot_share) || placed.size() == max_hot_keys) break;
    const int32_t node =
        op.kind == OperatorKind::redistribute
            ? static_cast<int32_t>(profile.shard_map.node_of(placement_of(hot.hash)))
            : holder_of(profile, op.id, hot.hash);
    placed.push_back(found_key(hot.key, share, node));
  }
  return placed;
}

const ColumnStatistics* column_statistics(const Table& table, uint32_t column) {
  const uint32_t stored = table.columns[column].storage_id;
  const bool is_known = table.statistics && stored < table.statistics->columns.size();
  return is_known ? &table.statistics->columns[stored] : nullptr;
}

std::vector<FoundKey> stored_keys_of(const Table& table, const ColumnStatistics* statistics,
                                     const ShardMap& map) {
  const Column& column = table.columns[table.key_columns[0]];
  std::vector<FoundKey> keys;
  const auto add = [&](const Value& value, double share) {
    const uint32_t node = map.node_of(placement_of(hash_value(value, column.type.id)));
    keys.push_back(
        found_key({{column.type}, {value}}, std::min(share, 1.0), static_cast<int32_t>(node)));
  };
  if (statistics == nullptr) {
    const auto rows = static_cast<double>(std::max<int64_t>(table.row_count(), 1));
    add({}, static_cast<double>(table.summary(column).nulls) / rows);
  } else {
    add({}, statistics->null_share);
    for (size_t i = 0; i < std::min(statistics->most_common.size(), max_hot_keys); ++i) {
      const CommonValue& common = statistics->most_common[i];
      if (!is_null(common.value)) add(common.value, common.share);
    }
  }
  keys[0].sampled = false;  // NULLs are counted
  return keys;
}

bool is_hot(const FoundKey& key) { return key.share >= least_hot_share; }

}  // namespace hotshard
