// A pipeline that starts at a table. The runtime lists the rows that are in its ranges and pass the
// join filters on integer columns (runtime/scan/selection.h). The kernel narrows that list in
// passes that do not branch on the data: the other join filters, then the other conditions. The
// rest of the pipeline runs for the rows that are left, and only it reads the other columns.
#pragma once

#include <span>

#include "codegen/pipeline.h"

namespace hotshard {

/// No condition is volatile.
OperatorSpec compile_scan(Compiler& compiler, const PlanOperator& op, const Demand& demand,
                          std::span<const ExpressionId> conditions, const RowBody& body);

}  // namespace hotshard
