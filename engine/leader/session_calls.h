// What one statement's functions do to its session, and what they leave it waiting for.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "catalog/session_access.h"
#include "catalog/settings.h"
#include "node/messages.h"

namespace hotshard {

struct RunningStatement;

class SessionCalls final : public SessionAccess {
 public:
  explicit SessionCalls(RunningStatement& statement) : statement_(statement) {}
  SessionCalls(const SessionCalls&) = delete;
  ~SessionCalls() override;

  bool lock(int64_t call, LockAction action, const AdvisoryLock& lock) override;
  void sleep(int64_t call, double seconds) override;
  std::string set(std::string_view name, std::optional<std::string_view> value,
                  bool local) override;
  std::string show(std::string_view name) override;
  int32_t process_id() override;
  bool signal(int32_t process_id, bool terminates) override;

  /// Whether the statement has to wait. Fails on a deadlock, and once lock_timeout has passed.
  bool holds_up();
  [[nodiscard]] double alarm_ms() const;
  /// Before the statement is run again: gives back the locks that it got.
  void undo();

 private:
  bool carry_out(LockAction action, const AdvisoryLock& lock);
  bool try_acquire(const AdvisoryLock& lock);
  void stop_waiting();

  RunningStatement& statement_;
  std::map<int64_t, bool> outcomes_;  ///< of the latest calls
  std::deque<AdvisoryLock> wanted_;
  std::vector<AdvisoryLock> acquired_;
  std::optional<double> wake_ms_;
  std::optional<Settings> settings_;  ///< once it has changed one
};

}  // namespace hotshard
