#include "profile/profile.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/hash.h"

namespace hotshard {
namespace {

constexpr size_t max_listed_expressions = 20000;
constexpr size_t max_hot_keys = 8;
constexpr double least_hot_share = 0.02;

/// For each byte of the text, its position in characters. Empty when the two are the same.
std::vector<int32_t> character_positions(std::string_view sql) {
  std::vector<int32_t> positions;
  if (character_position(sql, sql.size()) == static_cast<int32_t>(sql.size()) + 1) return positions;
  int32_t position = 0;
  for (const char byte : sql) positions.push_back(position += (byte & 0xC0) != 0x80 ? 1 : 0);
  return positions;
}

void write_expressions(JsonWriter& json, const ExpressionListing& listing, std::string_view sql) {
  const std::vector<int32_t> positions = character_positions(sql);
  const auto object = json.object();
  json.integer("dagNodes", listing.nodes.size());
  json.number("treeNodes", listing.tree_nodes);
  const auto nodes = json.array("nodes");
  for (size_t id = 0; id < std::min(listing.nodes.size(), max_listed_expressions); ++id) {
    const ExpressionDescription& node = listing.nodes[id];
    const auto item = json.object();
    json.integer("id", id);
    json.string("label", node.label);
    json.string("type", node.type);
    json.integers("args", node.arguments);
    json.integer("uses", node.uses);
    if (!node.alias.empty()) json.string("alias", node.alias);
    if (node.position < 0 || static_cast<size_t>(node.position) >= sql.size()) continue;
    json.integer("position", positions.empty() ? node.position + 1 : positions[node.position]);
  }
}

struct PlacedKey {
  KeyValue key;
  double share = 0;
  int32_t node = 0;
};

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

std::vector<PlacedKey> hot_keys_of(const Profile& profile, const OperatorDescription& op) {
  std::vector<HotKey> merged = Profile::counters(profile.leader, op.id).hot_keys;
  uint64_t rows = Profile::counters(profile.leader, op.id).rows_in;
  for (const WorkerReport& node : profile.nodes) {
    merge_hot_keys(merged, Profile::counters(node, op.id).hot_keys);
    rows += Profile::counters(node, op.id).rows_in;
  }
  std::vector<PlacedKey> placed;
  for (const HotKey& hot : merged) {
    const double share =
        static_cast<double>(hot.rows) / static_cast<double>(std::max(rows, hot.rows));
    if (!(share >= least_hot_share) || placed.size() == max_hot_keys) break;
    const int32_t node =
        op.kind == "redistribute"
            ? static_cast<int32_t>(profile.shard_map.node_of(placement_of(hot.hash)))
            : holder_of(profile, op.id, hot.hash);
    placed.push_back({hot.key, share, node});
  }
  return placed;
}

bool ran_on_leader(const Profile& profile, const OperatorDescription& op) {
  const OperatorCounters& counters = Profile::counters(profile.leader, op.id);
  return op.stage == 0 || counters.rows_in > 0 || counters.rows_out > 0;
}

/// As in a result row.
void write_value(JsonWriter& json, std::string_view name, const Value& value, Type type) {
  std::string text;
  if (is_null(value)) {
    text = "null";
  } else if (type.id == TypeId::boolean) {
    text = std::get<int64_t>(value) != 0 ? "true" : "false";
  } else if (is_integer(type.id)) {
    append_json_integer(text, std::get<int64_t>(value));
  } else if (is_float(type.id) && std::isfinite(std::get<double>(value))) {
    text = format_value(value, type);
  } else {
    append_json_string(text, format_value(value, type));
  }
  json.raw(name, text);
}

void write_key(JsonWriter& json, std::string_view name, const KeyValue& key) {
  if (key.values.size() == 1) return write_value(json, name, key.values[0], key.types[0]);
  if (key.is_all_null()) return json.raw(name, "null");
  json.string(name, key.text());
}

void write_join_event(JsonWriter& json, const JoinEvent& event, double start_ms) {
  constexpr std::array<std::string_view, 5> kinds{"split", "stuck", "batch", "fragment",
                                                  "unmatched"};
  const auto object = json.object();
  json.string("kind", kinds[static_cast<size_t>(event.kind)]);
  json.number("timeMs", event.time_ms - start_ms);
  json.integer("batch", event.batch);
  json.integer("batches", event.batches);
  json.integer("fragment", event.fragment);
  json.integer("count", event.count);
  json.integer("buildRows", event.build_rows);
  json.integer("buildBytes", event.build_bytes);
  json.integer("probeRows", event.probe_rows);
  json.integer("matchedRows", event.matched_rows);
  if (!event.match_bits.empty()) json.integers("matchBits", event.match_bits);
  if (event.key) write_key(json, "key", *event.key);
}

void write_counters(JsonWriter& json, std::string_view name, int32_t node,
                    const OperatorCounters& counters, double start_ms) {
  const auto object = json.object(name);
  json.integer("node", node);
  json.integer("rowsIn", counters.rows_in);
  json.integer("rowsOut", counters.rows_out);
  json.number("timeMs", counters.time_ms);
  json.integer("memoryBytes", counters.memory_bytes);
  json.integer("spillBytes", counters.spill_bytes);
  json.integer("batches", counters.batches);
  json.integer("fragments", counters.fragments);
  if (!counters.sent_rows.empty()) json.integers("sentRows", counters.sent_rows);
  if (counters.join_events.empty()) return;
  const auto events = json.array("joinEvents");
  for (const JoinEvent& event : counters.join_events) write_join_event(json, event, start_ms);
}

void write_operator(JsonWriter& json, const Profile& profile, const OperatorDescription& op) {
  const auto object = json.object();
  json.integer("id", op.id);
  json.integers("children", op.children);
  json.string("kind", op.kind);
  json.string("label", op.label);
  json.string("detail", op.detail);
  json.integer("stage", op.stage);
  json.number("estimatedRows", op.estimated_rows);
  json.number("skew", profile.skew(op.id));
  {
    const auto keys = json.array("hotKeys");
    for (const PlacedKey& hot : hot_keys_of(profile, op)) {
      const auto item = json.object();
      write_key(json, "value", hot.key);
      json.number("share", hot.share);
      json.integer("node", hot.node);
    }
  }
  if (ran_on_leader(profile, op)) {
    write_counters(json, "leader", -1, Profile::counters(profile.leader, op.id), profile.start_ms);
  }
  const auto nodes = json.array("perNode");
  for (size_t node = 0; node < profile.nodes.size(); ++node) {
    write_counters(json, {}, static_cast<int32_t>(node),
                   Profile::counters(profile.nodes[node], op.id), profile.start_ms);
  }
}

void write_worker(JsonWriter& json, std::string_view name, int32_t node,
                  const WorkerReport& report) {
  const auto object = json.object(name);
  json.integer("node", node);
  json.number("busyMs", report.busy_ms);
  json.integer("peakMemoryBytes", report.peak_memory_bytes);
  if (report.stopped_ms) json.number("stoppedMs", *report.stopped_ms);
  const auto timeline = json.array("timeline");
  for (const TimeSpan& span : report.timeline.spans()) {
    const auto item = json.object();
    json.number("startMs", span.start_ms);
    json.number("endMs", span.end_ms);
    json.integer("operator", span.operator_id);
    json.number("busyMs", span.busy_ms);
    json.integer("memoryBytes", span.memory_bytes);
    json.raw("spilling", span.spilling ? "true" : "false");
  }
}

std::string distribution_text(const Table& table) {
  if (table.distribution == DistributionKind::random) return "RANDOMLY";
  if (table.distribution == DistributionKind::replicated) return "REPLICATED";
  std::string names;
  for (const uint32_t key : table.key_columns) {
    names += concat(names.empty() ? "" : ", ", table.columns[key].name);
  }
  return concat("BY (", names, ')');
}

/// The commonest values of a distribution key of one column, as far as the statistics know them.
void write_stored_keys(JsonWriter& json, const Table& table, const ShardMap& map) {
  const auto keys = json.array("hotKeys");
  if (table.distribution != DistributionKind::hashed || table.key_columns.size() != 1) return;
  const Column& column = table.columns[table.key_columns[0]];
  const auto write = [&](const Value& value, double share) {
    if (!(share >= least_hot_share)) return;
    const auto item = json.object();
    write_value(json, "value", value, column.type);
    json.number("share", std::min(share, 1.0));
    json.integer("node",
                 map.node_of(is_null(value) ? 0 : placement_of(hash_value(value, column.type.id))));
  };
  const auto rows = static_cast<double>(std::max<int64_t>(table.row_count(), 1));
  if (!table.statistics || column.storage_id >= table.statistics->columns.size()) {
    return write({}, static_cast<double>(table.summary(column).nulls) / rows);
  }
  const ColumnStatistics& statistics = table.statistics->columns[column.storage_id];
  write({}, statistics.null_share);
  for (size_t i = 0; i < std::min(statistics.most_common.size(), max_hot_keys); ++i) {
    const CommonValue& common = statistics.most_common[i];
    if (!is_null(common.value)) write(common.value, common.share);
  }
}

/// The plan scans the table, and no scan of it reads this shard.
bool is_pruned(const Profile& profile, const Table& table, uint32_t shard) {
  bool scanned = false;
  for (const OperatorDescription& description : profile.outline->operators) {
    const auto* scan = description.op ? std::get_if<Scan>(&description.op->details) : nullptr;
    if (scan == nullptr || scan->table->oid != table.oid) continue;
    if (!scan->shards || std::count(scan->shards->begin(), scan->shards->end(), shard) > 0)
      return false;
    scanned = true;
  }
  return scanned;
}

void write_table(JsonWriter& json, const Table& table, const Profile& profile) {
  const ShardMap& map = profile.shard_map;
  const auto object = json.object();
  const QualifiedName& name = table.name;
  json.string("name", name.schema == "public" ? name.name : concat(name.schema, '.', name.name));
  json.string("distribution", distribution_text(table));
  write_stored_keys(json, table, map);
  const bool replicated = table.distribution == DistributionKind::replicated;
  const auto shards = json.array("shards");
  for (uint32_t index = 0; index < (replicated ? map.nodes : map.shards()); ++index) {
    const uint32_t shard = replicated ? 0 : index;
    int64_t rows = 0;
    for (const auto& record : table.records) {
      if (shard < record->shards.size()) rows += record->shards[shard].rows;
    }
    const auto item = json.object();
    json.integer("shard", shard);
    json.integer("node", replicated ? index : map.node_of_shard[shard]);
    json.integer("hashLo", map.first_hash(shard));
    json.integer("hashHi", map.first_hash(replicated ? map.shards() : shard + 1) - 1);
    json.integer("rows", rows);
    if (is_pruned(profile, table, shard)) json.raw("pruned", "true");
  }
}

void write_tables(JsonWriter& json, const Profile& profile) {
  const auto tables = json.array("tables");
  for (const auto& table : profile.outline->scanned) {
    if (profile.written && profile.written->name == table->name) continue;
    write_table(json, *table, profile);
  }
  if (profile.written) write_table(json, *profile.written, profile);
}

void write_heading(JsonWriter& json, const Profile& profile) {
  json.integer("version", 1);
  json.integer("queryId", profile.query_id);
  json.string("sql", profile.sql);
  json.string("state", profile.state);
  if (profile.error) {
    const auto error = json.object("error");
    json.string("code", profile.error->code);
    json.string("message", profile.error->message);
  }
  json.number("durationMs", profile.duration_ms);
  if (profile.timeout_ms > 0) json.integer("deadlineMs", profile.timeout_ms);
  if (!profile.spill_medium.empty()) json.string("spillMedium", profile.spill_medium);
  {
    const auto limits = json.object("limits");
    json.integer("workMemBytes", profile.work_mem_bytes);
    json.integer("nodeMemoryBytes", profile.node_memory_bytes);
    if (!profile.resource_group.empty()) {
      const auto group = json.object("resourceGroup");
      json.string("name", profile.resource_group);
      json.integer("percent", profile.group_percent);
    }
  }
  {
    const auto timing = json.object("timing");
    json.number("planMs", profile.plan_ms);
    json.number("codegenMs", profile.codegen_ms);
    json.number("compileMs", profile.compile_ms());
    json.number("executeMs", profile.execute_ms);
  }
  const auto code = json.object("code");
  json.integer("wasmBytes", profile.outline->wasm_bytes);
}

MeasuredWorker measure(int32_t node, const OperatorCounters& counters) {
  return {.node = node,
          .rows_in = static_cast<double>(counters.rows_in),
          .rows_out = static_cast<double>(counters.rows_out),
          .time_ms = counters.time_ms,
          .memory_bytes = static_cast<double>(counters.memory_bytes),
          .spill_bytes = static_cast<double>(counters.spill_bytes),
          .batches = counters.batches,
          .fragments = counters.fragments};
}

}  // namespace

PlanOutline outline_plan(const Plan& plan, std::string_view sql) {
  JsonWriter json;
  write_expressions(json, describe_expressions(plan), sql);
  PlanOutline outline{describe_operators(plan), std::move(json.text)};
  outline.plan = &plan;
  for (const OperatorDescription& description : outline.operators) {
    const auto* scan = description.op ? std::get_if<Scan>(&description.op->details) : nullptr;
    if (scan == nullptr) continue;
    std::erase(outline.scanned, scan->table);
    outline.scanned.push_back(scan->table);
  }
  return outline;
}

const OperatorCounters& Profile::counters(const WorkerReport& worker, uint32_t id) {
  static const OperatorCounters zeros;
  return id < worker.operators.size() ? worker.operators[id] : zeros;
}

double Profile::skew(uint32_t id) const {
  uint64_t most = 0;
  uint64_t total = 0;
  for (const WorkerReport& node : nodes) {
    most = std::max(most, counters(node, id).rows_in);
    total += counters(node, id).rows_in;
  }
  return total == 0 ? 1 : static_cast<double>(most * nodes.size()) / static_cast<double>(total);
}

double Profile::compile_ms() const {
  double longest_ms = leader.compile_ms;
  for (const WorkerReport& node : nodes) longest_ms = std::max(longest_ms, node.compile_ms);
  return longest_ms;
}

void write_profile(JsonWriter& json, const Profile& profile) {
  const auto object = json.object("profile");
  write_heading(json, profile);
  json.raw("expressions", profile.outline->expressions_json);
  {
    const auto operators = json.array("operators");
    for (const auto& op : profile.outline->operators) write_operator(json, profile, op);
  }
  {
    const auto nodes = json.array("perNode");
    for (size_t node = 0; node < profile.nodes.size(); ++node) {
      write_worker(json, {}, static_cast<int32_t>(node), profile.nodes[node]);
    }
  }
  write_worker(json, "leader", -1, profile.leader);
  write_tables(json, profile);
  const auto advice = json.array("advice");
  for (const Advice& item : profile.advice) {
    const auto entry = json.object();
    json.string("kind", item.kind);
    json.string("message", item.message);
    if (!item.sql.empty()) json.string("sql", item.sql);
  }
}

Measurements measurements_of(const Profile& profile) {
  Measurements all{.plan_ms = profile.plan_ms,
                   .codegen_ms = profile.codegen_ms,
                   .compile_ms = profile.compile_ms(),
                   .execute_ms = profile.execute_ms};
  for (const OperatorDescription& op : profile.outline->operators) {
    MeasuredOperator& measured = all.operators.emplace_back();
    for (size_t node = 0; node < profile.nodes.size(); ++node) {
      measured.workers.push_back(
          measure(static_cast<int32_t>(node), Profile::counters(profile.nodes[node], op.id)));
    }
    if (ran_on_leader(profile, op)) {
      measured.workers.push_back(measure(-1, Profile::counters(profile.leader, op.id)));
    }
    for (const PlacedKey& hot : hot_keys_of(profile, op)) {
      measured.hot_keys.push_back({hot.key.text(), hot.share, hot.node});
    }
  }
  return all;
}

}  // namespace hotshard
