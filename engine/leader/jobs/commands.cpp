// Chooses a statement's job, and tells what rows it would give.
#include <utility>

#include "catalog/partitions.h"
#include "leader/cursors/cursor.h"
#include "leader/cursors/fetch.h"
#include "leader/jobs/compiled_query.h"
#include "leader/jobs/enforcement.h"
#include "leader/jobs/immediate.h"
#include "leader/jobs/jobs.h"

namespace hotshard {
namespace {

class FillsJob final : public Job {
 public:
  FillsJob(RunningStatement& statement, std::vector<QueryCommand> fills)
      : statement_(statement), fills_(std::move(fills)) {}

  Poll run(double until_ms) override {
    if (!fill_) fill_ = start_query(statement_, std::move(fills_[next_++]));
    const Poll poll = fill_->run(until_ms);
    if (poll != Poll::done || next_ == fills_.size()) return poll;
    fill_.reset();
    return Poll::working;
  }

 private:
  RunningStatement& statement_;
  std::vector<QueryCommand> fills_;
  size_t next_ = 0;
  std::unique_ptr<Job> fill_;
};

std::unique_ptr<Job> start(RunningStatement& /*statement*/, NoCommand& /*command*/) {
  return nullptr;
}

std::unique_ptr<Job> start(RunningStatement& statement, QueryCommand& command) {
  return start_query(statement, std::move(command));
}

std::unique_ptr<Job> start(RunningStatement& statement, DefineCommand& command) {
  if (statement.request.is_socket && command.fill &&
      (statement.tag == "CREATE TABLE" || statement.tag == "CREATE MATERIALIZED VIEW"))
    statement.tag = "SELECT";
  statement.changed = std::move(command.catalog);
  for (const ConstraintId id : command.to_validate)
    unchecked_of(statement).probes.push_back({id, Probe::Scope::declared});
  if (command.fill) command.earlier_fills.push_back(std::move(*command.fill));
  if (!command.earlier_fills.empty())
    return std::make_unique<FillsJob>(statement, std::move(command.earlier_fills));
  return statement.unchecked ? start_enforcement(statement) : nullptr;
}

std::unique_ptr<Job> start(RunningStatement& statement, ExplainCommand& command) {
  if (command.options.analyze) statement.changed = std::move(command.catalog);
  return start_query(statement, std::move(command.query), command.options);
}

std::unique_ptr<Job> start(RunningStatement& statement, CopyFromCommand& command) {
  return start_copy_from(statement, std::move(command));
}

std::unique_ptr<Job> start(RunningStatement& statement, AnalyzeCommand& command) {
  std::vector<std::shared_ptr<const Table>> tables;
  std::set<uint32_t> listed;
  for (const QualifiedName& name : command.tables) {
    for (const auto& table :
         descendants_of(*statement.catalog, statement.catalog->tables.at(name))) {
      if (listed.insert(table->oid).second)
        tables.push_back(with_descendants(*statement.catalog, table));
    }
  }
  statement.session.owes_save = true;
  return start_analyze(statement, std::move(tables));
}

std::unique_ptr<Job> start(RunningStatement& statement, FaultCommand& command) {
  return start_fault(statement, command);
}

std::unique_ptr<Job> start(RunningStatement& statement, FetchCommand& command) {
  return start_fetch(statement, std::move(command));
}

template <class Immediate>
std::unique_ptr<Job> start(RunningStatement& statement, Immediate& command) {
  carry_out(statement, command);
  return nullptr;
}

}  // namespace

std::optional<std::vector<ResultField>> fields_of(const RunningStatement& statement,
                                                  const Command& command) {
  using Fields = std::vector<ResultField>;
  if (const auto* query = std::get_if<QueryCommand>(&command);
      query != nullptr && std::holds_alternative<ToClient>(query->destination))
    return fields_of(*query->plan);
  if (const auto* explain = std::get_if<ExplainCommand>(&command))
    return Fields{plan_field(statement, explain->options)};
  if (const auto* show = std::get_if<ShowCommand>(&command))
    return fields_of(statement.settings, *show);
  if (const auto* set = std::get_if<SetCommand>(&command); set != nullptr && set->answers)
    return Fields{{"set_config"}};
  if (const auto* fetch = std::get_if<FetchCommand>(&command);
      fetch != nullptr && !fetch->only_moves && statement.session.cursors.find(fetch->name))
    return statement.session.cursors.get(fetch->name)->fields;
  return std::nullopt;
}

std::unique_ptr<Job> start_job(RunningStatement& statement, BoundStatement bound) {
  statement.tag = std::move(bound.tag);
  statement.notices = std::move(bound.notices);
  return std::visit([&](auto& command) { return start(statement, command); }, bound.command);
}

}  // namespace hotshard
