// The commands that need no node, and so are carried out at once.
#pragma once

#include <vector>

#include "leader/running_statement.h"

namespace hotshard {

void carry_out(RunningStatement& statement, const SetCommand& command);
void carry_out(RunningStatement& statement, const ShowCommand& command);
void carry_out(RunningStatement& statement, const TransactionCommand& command);
void carry_out(RunningStatement& statement, const LockCommand& command);
void carry_out(RunningStatement& statement, const SetConstraintsCommand& command);
void carry_out(RunningStatement& statement, const CreateResourceGroupCommand& command);
void carry_out(RunningStatement& statement, const PrepareCommand& command);
void carry_out(RunningStatement& statement, DeclareCommand& command);
void carry_out(RunningStatement& statement, const CloseCommand& command);
void carry_out(RunningStatement& statement, const DiscardCommand& command);
void carry_out(RunningStatement& statement, const DatabaseCommand& command);

std::vector<ResultField> fields_of(const Settings& settings, const ShowCommand& command);

}  // namespace hotshard
