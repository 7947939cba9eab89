// One session of a database writes at a time. The others take their turns in order of arrival.
#pragma once

#include <cstdint>
#include <deque>

#include "node/scheduler.h"

namespace hotshard {

class WriteLock {
 public:
  // The holders that are no session.
  static constexpr uint32_t committing = UINT32_MAX;
  static constexpr uint32_t handing_over = UINT32_MAX - 1;

  /// 0 for none.
  [[nodiscard]] uint32_t holder() const { return holder_; }
  [[nodiscard]] bool is_held_by(uint32_t session) const { return holder_ == session; }
  [[nodiscard]] bool is_awaited_by(uint32_t session) const;
  /// If it fails, the task is woken when its turn comes, unless it has left the queue.
  bool try_acquire(uint32_t session, Task& task);
  void leave_queue(Task& task);
  /// Does nothing unless that session holds it.
  void release(uint32_t session);
  void pass_to(uint32_t holder) { holder_ = holder; }
  void wake_all();

  /// Until it is released, the holder rewrites every table, and so not even a temporary one may be
  /// committed beside it.
  bool covers_temporary = false;

 private:
  struct Waiter {
    uint32_t session = 0;
    Task* task = nullptr;
  };

  uint32_t holder_ = 0;
  std::deque<Waiter> queue_;
};

}  // namespace hotshard
