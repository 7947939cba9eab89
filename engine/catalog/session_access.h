// What SQL functions may do to their session: its settings, its advisory locks, and its neighbours.
// They run on the leader, as those of sequences do (plan/sequence_calls.h).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hotshard {

struct AdvisoryLock {
  int64_t key = 0;
  bool is_pair = false;  ///< two integers, which never meet one bigint
  bool is_shared = false;
  bool ends_with_transaction = false;

  bool operator==(const AdvisoryLock&) const = default;
};

enum class LockAction : uint8_t { wait, attempt, release, release_all };

class SessionAccess {
 public:
  virtual ~SessionAccess() = default;

  /// Generated code may repeat a `call`, which then has no further effect. A kernel cannot wait, so
  /// this and `sleep` return at once, and the statement waits before its next step.
  virtual bool lock(int64_t call, LockAction action, const AdvisoryLock& lock) = 0;
  virtual void sleep(int64_t call, double seconds) = 0;
  /// Gives the new value.
  virtual std::string set(std::string_view name, std::optional<std::string_view> value,
                          bool local) = 0;
  virtual std::string show(std::string_view name) = 0;
  virtual int32_t process_id() = 0;
  /// Cancels another session's statement, or ends that session. False if there is none.
  virtual bool signal(int32_t process_id, bool terminates) = 0;
};

}  // namespace hotshard
