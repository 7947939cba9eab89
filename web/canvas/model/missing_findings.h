// A profile that was saved without `findings` gets them from the engine's own diagnosis, as far as
// its figures allow.
#pragma once

#include <string_view>

#include "canvas/model/profile.h"

namespace hotshard::canvas {

Findings find_missing_findings(const Profile& profile, std::string_view error_message = {});

}  // namespace hotshard::canvas
