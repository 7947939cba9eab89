#include "leader/jobs/compiled_query.h"

#include <algorithm>
#include <map>
#include <utility>

#include "catalog/analyze.h"
#include "sql/expression/builder.h"
#include "sql/objects/prepared.h"
#include "types/time/time_scope.h"

namespace hotshard {
namespace {

/// Over fewer rows, the worst plan for a join costs about what planning it again would.
constexpr int64_t min_rows_to_replan = 100'000;

PlanKey key_of(const RunningStatement& statement) {
  const Session& session = statement.session;
  return {statement.execution ? statement.execution->prepared->sql : statement.sql,
          statement.settings,
          session.has_temporary_objects(*statement.catalog) ? session.temporary_schema
                                                            : std::string_view(),
          statement.parameters(), statement.execution.has_value()};
}

CatalogChanges changes_seen(const RunningStatement& statement) {
  return {*statement.session.database().catalog(), *statement.catalog};
}

/// Whether other estimates could make another plan much better.
bool hangs_on_estimates(const Plan& plan, const Settings& settings) {
  int64_t rows = 0;
  bool has_join = false;
  for (const PlanOperator* op : operators_of(plan)) {
    has_join = has_join || std::holds_alternative<Join>(op->details);
    if (const auto* scan = std::get_if<Scan>(&op->details)) rows += scan->table->row_count();
  }
  return settings.enable_estimate_hash_table_size || (has_join && rows >= min_rows_to_replan);
}

using InputValues = std::map<const Input*, Value>;

Value read_input(const RunningStatement& statement, const Input& input,
                 const InputValues& earlier) {
  if (const Input* from = input.cast_from) {
    const Value& value = earlier.at(from);
    return is_null(value) ? value : parse_value(format_value(value, from->type), input.type);
  }
  if (input.slot == sql::transaction_time_slot) return statement.transaction_time();
  if (input.slot == sql::statement_time_slot) return statement.statement_time();
  const std::string* text = statement.parameters()[input.slot].text_for(input.type);
  if (text == nullptr) return {};
  if (text->contains('\0')) fail("22021", "a zero byte");
  return input.type.id == TypeId::unknown ? Value(*text) : parse_value(*text, input.type);
}

/// Nothing unless the plan serves them.
std::optional<InputValues> read_inputs(const RunningStatement& statement,
                                       const CompiledQuery& compiled) {
  // For a text such as 'today'.
  const TimeScope time(statement.settings.time, statement.transaction_time(),
                       &statement.cluster.host);
  InputValues values;
  try {
    for (const std::shared_ptr<Input>& input : compiled.plan->expressions.inputs()) {
      Value value = read_input(statement, *input, values);
      if (!compiled.sites.admits(*input, value)) return std::nullopt;
      values.emplace(input.get(), std::move(value));
    }
  } catch (const SqlError&) {
    return std::nullopt;  // Binding will tell what is wrong, and where.
  }
  return values;
}

/// False if the plan counts on something that is no longer so, or statistics are due.
bool take_tables(const RunningStatement& statement, CompiledQuery& compiled,
                 const PlanSources& sources) {
  const auto& tables = statement.catalog->tables;
  const auto holds = [&](const ReadTable& read) {
    const Table& table = *tables.at(read.name);
    return read.holds_for(table) && !(statement.settings.auto_analyze && needs_analyze(table));
  };
  if (!std::ranges::all_of(sources.scanned, holds)) return false;
  compiled.follows_writes = compiled.holds_rows = true;
  compiled.fitted.reset();
  for (PlanOperator* op : operators_of(*compiled.plan)) {
    if (auto* scan = std::get_if<Scan>(&op->details)) scan->table = tables.at(scan->table->name);
  }
  return true;
}

bool fit(const RunningStatement& statement, CompiledQuery& compiled, bool is_running) {
  std::optional<InputValues> values = read_inputs(statement, compiled);
  if (!values) return false;
  const bool has_new_values = std::ranges::any_of(
      *values, [](const auto& each) { return !is_same_value(each.first->value, each.second); });
  if (compiled.fitted && !has_new_values && !compiled.target) return true;
  // The profile of the other run has yet to be read from the plan.
  if (is_running && statement.request.wants_profile()) return false;
  compiled.fitted.reset();
  for (const std::shared_ptr<Input>& input : compiled.plan->expressions.inputs())
    input->value = std::move(values->at(input.get()));
  Program program = compiled.original->program;
  if (!compiled.sites.fit(program, *compiled.plan, statement.catalog->shard_map)) return false;
  list_records_again(
      program, *compiled.plan,
      compiled.target ? statement.catalog->tables.at(compiled.target->name).get() : nullptr);
  if (statement.request.wants_profile() || compiled.follows_writes) {
    compiled.outline = outline_for(statement, *compiled.plan);
    compiled.outline.wasm_bytes = program.wasm.size();
  }
  compiled.fitted = std::make_shared<PackedProgram>(std::move(program));
  return true;
}

}  // namespace

void CompiledQuery::release_rows() {
  if (!std::exchange(holds_rows, false)) return;
  fitted.reset();
  outline.scanned.clear();
  for (PlanOperator* op : operators_of(*plan)) {
    if (auto* scan = std::get_if<Scan>(&op->details)) scan->table = scan->table->without_rows();
  }
}

std::vector<ResultField> fields_of(const Plan& plan) {
  std::vector<ResultField> fields;
  for (const Output& output : plan.outputs)
    fields.push_back({output.name, plan.expressions[output.expression].type});
  return fields;
}

PlanOutline outline_for(const RunningStatement& statement, const Plan& plan) {
  return outline_plan(
      plan, statement.request.wants_profile() ? std::optional(statement.sql) : std::nullopt);
}

PlanSources sources_of(const RunningStatement& statement, const Plan& logical) {
  PlanSources sources{statement.sought_names};
  for (const PlanOperator* op : operators_of(logical)) {
    const auto* scan = std::get_if<Scan>(&op->details);
    if (scan == nullptr) continue;
    if (!sources.reads(scan->table->oid)) sources.scanned.emplace_back(*scan->table);
    sources.reads_family = sources.reads_family || scan->table->family != nullptr;
  }
  return sources;
}

void keep_compiled(const RunningStatement& statement, PlanSources sources,
                   const std::shared_ptr<CompiledQuery>& compiled) {
  const CatalogChanges changes = changes_seen(statement);
  if (sources.are_spoiled_by(changes)) return;
  compiled->follows_writes = sources.reads_written(changes);
  const bool pins_estimated = hangs_on_estimates(*compiled->plan, statement.settings);
  for (const std::shared_ptr<Input>& input : compiled->plan->expressions.inputs()) {
    input->is_pinned = input->is_pinned || (pins_estimated && input->sways_estimates);
    if (input->is_pinned && input->slot >= sql::transaction_time_slot) return;
  }
  for (PlanOperator* op : operators_of(*compiled->plan)) {
    auto* write = std::get_if<Write>(&op->details);
    if (write == nullptr) continue;
    // A route lists its tables' records.
    if (write->table->family) return;
    write->table = write->table->without_rows();
  }
  statement.session.database().plans.add(key_of(statement), std::move(sources), compiled);
}

std::shared_ptr<CompiledQuery> find_compiled(const RunningStatement& statement, bool may_write) {
  return statement.session.database().plans.find(
      key_of(statement), [&](const auto& compiled, const PlanSources& sources) {
        // A serializable transaction has to hear of each table that it reads.
        if (statement.session.is_serializable() && !sources.scanned.empty()) return false;
        const CatalogChanges changes = changes_seen(statement);
        if ((compiled->target && !may_write) || sources.are_spoiled_by(changes)) return false;
        const bool is_running = compiled.use_count() > 1;
        const bool has_other_rows = compiled->follows_writes || sources.reads_written(changes);
        if (has_other_rows && (is_running || !take_tables(statement, *compiled, sources)))
          return false;
        return fit(statement, *compiled, is_running);
      });
}

}  // namespace hotshard
