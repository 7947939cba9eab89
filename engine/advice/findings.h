// The advice rules, and the remedies and wording that they share.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "advice/run.h"
#include "base/text.h"

namespace hotshard::advising {

/// With fewer rows, uneven nodes may be chance, and cost nothing.
inline constexpr double least_skewed_rows = 1000;
/// Fewer rows than this are moved or built in about a millisecond.
inline constexpr double least_costly_rows = 10000;
/// A node that has this much more than the mean is worth a word.
inline constexpr double notable_skew = 1.2;

/// With this many values for each node, hashing alone leaves the nodes within about a tenth.
inline constexpr double least_values_per_node = 200;
inline constexpr double most_replicated_rows = 100000;

/// One statement. A script has at most one for each subject.
struct Remedy {
  std::string subject;
  std::string sql;
};
using Remedies = std::vector<Remedy>;

struct Finding {
  const char* kind;
  std::string message;
  Remedies remedies;
  double gain;           ///< in rows that the busiest node would no longer handle
  bool is_fault = true;  ///< and not just a layout that would suit this one query better
};
using Findings = std::vector<Finding>;

void find_skew(const Run& run, Findings& findings);
void find_needless_motion(const Run& run, Findings& findings);
void find_poor_plan(const Run& run, Findings& findings);

Remedy set_setting(std::string_view name, std::string_view value);
/// `how` follows DISTRIBUTED.
Remedy redistribute(const Run& run, const Table& table, std::string_view how);
Remedy analyze(const Run& run, const Table& table);
/// An ANALYZE for each table beneath the operator whose statistics are missing or far off.
Remedies refresh_statistics(const Run& run, const PlanOperator& op);

const ColumnStatistics* statistics_of(const Table& table, uint32_t column);
/// Whether the statistics promise that this column alone would spread the rows evenly.
bool spreads_evenly(const Table& table, uint32_t column, uint32_t nodes);
/// The scan that is all of one side of a join, but for filters and a motion.
const Scan* scan_of_side(const PlanOperator& join, size_t side);
/// Whether the join is still right with this side whole on every node; 0 is the probe side.
bool may_copy(JoinKind kind, size_t side);

/// Such as `(a, b)`.
std::string column_list(const Table& table, std::span<const uint32_t> columns);
/// Such as "1,200,000".
std::string count_text(double count);
std::string percent_text(double share);
/// Such as "1.8 times".
std::string times_text(double ratio);
/// Cut to a length that suits a message.
std::string key_text(const KeyValue& key);

}  // namespace hotshard::advising
