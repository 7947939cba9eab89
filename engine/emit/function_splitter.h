// Cuts a long function into short ones. V8 compiles a function in memory that grows with its
// branches times its locals, on every worker at once, and refuses one of more than 7.6 MB.
//
// A run of statements moves to a piece: a function with the same parameters and locals. The locals
// cross each call through a frame in the workspace. A jump out of a piece leaves its number in the
// frame, and the caller makes the jump.
#pragma once

#include <cstdint>
#include <vector>

#include "emit/binaryen_api.h"

namespace hotshard {

/// A function of more statements than this is split.
inline constexpr uint32_t max_unsplit_statements = 8000;

/// Gives what replaces `body`, which has no result, and adds to `locals` what that needs.
BinaryenExpressionRef split_function(ModuleBuilder& module, BinaryenExpressionRef body,
                                     uint32_t parameter_count, std::vector<WasmType>& locals);

}  // namespace hotshard
