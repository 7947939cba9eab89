#include "leader/jobs/compiled_query.h"

#include <algorithm>
#include <map>
#include <utility>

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

void list_target_records(OperatorSpec& spec, const Table& table) {
  if (auto* write = std::get_if<WriteSpec>(&spec.details)) {
    write->records.clear();
    for (const auto& record : table.records) write->records.push_back(record->id);
  }
  for (OperatorSpec& input : spec.inputs) list_target_records(input, table);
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
  for (Stage& stage : program.stages) {
    if (compiled.target)
      list_target_records(stage.root, *statement.catalog->tables.at(compiled.target->name));
  }
  if (statement.request.wants_profile()) {
    compiled.outline = outline_for(statement, *compiled.plan);
    compiled.outline.wasm_bytes = program.wasm.size();
  }
  compiled.fitted = std::make_shared<PackedProgram>(std::move(program));
  return true;
}

}  // namespace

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
    sources.scanned.push_back(scan->table->oid);
    sources.reads_family = sources.reads_family || scan->table->family != nullptr;
  }
  return sources;
}

void keep_compiled(const RunningStatement& statement, PlanSources sources,
                   const std::shared_ptr<CompiledQuery>& compiled) {
  if (sources.are_spoiled_by(changes_seen(statement))) return;
  const bool pins_estimated = hangs_on_estimates(*compiled->plan, statement.settings);
  for (const std::shared_ptr<Input>& input : compiled->plan->expressions.inputs()) {
    input->is_pinned = input->is_pinned || (pins_estimated && input->sways_estimates);
    if (input->is_pinned && input->slot >= sql::transaction_time_slot) return;
  }
  for (PlanOperator* op : operators_of(*compiled->plan)) {
    auto* write = std::get_if<Write>(&op->details);
    if (write == nullptr) continue;
    // Its own commit would spoil one that reads its target, and a route lists its tables' records.
    if (sources.reads(write->table->oid) || write->table->family) return;
    auto definition = std::make_shared<Table>(*write->table);
    definition->records.clear();
    write->table = std::move(definition);
  }
  statement.session.database().plans.add(key_of(statement), std::move(sources), compiled);
}

std::shared_ptr<CompiledQuery> find_compiled(const RunningStatement& statement, bool may_write) {
  return statement.session.database().plans.find(
      key_of(statement), [&](const auto& compiled, const PlanSources& sources) {
        // A serializable transaction has to hear of each table that it reads.
        if (statement.session.is_serializable() && !sources.scanned.empty()) return false;
        return (may_write || !compiled->target) &&
               !sources.are_spoiled_by(changes_seen(statement)) &&
               fit(statement, *compiled, compiled.use_count() > 1);
      });
}

}  // namespace hotshard
