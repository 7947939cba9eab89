#include "leader/session/session_rows.h"

#include <algorithm>

#include "leader/cursors/cursor.h"
#include "sql/objects/prepared.h"

namespace hotshard {
namespace {

using Cells = std::vector<std::optional<std::string>>;

const char* flag(bool value) { return value ? "t" : "f"; }

/// It comes of the name alone, and so is the same after a restart.
std::string database_oid(const std::string& name) {
  constexpr uint64_t first_user_oid = 16384;
  return concat(first_user_oid + (hash_value(name, TypeId::text) % (INT32_MAX - first_user_oid)));
}

void add_activity(Cells& cells, const Session& session) {
  const Database& database = session.database();
  const Login& login = session.login();
  std::optional<std::string> awaited;
  if (database.advisory_locks.waits().contains(session.id)) awaited = "advisory";
  if (database.write_lock.is_awaited_by(session.id)) awaited = "relation";
  const char* state = session.is_active      ? "active"
                      : session.has_failed() ? "idle in transaction (aborted)"
                      : session.in_block()   ? "idle in transaction"
                                             : "idle";
  cells.append_range(Cells{database_oid(login.database), login.database, concat(session.id),
                           login.user, session.settings().show("application_name"),
                           awaited ? std::optional("Lock") : std::nullopt, awaited, state,
                           session.last_sql});
}

void add_locks(Cells& cells, const Session& own) {
  std::set<Cells> rows;
  const auto add = [&](uint32_t session, const AdvisoryLock& lock, bool is_granted) {
    const auto key = static_cast<uint64_t>(lock.key);
    rows.insert({database_oid(own.login().database), concat(key >> 32U), concat(key & UINT32_MAX),
                 lock.is_pair ? "2" : "1", concat(session),
                 lock.is_shared ? "ShareLock" : "ExclusiveLock", flag(is_granted)});
  };
  const AdvisoryLocks& locks = own.database().advisory_locks;
  for (const auto& [key, grant] : locks.grants()) add(grant.session, grant.lock, true);
  for (const auto& [session, wait] : locks.waits()) add(session, wait.lock, false);
  for (const Cells& row : rows) cells.append_range(row);
}

void add_prepared(Cells& cells, const PreparedStatement& prepared) {
  std::string oids;
  for (const Column& parameter : prepared.parameters)
    oids += concat(oids.empty() ? "" : ",", oid_of(parameter.type));
  cells.append_range(Cells{prepared.name, prepared.sql.substr(prepared.added_bytes),
                           concat('{', oids, '}'), flag(prepared.added_bytes == 0)});
}

}  // namespace

Cells session_rows(std::string_view relation, const Session& own, const Sessions& all) {
  Cells cells;
  if (relation == "pg_database") {
    for (const std::string& name :
         own.login().is_remote ? own.remote.databases : std::vector{own.login().database})
      cells.append_range(Cells{database_oid(name), name});
  } else if (relation == "pg_stat_activity") {
    for (const auto& [id, session] : all) {
      if (own.can_see(*session) && (session->login().is_remote || !own.login().is_remote))
        add_activity(cells, *session);
    }
  } else if (relation == "pg_locks") {
    add_locks(cells, own);
  } else if (relation == "pg_cursors") {
    for (const auto& [name, open] : own.cursors.all()) {
      cells.append_range(Cells{name, open.cursor->sql(), flag(open.outlasts_transaction),
                               flag(open.cursor->scrolling == Scrolling::always)});
    }
  } else if (relation == "pg_prepared_statements") {
    for (const auto& [name, prepared] : own.prepared) add_prepared(cells, *prepared);
  }
  return cells;
}

}  // namespace hotshard
