// The profile as JSON, in the shape that wasm/client/profile.ts declares.
// tests/node/profile.test.mjs holds the two to each other.
#pragma once

#include "base/json_writer.h"
#include "profile/profile.h"

namespace hotshard {

/// As the member "profile".
void write_profile(JsonWriter& json, const Profile& profile);

}  // namespace hotshard
