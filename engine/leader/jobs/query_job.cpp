// A statement with a plan: gather what planning needs, plan, generate code, run, and report.
#include <algorithm>
#include <array>
#include <utility>

#include "advice/diagnose.h"
#include "base/interrupt.h"
#include "catalog/analyze.h"
#include "catalog/objects.h"
#include "codegen/compile.h"
#include "leader/copy/copy_sink.h"
#include "leader/jobs/compiled_query.h"
#include "leader/jobs/constant_folder.h"
#include "leader/jobs/enforcement.h"
#include "leader/jobs/jobs.h"
#include "leader/jobs/table_write.h"
#include "plan/planner.h"
#include "profile/explain.h"
#include "sql/parse/parse_tree.h"
#include "types/time/time_scope.h"

namespace hotshard {

namespace {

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
      : statement_(statement), compiled_(std::move(compiled)), packed_(compiled_->fitted) {
    if (compiled_->target) query_.destination = *compiled_->target;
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
    compiled->fields = fields_of(plan);
    std::optional<PlanSources> sources;
    if (may_be_kept()) sources = sources_of(statement_, plan);
    optimise(statement_, plan, shard_map);
    compiled->outline = outline_for(statement_, plan);
    profile.plan_ms = statement_.attempt_ms();

    const bool prints_module = explain_ && explain_->wasm;
    if (runs() || prints_module) {
      packed_ = compiled->fitted = compiled->original = std::make_shared<PackedProgram>(
          compile_plan(plan, statement_.settings, shard_map,
                       prints_module ? &module_text_ : nullptr, &compiled->sites));
      compiled->outline.wasm_bytes = packed_->program.wasm.size();
      profile.codegen_ms = statement_.attempt_ms() - profile.plan_ms;
    }
    compiled_ = compiled;
    if (sources && !has_read_transaction_time()) {
      if (const auto* table = std::get_if<ToTable>(&query_.destination)) compiled->target = *table;
      keep_compiled(statement_, std::move(*sources), compiled);
    }
    statement_.check_deadline();
  }

  [[nodiscard]] bool may_be_kept() const {
    return query_.is_cacheable && !std::holds_alternative<ToFile>(query_.destination) &&
           statement_.notices.empty();
  }

  /// The profile of an answer still tells that its statement wrote.
  void note_earlier_write() {
    if (!earlier_write_) return;
    statement_.profile.written = statement_.catalog_to_change().tables.at(*earlier_write_);
    statement_.profile.write_kind = WriteKind::change;
  }

  void launch() {
    if (const auto* table = std::get_if<ToTable>(&query_.destination)) {
      const Catalog& catalog = statement_.catalog_to_change();
      write_.emplace(statement_, packed_, catalog.tables.at(table->name), catalog.shard_map,
                     table->duties);
      return;
    }
    note_earlier_write();
    RowSink* sink = &statement_.result;
    if (statement_.cursor_sink != nullptr) {
      sink = statement_.cursor_sink;
    } else if (explain_) {
      sink = &discard_;
    } else if (const auto* copy = std::get_if<ToFile>(&query_.destination)) {
      sink = &copy_.emplace(statement_, *copy, compiled_->fields);
    } else {
      statement_.start_result(compiled_->fields);
    }
    statement_.launch(packed_, statement_.query_spec(), *sink);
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
    const ResultField field = plan_field(statement_, options);
    statement_.start_result({&field, 1});
    if (options.analyze || !options.wasm) {
      Profile& profile = statement_.profile;
      if (options.analyze) profile.findings = diagnose(profile, statement_.settings);
      std::vector<std::string> lines =
          explain_plan(*compiled_->plan, statement_.catalog->shard_map,
                       {options.verbose, options.json}, options.analyze ? &profile : nullptr);
      if (field.type.id == TypeId::json) lines = {sql::join(lines, "\n")};
      for (const std::string& line : lines) statement_.result.add({line});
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
  std::shared_ptr<const PackedProgram> packed_;
  std::string module_text_;
  bool launched_ = false;
  std::optional<QualifiedName> earlier_write_;  ///< the last table that a prelude writes
  std::optional<TableWrite> write_;
  std::optional<CopySink> copy_;
  Discard discard_;
};

}  // namespace

void optimise(const RunningStatement& statement, Plan& plan, const ShardMap& shard_map,
              const Loop* loop) {
  const auto fold = [&](const Expressions& expressions, std::span<const ExpressionId> roots) {
    return fold_constants(statement.cluster.modules, expressions, roots);
  };
  plan_statement(plan, {statement.settings, shard_map, fold, check_interrupts}, loop);
}

ResultField plan_field(const RunningStatement& statement, const ExplainOptions& options) {
  const bool is_json = statement.request.is_socket && options.json && !options.wasm;
  return {"QUERY PLAN", {is_json ? TypeId::json : TypeId::text}};
}

std::unique_ptr<Job> start_query(RunningStatement& statement, QueryCommand query,
                                 std::optional<ExplainOptions> explain) {
  return std::make_unique<QueryJob>(statement, std::move(query), explain);
}

std::unique_ptr<Job> start_compiled(RunningStatement& statement,
                                    std::shared_ptr<const CompiledQuery> compiled) {
  return std::make_unique<QueryJob>(statement, std::move(compiled));
}

}  // namespace hotshard
