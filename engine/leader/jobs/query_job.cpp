// A statement with a plan: gather what planning needs, plan, generate code, run, and report.
#include <algorithm>
#include <array>
#include <utility>

#include "advice/diagnose.h"
#include "base/interrupt.h"
#include "catalog/analyze.h"
#include "catalog/objects.h"
#include "catalog/partitions.h"
#include "codegen/compile.h"
#include "leader/copy/copy_sink.h"
#include "leader/jobs/constant_folder.h"
#include "leader/jobs/enforcement.h"
#include "leader/jobs/jobs.h"
#include "leader/jobs/table_write.h"
#include "plan/planner.h"
#include "profile/explain.h"
#include "types/time/time_scope.h"

namespace hotshard {

struct CompiledQuery {
  std::string tag;
  std::vector<ResultField> fields;
  std::unique_ptr<Plan> plan;
  PlanOutline outline;
  std::optional<PackedProgram> packed;
};

std::vector<PlanOperator*> operators_of(const Plan& plan) {
  std::vector<PlanOperator*> all{plan.root.get()};
  for (const Subquery& subquery : plan.subqueries) all.push_back(subquery.root.get());
  for (const SharedPlan& shared : plan.shared) all.push_back(shared.root.get());
  std::erase(all, nullptr);
  for (size_t index = 0; index < all.size(); ++index) {
    for (const PlanPointer& input : all[index]->inputs) all.push_back(input.get());
  }
  return all;
}

namespace {

/// Null when the session sees something other than the latest commit.
std::optional<PlanKey> plan_key(const RunningStatement& statement) {
  const Catalog& catalog = *statement.catalog;
  if (&catalog != statement.session.database().catalog().get()) return std::nullopt;
  const std::string& schema = statement.session.temporary_schema;
  const auto has_any = [&](const auto& relations) {
    const auto first = relations.lower_bound({schema, ""});
    return first != relations.end() && first->first.schema == schema;
  };
  const bool has_temporary =
      has_any(catalog.tables) || has_any(catalog.views) || has_objects_in(catalog, schema);
  return PlanKey{statement.sql, statement.settings, has_temporary ? schema : std::string_view()};
}

/// Rewords NOT NULL's error for a table that is written anew, whose rows the user did not give.
void blame_stored_nulls(SqlError& error) {
  const auto table = std::ranges::find(error.fields, "table", &ErrorField::name);
  const auto column = std::ranges::find(error.fields, "column", &ErrorField::name);
  if (error.code != "23502" || table == error.fields.end() || column == error.fields.end()) return;
  error.message = concat("column \"", column->value, "\" of relation \"", table->value,
                         "\" contains null values");
  error.detail.clear();
}

/// For EXPLAIN ANALYZE.
class Discard final : public RowSink {
  void take(const RowLayout& /*layout*/, RowSpan& span) override { span = {}; }
};

class QueryJob final : public Job {
 public:
  QueryJob(RunningStatement& statement, QueryCommand query, std::optional<ExplainOptions> explain)
      : statement_(statement), query_(std::move(query)), explain_(explain) {
    if (query_.seed && runs()) statement.session.set_seed(*query_.seed);
    list_preliminaries();
  }
  QueryJob(RunningStatement& statement, std::shared_ptr<const CompiledQuery> compiled)
      : statement_(statement), compiled_(std::move(compiled)) {
    statement.tag = compiled_->tag;
    statement.profile.plan_ms = statement.attempt_ms();
  }

  Poll run(double until_ms) override {
    if (!preliminaries_.empty()) {
      const Poll poll = preliminaries_.back()->run(until_ms);
      if (poll != Poll::done) return poll;
      preliminaries_.pop_back();
      return Poll::working;
    }
    if (!compiled_) compile();
    statement_.profile.outline = {compiled_, &compiled_->outline};
    if (runs()) {
      if (!std::exchange(launched_, true)) launch();
      const Poll poll = write_ ? run_write(until_ms) : statement_.run_query(until_ms);
      if (poll != Poll::done) return poll;
      if (copy_ && copy_->finish() != Poll::done) return Poll::blocked;
      conclude();
    }
    if (explain_) explain();
    return Poll::done;
  }

 private:
  [[nodiscard]] bool runs() const { return !explain_ || explain_->analyze; }

  /// Statistics are gathered when a query first needs them, so that a write never pays for them.
  void list_preliminaries() {
    if (!query_.preludes.empty() && runs()) {
      for (const Prelude& prelude : query_.preludes) {
        if (prelude.kind != Prelude::Kind::write) continue;
        earlier_write_ =
            std::get<Write>(query_.plan->subqueries[prelude.subquery].root->details).table->name;
      }
      // No row is given before the writes are known to be valid.
      if (earlier_write_ && !std::holds_alternative<ToTable>(query_.destination))
        preliminaries_.push_back(start_enforcement(statement_));
      preliminaries_.push_back(start_preludes(statement_, *query_.plan, query_.preludes));
    }
    std::vector<std::shared_ptr<const Table>> stale;
    const auto consider = [&](const std::shared_ptr<const Table>& table) {
      if (!statement_.settings.auto_analyze || table->is_scratch() || !needs_analyze(*table))
        return;
      if (std::find(stale.begin(), stale.end(), table) == stale.end()) stale.push_back(table);
    };
    for (PlanOperator* op : operators_of(*query_.plan)) {
      if (const auto* scan = std::get_if<Scan>(&op->details)) {
        require_populated(*scan->table);
        consider(scan->table);
      }
      auto* values = std::get_if<Values>(&op->details);
      if (values == nullptr || values->view == nullptr) continue;
      preliminaries_.push_back(start_view(statement_, *query_.plan, *values));
      if (values->view->id != SystemViewId::advise_keys) continue;
      // The key adviser plans queries of its own, over any table.
      for (const auto& [name, table] : statement_.catalog->tables)
        consider(with_partitions(*statement_.catalog, table));
    }
    if (!stale.empty()) preliminaries_.push_back(start_analyze(statement_, std::move(stale)));
  }

