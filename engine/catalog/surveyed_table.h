// A table of the catalog, as a survey names it to the nodes.
#pragma once

#include "catalog/catalog.h"
#include "catalog/partitions.h"
#include "catalog/record_ids.h"
#include "storage/survey.h"

namespace hotshard {

/// With all its columns, and one copy of a replicated table's rows.
inline SurveyedTable surveyed_table(const Table& table) {
  SurveyedTable surveyed{.first_node_only = table.distribution == DistributionKind::replicated};
  surveyed.records = ids_of(table.records);
  for (const Column& column : table.columns)
    surveyed.columns.push_back({column.storage_id, column.type});
  if (table.family) surveyed.origins = table.family->origins;
  return surveyed;
}

}  // namespace hotshard
