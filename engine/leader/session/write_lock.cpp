#include "leader/session/write_lock.h"

#include <algorithm>

#include "base/error.h"

namespace hotshard {

bool WriteLock::is_awaited_by(uint32_t session) const {
  return std::ranges::contains(queue_, session, &Waiter::session);
}

bool WriteLock::try_acquire(uint32_t session, Task& task) {
  ensure(session != 0, "a session's number, as 0 means that nobody holds the lock");
  if (holder_ == session) return true;
  if (!std::ranges::contains(queue_, &task, &Waiter::task)) queue_.push_back({session, &task});
  if (holder_ != 0 || queue_.front().task != &task) return false;
  queue_.pop_front();
  holder_ = session;
  return true;
}

void WriteLock::leave_queue(Task& task) {
  const auto is_own = [&](const Waiter& waiter) { return waiter.task == &task; };
  if (std::erase_if(queue_, is_own) > 0 && !queue_.empty()) queue_.front().task->wake();
}

void WriteLock::release(uint32_t session) {
  if (holder_ != session) return;
  holder_ = 0;
  covers_temporary = false;
  if (!queue_.empty()) queue_.front().task->wake();
}

void WriteLock::wake_all() {
  for (const Waiter& waiter : queue_) waiter.task->wake();
}

}  // namespace hotshard
