// Turns a physical plan into a module and the operators that drive it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "catalog/settings.h"
#include "plan/plan.h"
#include "program/program.h"

namespace hotshard {

struct InputSites;

/// With `text`, also prints the module there.
Program compile_plan(const Plan& plan, const Settings& settings, const ShardMap& shard_map,
                     std::string* text = nullptr, InputSites* sites = nullptr);

/// A program with no stages, whose Kernel number i writes one row of layouts[i] to its output. The
/// row's one field is the value of constant expression i.
struct ConstantProgram {
  Program program;
  std::vector<RowLayout> layouts;
};

ConstantProgram compile_constants(const Expressions& expressions,
                                  std::span<const ExpressionId> roots);

}  // namespace hotshard
