// Raft's safety properties, checked against all that any member has ever been seen to hold.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>

#include "replication/raft.h"

namespace hotshard::simulation {

/// Its message starts with the property's name.
struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// For one group.
class RaftChecker {
 public:
  /// Call it after each step of a member. Throws a Violation.
  void observe(const Raft& raft, const Stable& stable);

  [[nodiscard]] size_t terms_led() const { return leaders_.size(); }
  [[nodiscard]] uint64_t commit_index() const {
    return committed_.empty() ? 0 : committed_.rbegin()->first;
  }

 private:
  struct Committed {
    uint64_t term = 0;
    uint64_t by_term = 0;  ///< it was committed no later than in this one
  };
  /// A member's role, term, last index with its term, and commit index.
  using Outline = std::tuple<bool, uint64_t, uint64_t, uint64_t, uint64_t>;

  void check_log(const Raft& raft, const Stable& stable);
  void check_leader(const Raft& raft, const Stable& stable, const Outline& before);

  std::map<uint64_t, Member> leaders_;  ///< by term
  /// By index and term: the term before it, and its content.
  std::map<std::pair<uint64_t, uint64_t>, std::string> entries_;
  std::map<uint64_t, Committed> committed_;  ///< by index
  std::map<std::pair<int32_t, uint32_t>, Outline> seen_;
};

}  // namespace hotshard::simulation
