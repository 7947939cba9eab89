// The modules that a worker has loaded lately. One that is kept also keeps its optimised code.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/host.h"
#include "program/program.h"

namespace hotshard {

class LoadedModule {
 public:
  LoadedModule(Host& host, const Program& program);
  LoadedModule(const LoadedModule&) = delete;
  ~LoadedModule();

  [[nodiscard]] bool serves(const Program& program) const {
    return wasm_ == program.wasm && imports_ == program.imports;
  }
  [[nodiscard]] size_t size() const { return wasm_.size(); }
  [[nodiscard]] const std::vector<FunctionPointer>& exports() const { return exports_; }

 private:
  Host& host_;
  std::vector<std::byte> wasm_;
  std::vector<FunctionPointer> imports_;
  std::vector<FunctionPointer> exports_;
};

class ModuleCache {
 public:
  explicit ModuleCache(Host& host) : host_(host) {}

  std::shared_ptr<const LoadedModule> load(const Program& program);

 private:
  Host& host_;
  std::vector<std::shared_ptr<const LoadedModule>> modules_;  ///< the latest used last
  size_t bytes_ = 0;
};

}  // namespace hotshard
