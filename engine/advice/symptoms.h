// The findings that a run's figures show by themselves, with no plan, catalog or settings at hand.
// The canvas compiles this too, for profiles that were saved without their findings.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/spread.h"
#include "profile/finding.h"
#include "profile/operator_kind.h"

namespace hotshard {

/// Below this ratio of the largest node to the mean, a difference is not worth a reader's
/// attention.
inline constexpr double notable_skew = 1.2;
/// With fewer rows than this on the busiest node, any imbalance is chance, and costs nothing.
inline constexpr double least_skewed_rows = 200;
/// With this many values for each node, hashing alone leaves the nodes within about a tenth.
inline constexpr double least_values_per_node = 200;
/// Fewer rows than this are read, moved or built in about a millisecond.
inline constexpr double least_costly_rows = 10000;

inline bool is_skewed(const Spread& rows) {
  return rows.largest >= least_skewed_rows && rows.skew() >= notable_skew;
}

/// How many times the estimate the rows were; 1 where both are too few to matter.
double estimate_ratio(double rows, double estimated_rows);

struct ObservedCounters {
  double rows_in = 0;
  double rows_out = 0;
  double memory_bytes = 0;
  bool exhausted = false;  ///< it is known to have given all its rows
};

struct ObservedTable {
  bool is_replicated = false;
  bool is_single = false;
  Spread stored{};
  std::vector<FoundKey> hot_keys{};         ///< of its distribution key
  std::optional<double> distinct_values{};  ///< likewise
};

struct ObservedOperator {
  OperatorKind kind = OperatorKind::other;
  std::vector<uint32_t> children{};  ///< they form a forest; a join's probe side is first
  std::optional<uint32_t> table{};   ///< of a scan
  /// The table as the scan read it, where the statement went on to change it.
  std::optional<ObservedTable> table_as_read{};
  bool is_pruned = false;  ///< a scan that skips some shards
  double estimated_rows = 0;
  std::vector<ObservedCounters> nodes{};
  ObservedCounters leader{};
  std::vector<FoundKey> hot_keys{};
  bool is_cut_short = false;  ///< as profile/cut_short.h has it
};

/// A worker's refusal of memory.
struct ObservedRefusal {
  int32_t node = 0;  ///< -1 for the leader
  std::optional<uint32_t> running_operator{};
  bool by_work_mem = false;
  bool by_small_group = false;
  double limit_bytes = 0;
  double own_bytes = 0;
  double others_bytes = 0;  ///< of other queries
};

struct Observations {
  bool is_complete = false;  ///< the query ran to its end
  bool is_aborted = false;   ///< by a cancel, a timeout or an error
  bool is_users_query = true;
  std::vector<ObservedOperator> operators{};
  std::vector<ObservedTable> tables{};
  std::optional<ObservedRefusal> refusal{};
  /// After a timeout: how long each node worked past it, or nothing while it is still working.
  std::vector<std::optional<double>> late_ms{};
  /// During a failover: each node's share of the shards, where 1 is an even share of all nodes.
  std::vector<double> loads{};
};

/// Operators and tables are named by their places in the observations.
Findings find_symptoms(const Observations& seen);
/// A `skewed_table`, which names no table yet.
std::optional<Finding> judge_table(const ObservedTable& table, uint32_t nodes);

}  // namespace hotshard
