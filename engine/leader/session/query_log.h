// A database's latest statements, for sys.query_log and sys.operator_stats.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "profile/logged_query.h"
#include "profile/profile.h"
#include "sql/statement.h"

namespace hotshard {

class QueryLog {
 public:
  /// Logs a running statement, and returns its id.
  uint64_t open(std::string_view sql, std::span<const Parameter> parameters);
  void record(const Profile& profile);
  void clear() {
    entries_.clear();
    parameters_.clear();
  }

  /// The oldest first.
  [[nodiscard]] std::vector<const LoggedQuery*> entries() const;

  /// None if they were too long to keep.
  [[nodiscard]] std::span<const Parameter> parameters(uint64_t query_id) const;

 private:
  std::deque<LoggedQuery> entries_;  ///< with consecutive ids
  std::map<uint64_t, std::vector<Parameter>> parameters_;
  uint64_t last_id_ = 0;
};

}  // namespace hotshard
