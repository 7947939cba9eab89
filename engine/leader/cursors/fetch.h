// The statements that open a cursor and move it.
#pragma once

#include <memory>

#include "leader/running_statement.h"

namespace hotshard {

void declare_cursor(RunningStatement& statement, DeclareCommand command);
std::unique_ptr<Job> start_fetch(RunningStatement& statement, FetchCommand command);

}  // namespace hotshard
