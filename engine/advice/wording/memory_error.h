// Words the findings on a refusal of memory, as an error that says who, where, and most likely why.
#pragma once

#include "catalog/settings.h"
#include "profile/profile.h"

namespace hotshard {

/// The profile has a refusal, and has been diagnosed since.
SqlError word_memory_error(const Profile& profile, const Settings& settings);

}  // namespace hotshard
