#include "leader/jobs/probe_run.h"

#include <algorithm>

#include "catalog/record_ids.h"
#include "leader/jobs/prelude_run.h"
#include "runtime/rows/row_page.h"

namespace hotshard {
namespace {

int64_t rows_added(Records records) {
  const ShardSummary total = total_of(records);
  return total.rows + static_cast<int64_t>(total.deleted_rows);
}

/// Whether some column's bounds keep the one record's keys apart from those of all the others.
bool is_apart(const Table& table, const TableConstraint& key, const RecordSummary& added) {
  return std::ranges::any_of(key.parts, [&](const KeyPart& part) {
    const uint32_t id = part.storage_id;
    if (!part.sql.empty() || id >= added.columns.size() || added.columns[id].nulls > 0 ||
        form_of(table.columns[stored_column_index(table, id)].type) > Form::i64)
      return false;
    const Bounds bounds = added.columns[id].bounds;
    return std::ranges::all_of(table.records, [&](const auto& other) {
      return other.get() == &added || id >= other->columns.size() ||
             other->columns[id].bounds.max < bounds.min ||
             bounds.max < other->columns[id].bounds.min;
    });
  });
}

/// The bounds of the new rows' keys, where a bitmap over them is worth its size.
std::optional<Bounds> dense_bounds(const StoredColumn& column, Records added) {
  constexpr int64_t most_bits_per_row = 64;
  constexpr int64_t most_bits = int64_t{1} << 28U;
  if (form_of(column.type) > Form::i64) return std::nullopt;
  const Table rows{.records = {added.begin(), added.end()}};
  const Bounds bounds = rows.summary({.storage_id = column.storage_id}).bounds;
  const __int128 bits = __int128{bounds.max} - bounds.min + 1;
  const int64_t cheap_bits =
      std::max<int64_t>(rows_added(added), max_chunk_rows) * most_bits_per_row;
  return bits > 0 && bits <= std::min(cheap_bits, most_bits) ? std::optional(bounds) : std::nullopt;
}

std::optional<Survey> repeat_survey(const Probe& probe, const Catalog& catalog) {
  const auto [table, key] = find_constraint(catalog, probe.constraint);
  if (!key->is_key() || !key->is_plain() || key->nulls_match || table->partitioning)
    return std::nullopt;
  SurveyedTable surveyed{.first_node_only = table->distribution == DistributionKind::replicated};
  for (const uint32_t id : key->columns())
    surveyed.columns.push_back({id, table->columns[stored_column_index(*table, id)].type});
  surveyed.records = ids_of(table->records);
  const Records added = probe.records.empty() ? table->records : probe.records;
  surveyed.new_records = ids_of(added);
  surveyed.keys_share_shards = table->distribution != DistributionKind::random &&
                               std::ranges::all_of(table->key_columns, [&](uint32_t index) {
                                 return key->uses_any({&table->columns[index].storage_id, 1});
                               });
  surveyed.keys_share_nodes = surveyed.keys_share_shards || catalog.shard_map.nodes == 1;
  const std::optional<Bounds> dense =
      key->parts.size() == 1 ? dense_bounds(surveyed.columns[0], added) : std::nullopt;
  // The leader would get the hash of every key, old or new.
  constexpr int64_t most_gathered_rows = 8'000'000;
  constexpr int64_t most_gathered_per_new_row = 4;
  const int64_t gatherable = std::clamp<int64_t>(rows_added(added) * most_gathered_per_new_row,
                                                 max_chunk_rows, most_gathered_rows);
  if (!dense && !surveyed.keys_share_nodes && table->row_count() > gatherable) return std::nullopt;
  if (dense) surveyed.dense_keys = *dense;
  return Survey{.kind = SurveyKind::repeats, .tables = {std::move(surveyed)}};
}

}  // namespace

bool needs_probe(const Probe& probe, const Catalog& catalog) {
  const auto [table, constraint] = find_constraint(catalog, probe.constraint);
  if (table->partitioning) return true;
  if (table->row_count() <= (constraint->is_key() ? 1 : 0)) return false;
  return probe.scope != Probe::Scope::new_rows || !constraint->is_key() ||
         rows_added(probe.records) > 1 || !is_apart(*table, *constraint, *probe.records[0]);
}

ProbeRun::ProbeRun(RunningStatement& statement, Probe probe, const Catalog& catalog)
    : statement_(statement), probe_(std::move(probe)), catalog_(catalog) {
  if (const std::optional<Survey> survey = repeat_survey(probe_, catalog)) {
    survey_ = statement.survey(*survey);
    has_dense_keys_ = survey->tables[0].dense_keys.min <= survey->tables[0].dense_keys.max;
  } else {
    start_query();
  }
}

void ProbeRun::start_query() {
  const std::shared_ptr<Plan> plan = bind_probe(probe_, statement_.bind_context(catalog_));
  if (!plan) return;
  width_ = plan->outputs.size();
  statement_.launch(compile_side_query(statement_, plan), statement_.query_spec(), *this);
}

Poll ProbeRun::run(double until_ms) {
  if (survey_) {
    if (!survey_->is_complete()) return Poll::blocked;
    judge_.emplace(statement_.cluster.store.memory(), std::move(survey_->answers), has_dense_keys_);
    survey_.reset();
  }
  if (judge_) {
    if (!judge_->step()) return Poll::working;
    const bool may_repeat = judge_->may_repeat();
    judge_.reset();
    if (may_repeat) start_query();
  }
  return width_ ? statement_.run_query(until_ms) : Poll::done;
}

void ProbeRun::take(const RowLayout& layout, RowSpan& span) {
  const std::byte* row = take_rows(span, 1, layout.stride).rows;
  found_.emplace();
  for (const Field& field : std::span(layout.fields).first(*width_)) {
    std::optional<std::string>& text = found_->emplace_back();
    if (!field.is_null(row)) field.view(row).append_text(text.emplace());
  }
}

}  // namespace hotshard
