// A hash join's match kernel: it walks the bucket of each probe row, and can stop and go on in the
// middle of one key's matches.
#pragma once

#include "codegen/compiler.h"

namespace hotshard {

KernelId compile_match(Compiler& compiler, const Join& join, const JoinSpec& spec,
                       const Materialized& probe, const Materialized& build);

}  // namespace hotshard
