// Sentences on how rows lie over the nodes: those that a run worked through, and those it stores.
// Each is empty where there is nothing to say.
#pragma once

#include <string>

#include "canvas/model/profile.h"

namespace hotshard::canvas {

/// Names the nodes that served no shard.
std::string absence_sentence(const Profile& profile);
/// The verdict on load, or why a run has none.
std::string balance_sentence(const Profile& profile, int only);
/// For a table that is stored unevenly.
std::string skewed_table_sentence(const Profile& profile, const Table& table);
/// For a table that the statement fills, loads or rewrites, be it even or not.
std::string new_table_sentence(const Profile& profile, const Table& table);

}  // namespace hotshard::canvas
