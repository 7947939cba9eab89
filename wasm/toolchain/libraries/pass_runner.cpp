// Stands in for Binaryen's passes/pass.cpp, which registers, and so links, every pass.
#include "pass.h"

namespace wasm {

void PassRunner::doAdd(std::unique_ptr<Pass> pass) {
  pass->setPassRunner(this);
  passes.push_back(std::move(pass));
}

void PassRunner::run() {
  for (const auto& pass : passes) {
    if (!pass->isFunctionParallel()) {
      pass->run(wasm);
      continue;
    }
    for (const auto& function : wasm->functions) {
      if (function->imported()) continue;
      const auto instance = pass->create();
      instance->setPassRunner(this);
      instance->runOnFunction(wasm, function.get());
    }
  }
}

int PassRunner::getPassDebug() { return 0; }

}  // namespace wasm
