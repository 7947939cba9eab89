// The requests that run no statement, but wait for nodes or a disk. Each is a task that posts its
// request's last reply.
#pragma once

#include <functional>
#include <memory>

#include "leader/client/client_message.h"
#include "leader/session/database.h"

namespace hotshard {

/// Calls `start`, waits until the database that it gives is saved, and calls `finish` to reply.
/// After a fault, `start` is called again for as long as a statement of `watched` would be, if
/// there is one.
std::unique_ptr<Task> await_save(
    Replies replies, std::shared_ptr<Database> watched,
    std::function<std::shared_ptr<Database>()> start,
    std::function<void(const std::shared_ptr<Database>&, Replies&)> finish);
/// Writes the latest commit to that volume.
std::unique_ptr<Task> dump_database(Replies replies, std::shared_ptr<Database> database,
                                    uint32_t volume);
/// With the events after that one.
std::unique_ptr<Task> report_cluster(Replies replies, std::shared_ptr<Database> database,
                                     uint64_t after);

}  // namespace hotshard
