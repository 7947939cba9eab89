// Puts the findings that are worth acting on into words, each with its script.
#pragma once

#include <vector>

#include "catalog/settings.h"
#include "profile/profile.h"

namespace hotshard {

/// The largest gain comes first, and its script also mends every other fault that was found.
std::vector<Advice> word_advice(const Profile& profile, const Settings& settings);

}  // namespace hotshard
