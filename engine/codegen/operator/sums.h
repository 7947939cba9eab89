// The accumulators that count and add.
#pragma once

#include <memory>

#include "codegen/operator/accumulator.h"

namespace hotshard {

std::unique_ptr<Accumulator> make_sum(const Accumulator::Setup& setup);

}  // namespace hotshard
