// Makes a database for a request: a new one, a stored one, or that of a leader which has died.
#pragma once

#include <cstdint>
#include <memory>

#include "leader/client/client_message.h"
#include "leader/session/database.h"

namespace hotshard {

uint32_t checked_node_count(int64_t nodes);
/// Those of the request's source, or else of its volume, or where that is empty the request's own.
DatabaseFacts examine_database(Host& host, const Request& request);
/// It is ready for use once it has been saved, if it has a keeper.
std::shared_ptr<Database> open_database(Cluster& cluster, const Request& request);
/// From the request's volume, or else from the catalog's group in the request's one space.
std::shared_ptr<Database> resume_database(Cluster& cluster, const Request& request);

}  // namespace hotshard
