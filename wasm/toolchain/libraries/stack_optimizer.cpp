// Stands in for Binaryen's wasm/wasm-stack-opts.cpp, which links its flow analysis. The writer
// calls it only under an option that the engine never sets.
#include "wasm-stack.h"

namespace wasm {

StackIROptimizer::StackIROptimizer(Function* func, StackIR& insts, const PassOptions& passOptions,
                                   FeatureSet features)
    : func(func), insts(insts), passOptions(passOptions), features(features) {}

void StackIROptimizer::run() {}

}  // namespace wasm
