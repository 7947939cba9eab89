// Loads generated modules into the running engine: Host::load_module and Host::unload_module, for
// the real workers and for the simulator alike.
#pragma once

#include <span>
#include <vector>

#include "base/host.h"

namespace hotshard {

/// Throws SqlError with the JavaScript engine's message if the module is refused.
std::vector<FunctionPointer> load_wasm_module(std::span<const std::byte> wasm,
                                              std::span<const FunctionPointer> imports);
void unload_wasm_module(std::span<const FunctionPointer> exports);

}  // namespace hotshard
