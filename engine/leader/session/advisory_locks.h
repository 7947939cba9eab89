// A database's advisory locks: who holds each, and who waits for one.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "catalog/session_access.h"
#include "leader/session/write_lock.h"

namespace hotshard {

class AdvisoryLocks {
 public:
  struct Grant {
    uint32_t session = 0;
    AdvisoryLock lock;
    uint64_t serial = 0;  ///< they count up
  };
  struct Wait {
    AdvisoryLock lock;
    Task* task = nullptr;
  };

  /// A session may hold one lock many times, and then releases it as often. Fails with 53200 past
  /// the limit on their number.
  bool try_acquire(uint32_t session, const AdvisoryLock& lock);
  /// The task is woken at each release, until `stop_waiting`.
  void wait(uint32_t session, const AdvisoryLock& lock, Task& task);
  void stop_waiting(uint32_t session) { waits_.erase(session); }
  /// Fails with 40P01 if the session waits, through others, for itself.
  void check_deadlock(uint32_t session, const WriteLock& write_lock) const;

  /// False if the session does not hold it.
  bool release(uint32_t session, const AdvisoryLock& lock);
  /// Those of one lifetime that it got after that serial.
  void release_all(uint32_t session, bool ends_with_transaction, uint64_t after = 0);

  [[nodiscard]] uint64_t last_serial() const { return last_serial_; }
  /// By key.
  [[nodiscard]] const std::multimap<int64_t, Grant>& grants() const { return grants_; }
  /// By session.
  [[nodiscard]] const std::map<uint32_t, Wait>& waits() const { return waits_; }

 private:
  [[nodiscard]] std::vector<uint32_t> blockers(uint32_t session, const AdvisoryLock& lock) const;
  void wake_all();

  std::multimap<int64_t, Grant> grants_;
  std::map<uint32_t, Wait> waits_;
  uint64_t last_serial_ = 0;
};

}  // namespace hotshard
