// A database's latest statements, for sys.query_log and sys.operator_stats.
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "catalog/system_views.h"
#include "profile/profile.h"

namespace hotshard {

class QueryLog {
 public:
  /// Logs a running statement, and returns its id.
  uint64_t open(std::string_view sql);
  void record(const Profile& profile);
  void clear() { entries_.clear(); }

  /// The oldest first.
  [[nodiscard]] std::vector<const LoggedQuery*> entries() const;

 private:
  std::deque<LoggedQuery> entries_;  ///< with consecutive ids
  uint64_t last_id_ = 0;
};

}  // namespace hotshard
