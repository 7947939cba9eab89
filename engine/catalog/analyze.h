// ANALYZE on the leader: the question for the nodes, and statistics from their answers.
#pragma once

#include <memory>
#include <span>

#include "catalog/catalog.h"
#include "storage/survey.h"

namespace hotshard {

/// True when the table has no statistics, or has changed enough for auto_analyze to renew them.
bool needs_analyze(const Table& table);

Survey statistics_survey(std::span<const std::shared_ptr<const Table>> tables);

/// For the survey's table number `index`, from one answer per node.
std::shared_ptr<const TableStatistics> merge_statistics(const Table& table, size_t index,
                                                        std::span<const SurveyAnswer> answers);

}  // namespace hotshard
