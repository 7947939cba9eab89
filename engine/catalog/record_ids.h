// The names by which the nodes know a table's records.
#pragma once

#include <vector>

#include "program/record.h"

namespace hotshard {

inline std::vector<RecordId> ids_of(Records records) {
  std::vector<RecordId> ids;
  for (const auto& record : records) ids.push_back(record->id);
  return ids;
}

}  // namespace hotshard
