// The errors that end a statement from outside its own work.
#pragma once

#include "base/error.h"
#include "base/host.h"

namespace hotshard {

/// Call it in a `catch (...)` block.
SqlError current_error();

SqlError timeout_error();
SqlError cancel_error();
SqlError lost_node_error(Address node);
/// 57P03. The leader starts a statement again after one of these, for a few seconds.
SqlError unavailable_error(std::string detail);
SqlError broken_link_error(Address node, Address other);
SqlError new_leader_error();
SqlError only_copy_error(Address node);
/// 40001.
SqlError lost_changes_error();
inline bool is_unavailable(const SqlError& error) { return error.code == "57P03"; }
bool is_lost_changes(const SqlError& error);

}  // namespace hotshard
