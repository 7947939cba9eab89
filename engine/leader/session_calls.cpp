#include "leader/session_calls.h"

#include <algorithm>

#include "leader/running_statement.h"
#include "sql/parse/tokens.h"

namespace hotshard {
namespace {

/// A call is repeated only within its row.
constexpr size_t remembered_calls = 1024;

}  // namespace

SessionCalls::~SessionCalls() { stop_waiting(); }

bool SessionCalls::lock(int64_t call, LockAction action, const AdvisoryLock& lock) {
  if (const auto known = outcomes_.find(call); known != outcomes_.end()) return known->second;
  if (outcomes_.size() >= remembered_calls) outcomes_.erase(outcomes_.begin());
  return outcomes_[call] = carry_out(action, lock);
}

bool SessionCalls::carry_out(LockAction action, const AdvisoryLock& lock) {
  const Session& session = statement_.session;
  AdvisoryLocks& locks = session.database().advisory_locks;
  switch (action) {
    case LockAction::attempt:
      if (!std::ranges::contains(wanted_, lock)) return try_acquire(lock);
      [[fallthrough]];
    case LockAction::wait:
      if (!wanted_.empty() || !try_acquire(lock)) wanted_.push_back(lock);
      return true;
    case LockAction::release_all:
      locks.release_all(session.id, false);
      for (AdvisoryLock& awaited : wanted_) awaited.ends_with_transaction = true;
      return true;
    case LockAction::release:
      if (locks.release(session.id, lock)) return true;
      // It must still wait its turn for a lock that it takes and gives back.
      if (const auto awaited = std::ranges::find(wanted_, lock); awaited != wanted_.end()) {
        awaited->ends_with_transaction = true;
        return true;
      }
      statement_.warnings.push_back(
          {"01000", concat("you don't own a lock of type ", lock.is_shared ? "Share" : "Exclusive",
                           "Lock")});
      return false;
  }
  std::unreachable();
}

bool SessionCalls::try_acquire(const AdvisoryLock& lock) {
  const Session& session = statement_.session;
  if (!session.database().advisory_locks.try_acquire(session.id, lock)) return false;
  acquired_.push_back(lock);
  return true;
}

void SessionCalls::sleep(int64_t call, double seconds) {
  if (outcomes_.size() >= remembered_calls) outcomes_.erase(outcomes_.begin());
  if (!outcomes_.emplace(call, true).second || !(seconds > 0)) return;
  wake_ms_ = std::max(wake_ms_.value_or(0), statement_.cluster.host.now_ms()) + (seconds * 1000);
}

std::string SessionCalls::set(std::string_view name, std::optional<std::string_view> value,
                              bool local) {
  const std::string key = sql::to_lower(name);
  if (!settings_) settings_ = statement_.settings;
  settings_->set(key, value);
  statement_.session.set(key, value, local);
  return settings_->show(key);
}

std::string SessionCalls::show(std::string_view name) {
  return (settings_ ? *settings_ : statement_.settings).show(name);
}

int32_t SessionCalls::process_id() { return static_cast<int32_t>(statement_.session.id); }

/// The server has the connection, so it does the rest.
bool SessionCalls::signal(int32_t process_id, bool terminates) {
  Cluster& cluster = statement_.cluster;
  const auto found = cluster.sessions.find(process_id);
  if (found == cluster.sessions.end() || !found->second->login().is_remote ||
      !statement_.session.can_see(*found->second)) {
    statement_.warnings.push_back(
        {"01000", concat("PID ", process_id, " is not that of a server's connection")});
    return false;
  }
  Replies(cluster.host, cluster.mailer, 0)
      .post(terminates ? "terminate" : "interrupt",
            [&](JsonWriter& json) { json.integer("session", process_id); });
  return true;
}

bool SessionCalls::holds_up() {
  if (wake_ms_ && statement_.cluster.host.now_ms() < *wake_ms_) return true;
  wake_ms_.reset();
  while (!wanted_.empty() && try_acquire(wanted_.front())) {
    stop_waiting();
    wanted_.pop_front();
  }
  if (wanted_.empty()) return false;
  const uint32_t id = statement_.session.id;
  Database& database = statement_.session.database();
  database.advisory_locks.wait(id, wanted_.front(), statement_.task);
  database.advisory_locks.check_deadlock(id, database.write_lock);
  statement_.wait_for_lock();
  return true;
}

double SessionCalls::alarm_ms() const {
  return wake_ms_.value_or(wanted_.empty() ? never_ms : statement_.lock_deadline_ms);
}

void SessionCalls::undo() {
  const Session& session = statement_.session;
  for (const AdvisoryLock& lock : acquired_)
    session.database().advisory_locks.release(session.id, lock);
  stop_waiting();
  acquired_.clear();
  wanted_.clear();
  outcomes_.clear();
  wake_ms_.reset();
}

void SessionCalls::stop_waiting() {
  if (!wanted_.empty())
    statement_.session.database().advisory_locks.stop_waiting(statement_.session.id);
}

}  // namespace hotshard
