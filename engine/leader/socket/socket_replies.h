// What a server is told beside the rows, for the messages of PostgreSQL's protocol. node/worker.h
// lists the replies.
#pragma once

#include <string>
#include <string_view>

#include "leader/running_statement.h"

namespace hotshard {

/// A setting's name in the letter case that PostgreSQL shows.
std::string reported_name(std::string_view name);
void write_database_command(JsonWriter& json, const DatabaseCommand& command);
void post_socket_result(const RunningStatement& statement);
/// The transaction's status and the settings that clients follow, if they have changed.
void post_status(Session& session, Replies& replies);
/// As `post_status`, for what the client must hold to outlast the leader. It goes before a
/// request's last reply, so the client never holds a state that is behind.
void post_state(Session& session, Replies& replies);

}  // namespace hotshard
