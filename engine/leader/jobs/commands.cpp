// Chooses a statement's job, and carries out the commands that need no node.
#include <array>
#include <utility>

#include "catalog/merge.h"
#include "catalog/partitions.h"
#include "leader/jobs/enforcement.h"
#include "leader/jobs/jobs.h"

namespace hotshard {
namespace {

void carry_out(RunningStatement& statement, const SetCommand& command) {
  if (command.local && !statement.session.in_block()) {
    statement.notices.emplace_back("SET LOCAL can only be used in transaction blocks");
  }
  statement.session.set(command.name, command.value, command.local);
  if (!command.answers) return;
  Settings changed = statement.settings;
  changed.set(command.name, command.value);
  statement.start_result(std::array{ResultField{"set_config"}});
  statement.result.add({changed.show(command.name)});
}

void carry_out(RunningStatement& statement, const ShowCommand& command) {
  const Settings& settings = statement.settings;
  if (command.name != "all") {
    const std::string value = settings.show(command.name);
    statement.start_result(std::array{ResultField{command.name}});
    return statement.result.add({value});
  }
  statement.start_result(std::to_array<ResultField>({{"name"}, {"setting"}, {"description"}}));
  for (const auto& [name, description] : describe_settings()) {
    statement.result.add({name, settings.show(name), description});
  }
}

void carry_out(RunningStatement& statement, const TransactionCommand& command) {
  using Kind = TransactionCommand::Kind;
  Session& session = statement.session;
  if (!command.savepoint.empty() && !session.in_block()) {
    fail("25P01", "savepoints can only be used in transaction blocks");
  }
  switch (command.kind) {
    case Kind::save: return session.save(command.savepoint);
    case Kind::release: return session.release_savepoint(command.savepoint);
    case Kind::rollback_to: return session.rollback_to(command.savepoint);
    case Kind::begin:
      if (session.in_block()) {
        statement.notices.emplace_back("there is already a transaction in progress");
      } else {
        session.begin(statement.wall_ms);
      }
      break;
    case Kind::set_modes:
      if (!session.in_block())
        statement.notices.emplace_back("SET TRANSACTION can only be used in transaction blocks");
      break;
    case Kind::set_default_modes: break;
    case Kind::commit:
    case Kind::rollback:
      if (!session.in_block()) {
        statement.notices.emplace_back("there is no transaction in progress");
      } else if (command.kind == Kind::commit && !session.has_failed()) {
        statement.ends_block = true;
        session.commit();
      } else {
        statement.tag = "ROLLBACK";
        session.rollback();
      }
  }
  for (const SetCommand& mode : command.modes) session.set(mode.name, mode.value, mode.local);
}

void carry_out(RunningStatement& statement, const LockCommand& command) {
  const Session& session = statement.session;
  if (!session.in_block()) {
    statement.notices.emplace_back("LOCK TABLE has no effect outside a transaction block");
    return;
  }
  // Whoever locks a table against writers counts on seeing all its rows.
  for (const QualifiedName& table : command.guarded) {
    if (session.is_stale(table)) fail_to_serialize();
  }
}

void carry_out(RunningStatement& statement, const SetConstraintsCommand& command) {
  if (!statement.session.in_block())
    statement.notices.emplace_back("SET CONSTRAINTS can only be used in transaction blocks");
  else
    statement.session.deferrals().set(command.constraints, command.defers);
}

void carry_out(RunningStatement& statement, const CreateResourceGroupCommand& command) {
  if (command.percent < 1 || command.percent > 100) {
    fail("22023", "a resource group's share must be from 1 to 100 percent");
  }
  if (command.name.empty() || command.name == "none") {
    fail("42939", concat("resource group name \"", command.name, "\" is reserved"));
  }
  statement.session.owes_save = true;
  auto& groups = statement.session.database().resource_groups;
  if (!groups.insert_or_assign(command.name, command.percent).second) {
    statement.notices.push_back(concat("resource group \"", command.name,
                                       "\" already exists, and now has ", command.percent, '%'));
  }
}

void carry_out(RunningStatement& statement, const PrepareCommand& command) {
  PreparedStatements& prepared = statement.session.prepared;
  const std::string named = concat("prepared statement \"", command.name, '"');
  if (command.statement) {
    if (!prepared.emplace(command.name, command.statement).second)
      fail("42P05", named + " already exists");
  } else if (command.name.empty()) {
    prepared.clear();
  } else if (prepared.erase(command.name) == 0) {
    fail("26000", named + " does not exist");
  }
}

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

template <class Immediate>
std::unique_ptr<Job> start(RunningStatement& statement, Immediate& command) {
  carry_out(statement, command);
  return nullptr;
}

}  // namespace

std::unique_ptr<Job> start_job(RunningStatement& statement, BoundStatement bound) {
  statement.tag = std::move(bound.tag);
  statement.notices = std::move(bound.notices);
  return std::visit([&](auto& command) { return start(statement, command); }, bound.command);
}

}  // namespace hotshard
