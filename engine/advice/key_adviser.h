// Ranks the ways to distribute a table. The nodes hash every row under each candidate key, so the
// skew is exact, and the planner estimates the rows that the queries would move.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/spread.h"
#include "catalog/catalog.h"
#include "storage/survey.h"

namespace hotshard {

struct KeyQuestion {
  const Catalog& catalog;
  const Table& table;
  uint32_t nodes = 0;                     ///< of the cluster that the advice is for
  std::span<const SurveyAnswer> answers;  ///< to placement_survey
  double runs = 0;                        ///< of all the queries together
  /// What those runs would move, if the tables were as in this catalog.
  std::function<double(const Catalog&)> rows_moved;
};

struct KeyCandidate {
  std::shared_ptr<Table> table;  ///< distributed that way
  Spread rows{};                 ///< empty unless it is hashed
  double null_share = 0;
  double rows_moved = 0;
  double cost = 0;
  bool is_change = true;
};

/// Asks how the table's rows would lie on that many nodes, under each candidate key.
Survey placement_survey(const Table& table, uint32_t nodes);
/// The best comes first.
std::vector<KeyCandidate> rank_keys(const KeyQuestion& question);

}  // namespace hotshard
