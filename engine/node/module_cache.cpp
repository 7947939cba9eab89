#include "node/module_cache.h"

#include <algorithm>

namespace hotshard {
namespace {

constexpr size_t max_modules = 96;
constexpr size_t max_wasm_bytes = size_t{4} << 20U;

}  // namespace

LoadedModule::LoadedModule(Host& host, const Program& program)
    : host_(host), wasm_(program.wasm), imports_(program.imports) {
  if (!wasm_.empty()) exports_ = host.load_module(wasm_, imports_);
}

LoadedModule::~LoadedModule() {
  if (!wasm_.empty()) host_.unload_module(exports_);
}

std::shared_ptr<const LoadedModule> ModuleCache::load(const Program& program) {
  const auto found = std::find_if(modules_.begin(), modules_.end(),
                                  [&](const auto& module) { return module->serves(program); });
  if (found != modules_.end()) {
    std::rotate(found, found + 1, modules_.end());
    return modules_.back();
  }
  modules_.push_back(std::make_shared<LoadedModule>(host_, program));
  bytes_ += program.wasm.size();
  while (modules_.size() > max_modules || (bytes_ > max_wasm_bytes && modules_.size() > 1)) {
    bytes_ -= modules_.front()->size();
    modules_.erase(modules_.begin());
  }
  return modules_.back();
}

}  // namespace hotshard
