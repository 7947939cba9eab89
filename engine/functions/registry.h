// Every SQL function and operator that the engine computes.
#pragma once

#include "plan/function.h"

namespace hotshard {

/// Expands the families' tables into overloads, on first use.
const FunctionRegistry& builtin_functions();

}  // namespace hotshard
