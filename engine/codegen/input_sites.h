// The places where a program holds its inputs' values, or what was worked out from them. With these
// it is fitted to other values, and no code is generated. plan/literal.h tells when that is right.
#pragma once

#include <cstdint>
#include <vector>

#include "emit/module_builder.h"
#include "plan/plan.h"
#include "program/program.h"

namespace hotshard {

struct InputSites {
  struct Cell {
    uint32_t operator_id = 0;
    uint32_t index = 0;  ///< in ValuesSpec::cells
    const Input* input = nullptr;
  };
  struct Range {
    uint32_t operator_id = 0;
    uint32_t index = 0;  ///< in ScanSpec::ranges
    std::vector<ExpressionId> conditions;
  };

  std::vector<DatumSite> data;
  std::vector<Cell> cells;
  std::vector<Range> ranges;

  /// Whether the code that reads the input would read this value of it too.
  [[nodiscard]] bool admits(const Input& input, const Value& value) const;
  /// To the values that the plan's inputs have now. Also selects the plan's shards again. False if
  /// the program cannot serve them.
  bool fit(Program& program, Plan& plan, const ShardMap& shard_map) const;
};

/// Has the program read the records that the plan's tables have now, and write to `target`.
void list_records_again(Program& program, const Plan& plan, const Table* target);

}  // namespace hotshard