  void compile() {
    Profile& profile = statement_.profile;
    const ShardMap& shard_map = statement_.catalog->shard_map;
    auto compiled = std::make_shared<CompiledQuery>();
    compiled->tag = statement_.tag;
    compiled->plan = std::move(query_.plan);
    Plan& plan = *compiled->plan;
    for (const Output& output : plan.outputs) {
      compiled->fields.push_back({output.name, plan.expressions[output.expression].type});
    }
    optimise(statement_, plan, shard_map);
    compiled->outline = outline_plan(plan, statement_.sql);
    profile.plan_ms = statement_.attempt_ms();

    const bool prints_module = explain_ && explain_->wasm;
    if (runs() || prints_module) {
      compiled->packed.emplace(compile_plan(plan, statement_.settings, shard_map,
                                            prints_module ? &module_text_ : nullptr));
      compiled->outline.wasm_bytes = compiled->packed->program.wasm.size();
      profile.codegen_ms = statement_.attempt_ms() - profile.plan_ms;
    }
    compiled_ = std::move(compiled);
    if (const auto key = plan_key(statement_); key && is_plain_read()) {
      statement_.session.database().plans.add(*key, compiled_);
    }
    statement_.check_deadline();
  }

  [[nodiscard]] bool is_plain_read() const {
    const auto* client = std::get_if<ToClient>(&query_.destination);
    return client != nullptr && client->cacheable && !explain_ && statement_.notices.empty() &&
           statement_.request.parameters.empty() && !has_read_transaction_time();
  }

  /// The profile of an answer still tells that its statement wrote.
  void note_earlier_write() {
    if (!earlier_write_) return;
    statement_.profile.written = statement_.catalog_to_change().tables.at(*earlier_write_);
    statement_.profile.write_kind = WriteKind::change;
  }

  void launch() {
    const std::shared_ptr<const PackedProgram> packed(compiled_, &*compiled_->packed);
    if (const auto* table = std::get_if<ToTable>(&query_.destination)) {
      const Catalog& catalog = statement_.catalog_to_change();
      write_.emplace(statement_, packed, catalog.tables.at(table->name), catalog.shard_map,
                     table->duties);
      return;
    }
    note_earlier_write();
    RowSink* sink = &statement_.result;
    if (explain_) {
      sink = &discard_;
    } else if (const auto* copy = std::get_if<ToFile>(&query_.destination)) {
      sink = &copy_.emplace(statement_, *copy, compiled_->fields);
    } else {
      statement_.start_result(compiled_->fields);
    }
    statement_.launch(packed, statement_.query_spec(), *sink);
  }

  Poll run_write(double until_ms) {
    try {
      return write_->run(until_ms);
    } catch (SqlError& error) {
      if (statement_.profile.write_kind == WriteKind::rewrite) blame_stored_nulls(error);
      throw;
    }
  }

  void conclude() {
    if (const auto* table = std::get_if<ToTable>(&query_.destination)) {
      statement_.catalog_to_change().tables[table->name] = write_->table();
      if (table->counts_rows) statement_.affected_rows = write_->counted_rows();
    }
  }

  void explain() {
    const ExplainOptions& options = *explain_;
    statement_.start_result(std::array{ResultField{"QUERY PLAN"}});
    if (options.analyze || !options.wasm) {
      Profile& profile = statement_.profile;
      if (options.analyze) profile.findings = diagnose(profile, statement_.settings);
      for (const std::string& line :
           explain_plan(*compiled_->plan, statement_.catalog->shard_map,
                        {options.verbose, options.json}, options.analyze ? &profile : nullptr)) {
        statement_.result.add({line});
      }
    }
    for (std::string_view rest = module_text_; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      statement_.result.add({line});
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    }
  }

  RunningStatement& statement_;
  QueryCommand query_;  ///< without its plan, once that is compiled
  std::optional<ExplainOptions> explain_;
  std::vector<std::unique_ptr<Job>> preliminaries_;  ///< the last one first
  std::shared_ptr<const CompiledQuery> compiled_;
  std::string module_text_;
  bool launched_ = false;
  std::optional<QualifiedName> earlier_write_;  ///< the last table that a prelude writes
  std::optional<TableWrite> write_;
  std::optional<CopySink> copy_;
  Discard discard_;
};

}  // namespace

void optimise(const RunningStatement& statement, Plan& plan, const ShardMap& shard_map) {
  const auto fold = [&](const Expressions& expressions, std::span<const ExpressionId> roots) {
    return fold_constants(statement.cluster.modules, expressions, roots);
  };
  plan_statement(plan, {statement.settings, shard_map, fold, check_interrupts});
}

std::unique_ptr<Job> start_query(RunningStatement& statement, QueryCommand query,
                                 std::optional<ExplainOptions> explain) {
  return std::make_unique<QueryJob>(statement, std::move(query), explain);
}

std::unique_ptr<Job> start_cached_query(RunningStatement& statement) {
  const std::optional<PlanKey> key = plan_key(statement);
  if (!key || !statement.request.parameters.empty()) return nullptr;
  auto compiled = statement.session.database().plans.find(*key);
  return compiled ? std::make_unique<QueryJob>(statement, std::move(compiled)) : nullptr;
}

}  // namespace hotshard
