// Chooses a statement's job, and carries out the commands that need no node.
#include <array>
#include <tuple>
#include <utility>

#include "catalog/merge.h"
#include "catalog/partitions.h"
#include "leader/cursors/cursor.h"
#include "leader/cursors/fetch.h"
#include "leader/jobs/compiled_query.h"
#include "leader/jobs/enforcement.h"
#include "leader/jobs/jobs.h"
#include "leader/socket/socket_replies.h"
#include "sql/parse/tokens.h"

namespace hotshard {
namespace {

void warn_of_no_block(RunningStatement& statement, std::string_view what) {
  statement.warnings.push_back({"25P01", concat(what, " can only be used in transaction blocks")});
}

/// An implicit block counts once it has more than this statement.
void refuse_in_block(const RunningStatement& statement) {
  const Session& session = statement.session;
  if (session.in_explicit_block() || session.has_queried() ||
      (session.in_block() && statement.request.script))
    fail("25001", concat(statement.tag, " cannot run inside a transaction block"));
}

std::vector<ResultField> fields_of(const Settings& settings, const ShowCommand& command) {
  if (command.name == "all") return {{"name"}, {"setting"}, {"description"}};
  return {{settings.login.is_remote ? reported_name(command.name) : command.name}};
}

void carry_out(RunningStatement& statement, const SetCommand& command) {
  if (command.local && !command.answers && !statement.session.in_block())
    warn_of_no_block(statement, "SET LOCAL");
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
    statement.start_result(fields_of(settings, command));
    return statement.result.add({value});
  }
  statement.start_result(fields_of(settings, command));
  for (const auto& [name, description] : describe_settings()) {
    statement.result.add({name, settings.show(name), description});
  }
}

void carry_out(RunningStatement& statement, const TransactionCommand& command) {
  using Kind = TransactionCommand::Kind;
  Session& session = statement.session;
  if (!command.savepoint.empty() && !session.in_explicit_block()) {
    fail("25P01", "savepoints can only be used in transaction blocks");
  }
  switch (command.kind) {
    case Kind::save: return session.save(command.savepoint);
    case Kind::release: return session.release_savepoint(command.savepoint);
    case Kind::rollback_to: return session.rollback_to(command.savepoint);
    case Kind::begin:
      if (statement.request.is_socket && sql::Tokens(statement.sql, 1)[0].value() == "start")
        statement.tag = "START TRANSACTION";
      if (session.in_explicit_block()) {
        statement.warnings.push_back({"25001", "there is already a transaction in progress"});
      } else if (session.in_block()) {
        session.make_explicit();
      } else {
        session.begin(statement.wall_ms);
      }
      break;
    case Kind::set_modes:
      if (!session.in_block()) warn_of_no_block(statement, "SET TRANSACTION");
      break;
    case Kind::set_default_modes: break;
    case Kind::commit:
    case Kind::rollback:
      if (!session.in_explicit_block())
        statement.warnings.push_back({"25P01", "there is no transaction in progress"});
      if (!session.in_block()) break;
      if (command.kind == Kind::commit && !session.has_failed()) {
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
  Session& session = statement.session;
  if (session.holds_write_lock()) session.keep_lock();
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
    warn_of_no_block(statement, "SET CONSTRAINTS");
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
    return;
  }
  statement.for_server = [name = command.name](JsonWriter& json) { json.string("forgets", name); };
  if (command.name.empty()) {
    if (statement.request.is_socket) statement.tag = "DEALLOCATE ALL";
    prepared.clear();
  } else if (prepared.erase(command.name) == 0) {
    fail("26000", named + " does not exist");
  }
}

void carry_out(RunningStatement& statement, DeclareCommand& command) {
  declare_cursor(statement, std::move(command));
}

void carry_out(RunningStatement& statement, const CloseCommand& command) {
  if (!command.name) return statement.session.close_cursors();
  std::ignore = statement.session.cursor(*command.name);
  statement.session.close_cursor(*command.name);
}

void carry_out(RunningStatement& statement, const DiscardCommand& command) {
  Session& session = statement.session;
  switch (command.kind) {
    case DiscardCommand::Kind::plans: return session.database().plans.clear();
    case DiscardCommand::Kind::sequences: return session.current_values.clear();
    case DiscardCommand::Kind::temporary:
      // The drop could not be rolled back.
      if (session.in_explicit_block() || session.has_changes())
        unsupported("DISCARD TEMP inside a transaction block");
      return session.database().drop_temporary(session.temporary_schema, true);
    case DiscardCommand::Kind::all:
      refuse_in_block(statement);
      statement.for_server = [](JsonWriter& json) { json.string("forgets", ""); };
      return session.clear();
  }
}

void carry_out(RunningStatement& statement, const DatabaseCommand& command) {
  refuse_in_block(statement);
  if (statement.session.is_read_only())
    fail("25006", concat("cannot execute ", statement.tag, " in a read-only transaction"));
  statement.for_server = [command](JsonWriter& json) { write_database_command(json, command); };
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
      fetch != nullptr && !fetch->only_moves && statement.session.cursors().contains(fetch->name))
    return statement.session.cursor(fetch->name)->fields;
  return std::nullopt;
}

std::unique_ptr<Job> start_job(RunningStatement& statement, BoundStatement bound) {
  statement.tag = std::move(bound.tag);
  statement.notices = std::move(bound.notices);
  return std::visit([&](auto& command) { return start(statement, command); }, bound.command);
}

}  // namespace hotshard
