// Which casts exist, where they apply unasked, and which can fail.
#pragma once

#include <cstdint>

#include "types/type.h"

namespace hotshard {

enum class CastContext : uint8_t { implicit, assignment, explicit_only, impossible };

/// The weakest context in which PostgreSQL casts between the two types.
CastContext cast_context(TypeId from, TypeId to);
bool cast_can_fail(Type from, Type to);

}  // namespace hotshard
