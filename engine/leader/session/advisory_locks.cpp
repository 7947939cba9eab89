#include "leader/session/advisory_locks.h"

#include <algorithm>

#include "base/error.h"

namespace hotshard {
namespace {

constexpr size_t max_grants = 10'000;

}  // namespace

std::vector<uint32_t> AdvisoryLocks::blockers(uint32_t session, const AdvisoryLock& lock) const {
  std::vector<uint32_t> found;
  for (auto [entry, end] = grants_.equal_range(lock.key); entry != end; ++entry) {
    const Grant& grant = entry->second;
    if (grant.session != session && grant.lock.is_pair == lock.is_pair &&
        !(grant.lock.is_shared && lock.is_shared))
      found.push_back(grant.session);
  }
  return found;
}

bool AdvisoryLocks::try_acquire(uint32_t session, const AdvisoryLock& lock) {
  if (!blockers(session, lock).empty()) return false;
  if (grants_.size() == max_grants)
    fail("53200", concat("too many advisory locks: the limit is ", max_grants));
  grants_.emplace(lock.key, Grant{session, lock, ++last_serial_});
  return true;
}

void AdvisoryLocks::wait(uint32_t session, const AdvisoryLock& lock, Task& task) {
  waits_[session] = {lock, &task};
}

void AdvisoryLocks::check_deadlock(uint32_t session, const WriteLock& write_lock) const {
  if (waits_.empty()) return;
  std::vector<uint32_t> reached{session};
  for (size_t at = 0; at < reached.size(); ++at) {
    const auto wait = waits_.find(reached[at]);
    std::vector<uint32_t> awaited;
    if (wait != waits_.end()) awaited = blockers(wait->first, wait->second.lock);
    if (write_lock.is_awaited_by(reached[at])) awaited.push_back(write_lock.holder());
    for (const uint32_t other : awaited) {
      if (other == session) {
        throw SqlError{"40P01", "deadlock detected",
                       "Sessions wait for each other's advisory locks, or for the write lock."};
      }
      if (!std::ranges::contains(reached, other)) reached.push_back(other);
    }
  }
}

bool AdvisoryLocks::release(uint32_t session, const AdvisoryLock& lock) {
  for (auto [entry, end] = grants_.equal_range(lock.key); entry != end; ++entry) {
    if (entry->second.session != session || entry->second.lock != lock) continue;
    grants_.erase(entry);
    wake_all();
    return true;
  }
  return false;
}

void AdvisoryLocks::release_all(uint32_t session, bool ends_with_transaction, uint64_t after) {
  const auto is_released = [&](const auto& entry) {
    const Grant& grant = entry.second;
    return grant.session == session && grant.lock.ends_with_transaction == ends_with_transaction &&
           grant.serial > after;
  };
  if (std::erase_if(grants_, is_released) > 0) wake_all();
}

void AdvisoryLocks::wake_all() {
  for (const auto& [session, wait] : waits_) wait.task->wake();
}

}  // namespace hotshard
