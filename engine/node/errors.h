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

}  // namespace hotshard
