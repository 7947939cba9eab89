// A database's cluster as the client's ClusterState (wasm/client/cluster_state.ts).
#pragma once

#include <span>

#include "base/json_writer.h"
#include "leader/session/database.h"

namespace hotshard {

/// Writes the member `cluster`, with the events after that one.
void write_cluster(JsonWriter& json, Database& database, std::span<const ReplicaState> copies,
                   uint64_t after);

}  // namespace hotshard
