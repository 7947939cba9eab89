#include "plan/function.h"

#include <algorithm>
#include <utility>

namespace hotshard {
namespace {

bool is_before(const Function& a, const Function& b) { return a.name < b.name; }

}  // namespace

FunctionRegistry::FunctionRegistry(std::vector<Function> functions)
    : by_name_(std::move(functions)) {
  std::make_heap(by_name_.begin(), by_name_.end(), is_before);  // far less code than std::sort
  std::sort_heap(by_name_.begin(), by_name_.end(), is_before);
}

std::span<const Function> FunctionRegistry::find(std::string_view name) const {
  const auto [first, last] =
      std::equal_range(by_name_.begin(), by_name_.end(), Function{.name = name}, is_before);
  return {first, last};
}

}  // namespace hotshard
