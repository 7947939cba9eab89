// Turns a worker's refusal of memory into an error that says who, where, and most likely why.
#pragma once

#include "catalog/settings.h"
#include "node/messages.h"
#include "profile/profile.h"

namespace hotshard {

SqlError explain_memory_failure(const QueryFailure& failure, const Profile& profile,
                                const Settings& settings, const MemoryLimits& limits);

}  // namespace hotshard
