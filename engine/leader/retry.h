// How long work is tried again that a fault has ended.
#pragma once

#include "leader/client/client_message.h"
#include "leader/session/session.h"

namespace hotshard {

class Retry {
 public:
  explicit Retry(double start_ms) : start_ms_(start_ms), attempt_ms_(start_ms) {}

  /// After a failure by a fault. If it allows another attempt, that is due at `alarm_ms`.
  bool allows(Database& database);
  /// Whether to make that attempt now. It waits on while the shards have no leaders.
  bool is_due(Database& database);
  [[nodiscard]] double alarm_ms() const { return next_ms_; }

 private:
  [[nodiscard]] bool is_over(const Database& database, double now_ms);

  double start_ms_;
  double attempt_ms_;
  double failure_ms_ = never_ms;  ///< of the first in this series
  double next_ms_ = never_ms;
  uint32_t series_ = 0;
};

/// Notes in the database's events an error that a fault has caused, and ignores any other.
void note_fault_error(Database& database, const SqlError& error);

/// For a request that is put to a new leader. The one that died may have got further with it than
/// its replies did, so this fails with 40003 if the statements that are left could have committed.
void refuse_if_committed(Session& session, const Request& request,
                         std::span<const StatementText> left);

}  // namespace hotshard
