#include "profile/profile_json.h"

#include <algorithm>
#include <span>

#include "base/abridge.h"
#include "catalog/distribution.h"
#include "profile/cut_short.h"
#include "profile/hot_keys.h"

namespace hotshard {
namespace {

constexpr Named<JoinEventKind> join_event_names[] = {{JoinEventKind::split, "split"},
                                                     {JoinEventKind::stuck, "stuck"},
                                                     {JoinEventKind::batch, "batch"},
                                                     {JoinEventKind::fragment, "fragment"},
                                                     {JoinEventKind::unmatched, "unmatched"}};

void write_hot_keys(JsonWriter& json, std::span<const FoundKey> keys) {
  const auto list = json.array("hotKeys");
  for (const FoundKey& key : keys) {
    if (!is_hot(key)) continue;
    const auto item = json.object();
    json.raw("value", key.json);
    json.number("share", key.share);
    json.integer("node", key.node);
  }
}

void write_join_event(JsonWriter& json, const JoinEvent& event, double start_ms) {
  const auto object = json.object();
  json.string("kind", name_of(join_event_names, event.kind));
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
  if (event.key) json.raw("key", found_key(*event.key).json);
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

void write_operator(JsonWriter& json, const Profile& profile, const OperatorDescription& op,
                    bool is_cut_short) {
  const auto object = json.object();
  json.integer("id", op.id);
  json.integers("children", op.children);
  json.string("kind", name_of(operator_kind_names, op.kind));
  json.string("label", op.label);
  json.string("detail", op.detail);
  json.integer("stage", op.stage);
  json.number("estimatedRows", op.estimated_rows);
  json.number("skew", profile.spread(op.id, &OperatorCounters::rows_in).skew());
  if (is_cut_short) json.raw("cutShort", "true");
  write_hot_keys(json, hot_keys_of(profile, op));
  if (profile.ran_on_leader(op)) {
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

/// The plan scans the table, and no scan of it reads this shard.
bool is_pruned(const Profile& profile, const Table& table, uint32_t shard) {
  bool scanned = false;
  for (const OperatorDescription& description : profile.outline->operators) {
    const auto* scan = description.as<Scan>();
    if (scan == nullptr || scan->table->oid != table.oid) continue;
    if (!scan->shards || std::count(scan->shards->begin(), scan->shards->end(), shard) > 0)
      return false;
    scanned = true;
  }
  return scanned;
}

std::string listed_name(const Table& table) {
  const QualifiedName& name = table.name;
  return name.schema == "public" ? name.name : concat(name.schema, '.', name.name);
}

void write_table(JsonWriter& json, const Table& table, const Profile& profile) {
  const ShardMap& map = profile.shard_map;
  const auto object = json.object();
  json.string("name", listed_name(table));
  json.string("distribution", distribution_text(table));
  if (table.is_scratch()) json.raw("scratch", "true");
  if (&table == profile.written.get()) {
    json.string("written", name_of(write_kind_names, profile.write_kind));
  }
  std::vector<FoundKey> keys;
  if (table.distribution == DistributionKind::hashed && table.key_columns.size() == 1) {
    keys = stored_keys_of(table, column_statistics(table, table.key_columns[0]), map);
  }
  write_hot_keys(json, keys);
  const bool replicated = table.distribution == DistributionKind::replicated;
  const auto shards = json.array("shards");
  for (uint32_t index = 0; index < (replicated ? map.nodes : map.shards()); ++index) {
    const uint32_t shard = replicated ? 0 : index;
    const auto item = json.object();
    json.integer("shard", shard);
    json.integer("node", replicated ? index : map.node_of_shard[shard]);
    json.integer("hashLo", map.first_hash(shard));
    json.integer("hashHi", map.first_hash(replicated ? map.shards() : shard + 1) - 1);
    json.integer("rows", shard_total(table, shard).rows);
    if (is_pruned(profile, table, shard)) json.raw("pruned", "true");
  }
}

void write_finding(JsonWriter& json, const Finding& finding, std::span<const Table* const> tables) {
  const auto object = json.object();
  json.string("kind", name_of(finding_kind_names, finding.kind));
  if (finding.cause != Cause::none) json.string("cause", name_of(cause_names, finding.cause));
  if (finding.node) json.integer("node", *finding.node);
  if (finding.operator_id) json.integer("operator", *finding.operator_id);
  if (finding.table) json.string("table", listed_name(*tables[*finding.table]));
  json.raw("sampled", finding.is_sampled() ? "true" : "false");
  if (!finding.remedy.empty()) json.string("remedy", script_of(finding.remedy));
  const auto evidence = json.object("evidence");
  for (const auto& [member, name] : evidence_figures) {
    if (const std::optional<double>& figure = finding.evidence.*member) json.number(name, *figure);
  }
  if (const std::optional<FoundKey>& key = finding.evidence.key) {
    json.raw("key", key->json);
    if (key->share > 0) json.number("share", key->share);
  }
}

void write_heading(JsonWriter& json, const Profile& profile) {
  json.integer("version", 1);
  json.integer("queryId", profile.query_id);
  // With the counters of the largest plan, the whole must stay within one string of JavaScript.
  constexpr size_t max_sql_bytes = size_t{8} << 20U;
  json.string("sql", abridged(profile.sql, max_sql_bytes));
  json.string("state", name_of(run_state_names, profile.state));
  if (profile.error) {
    const auto error = json.object("error");
    json.string("code", profile.error->code);
    json.string("message", profile.error->message);
  }
  json.number("durationMs", profile.duration_ms);
  if (profile.timeout_ms > 0) json.integer("deadlineMs", profile.timeout_ms);
  if (!profile.spill_medium.empty()) json.string("spillMedium", profile.spill_medium);
  if (profile.is_failed_over) {
    json.raw("failedOver", "true");
    const auto absent = json.array("absentNodes");
    for (Address node = 0; node < max_nodes; ++node) {
      if ((profile.absent_nodes >> node & 1U) != 0) json.integer({}, node);
    }
  }
  {
    const auto limits = json.object("limits");
    json.integer("workMemBytes", profile.work_mem_bytes);
    json.integer("nodeMemoryBytes", profile.limits.usable_bytes());
    if (!profile.limits.group.empty()) {
      const auto group = json.object("resourceGroup");
      json.string("name", profile.limits.group);
      json.integer("percent", profile.limits.group_percent);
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

}  // namespace

void write_profile(JsonWriter& json, const Profile& profile) {
  const auto object = json.object("profile");
  write_heading(json, profile);
  json.raw("expressions", profile.outline->expressions_json);
  {
    const auto operators = json.array("operators");
    const std::vector<bool> cut_short = find_cut_short(profile);
    for (const auto& op : profile.outline->operators) {
      write_operator(json, profile, op, cut_short[op.id]);
    }
  }
  {
    const auto nodes = json.array("perNode");
    for (size_t node = 0; node < profile.nodes.size(); ++node) {
      write_worker(json, {}, static_cast<int32_t>(node), profile.nodes[node]);
    }
  }
  write_worker(json, "leader", -1, profile.leader);
  const std::vector<const Table*> tables = profile.tables();
  {
    const auto list = json.array("tables");
    for (const Table* table : tables) write_table(json, *table, profile);
  }
  {
    const auto findings = json.array("findings");
    for (const Finding& finding : profile.findings) write_finding(json, finding, tables);
  }
  const auto advice = json.array("advice");
  for (const Advice& item : profile.advice) {
    const auto entry = json.object();
    json.string("kind", item.kind);
    json.string("message", item.message);
    if (!item.sql.empty()) json.string("sql", item.sql);
  }
}

}  // namespace hotshard
