#include "leader/admission.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "catalog/merge.h"
#include "catalog/system_views.h"
#include "leader/jobs/jobs.h"
#include "leader/keeping/keeper.h"
#include "node/errors.h"

namespace hotshard {
namespace {

using Ending = std::optional<TransactionCommand::Kind>;

Ending ending_of(const RunningStatement& statement) {
  try {
    return ParsedStatement(statement.sql, statement.settings).ending();
  } catch (const SqlError&) {
    return std::nullopt;
  }
}

/// Null unless the command runs a query with FOR UPDATE or FOR SHARE.
const QueryCommand* locking_query(const Command& command) {
  const auto* explain = std::get_if<ExplainCommand>(&command);
  const QueryCommand* query = query_of(command);
  const bool runs = query != nullptr && (explain == nullptr || explain->options.analyze);
  return runs && !query->locked.empty() ? query : nullptr;
}

}  // namespace

void admit_to_failed_transaction(const RunningStatement& statement) {
  Session& session = statement.session;
  const Ending ending = ending_of(statement);
  if (std::optional<SqlError> timeout = session.take_timeout();
      timeout && ending != TransactionCommand::Kind::rollback) {
    if (ending == TransactionCommand::Kind::commit) session.rollback();
    throw std::move(*timeout);
  }
  if (ending) return;
  fail("25P02", "current transaction is aborted, commands ignored until end of transaction block");
}

bool lacks_catalog(const Session& session) {
  return session.database().keeper && session.database().keeper->is_recovering();
}

void require_catalog(const Session& session) {
  if (lacks_catalog(session)) throw new_leader_error();
}

BoundStatement bind_without_catalog(const RunningStatement& statement,
                                    const ParsedStatement& parsed) {
  try {
    BoundStatement bound = parsed.bind(statement.bind_context(*statement.catalog));
    if (parsed.ending() || std::holds_alternative<FaultCommand>(bound.command)) return bound;
    const QueryCommand* query = query_of(bound.command);
    bool shows_replicas = false;
    for (const PlanOperator* op :
         query != nullptr ? operators_of(*query->plan) : std::vector<PlanOperator*>()) {
      const auto* values = std::get_if<Values>(&op->details);
      if (values == nullptr || values->view == nullptr) continue;
      if (values->view->id != SystemViewId::replicas) throw new_leader_error();
      shows_replicas = true;
    }
    if (shows_replicas && !writes(bound.command)) return bound;
  } catch (const SqlError&) {
    // It may name what the catalog has.
  }
  throw new_leader_error();
}

LockRequest lock_needed(const Session& session, const ParsedStatement& parsed) {
  if (parsed.may_write() && !session.is_read_only()) return LockRequest::in_turn;
  if (parsed.ending() == TransactionCommand::Kind::commit && session.needs_lock_to_commit())
    return LockRequest::in_turn;
  return session.in_block() ? parsed.lock_request() : LockRequest::none;
}

LockRequest row_lock_needed(const Session& session, const BoundStatement& bound) {
  const QueryCommand* query = locking_query(bound.command);
  if (query == nullptr || session.holds_write_lock()) return LockRequest::none;
  if (session.is_read_only())
    fail("25006", "cannot execute SELECT FOR UPDATE in a read-only transaction");
  return query->lock;
}

void fail_row_lock(const BoundStatement& bound) {
  fail("55P03", concat("could not obtain lock on row in relation \"",
                       locking_query(bound.command)->locked[0].name, '"'));
}

void admit(Session& session, const BoundStatement& bound) {
  if (writes(bound.command)) {
    if (session.is_read_only())
      fail("25006", concat("cannot execute ", bound.tag, " in a read-only transaction"));
    ensure(session.holds_write_lock(), "the lock before a write");
    if (const auto* copy = std::get_if<CopyFromCommand>(&bound.command))
      session.note_target(copy->name);
  }
  const QueryCommand* query = query_of(bound.command);
  if (query == nullptr) return;
  session.take_snapshot();
  if (locking_query(bound.command) != nullptr) session.keep_lock();
  // Whoever locks rows counts on their being the latest.
  if (locking_query(bound.command) != nullptr &&
      std::ranges::any_of(query->locked,
                          [&](const auto& table) { return session.is_stale(table); }))
    fail_to_serialize();
  for (const PlanOperator* op : operators_of(*query->plan)) {
    if (const auto* write = std::get_if<Write>(&op->details); write && !write->table->is_scratch())
      session.note_target(write->table->name);
    if (const auto* scan = std::get_if<Scan>(&op->details); scan && session.is_serializable())
      session.note_read(scan->table->name);
  }
}

}  // namespace hotshard
