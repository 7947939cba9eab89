// The keys that many rows share: among an operator's input, and in a stored table.
#pragma once

#include <vector>

#include "profile/profile.h"

namespace hotshard {

FoundKey found_key(const KeyValue& key, double share = 0, int32_t node = 0);

/// From the workers' sketches, the heaviest first.
std::vector<FoundKey> hot_keys_of(const Profile& profile, const OperatorDescription& op);

/// Null unless the column has been analysed.
const ColumnStatistics* column_statistics(const Table& table, uint32_t column);
/// The commonest values of a distribution key of one column. Without statistics, only NULL.
std::vector<FoundKey> stored_keys_of(const Table& table, const ColumnStatistics* statistics,
                                     const ShardMap& map);

/// Whether the profile lists it.
bool is_hot(const FoundKey& key);

}  // namespace hotshard
