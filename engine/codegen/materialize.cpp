// The usual sink: a pipeline writes rows for the operator above it.
#include <algorithm>

#include "codegen/compiler.h"

namespace hotshard {

void Materialized::bind(Evaluator& values, Scalar row) const {
  for (const auto& [column, field] : field_of) {
    values.bind(column, [this, row, field] { return format.load(row, field); });
  }
}

RowSource Materialized::beneath(decltype(OperatorSpec::details) details, uint32_t id) && {
  OperatorSpec above{.details = std::move(details), .id = id, .layout = format.layout()};
  above.inputs.push_back(std::move(spec));
  return std::move(*this).read_from(std::move(above));
}

RowSource Materialized::read_from(OperatorSpec source) && {
  const auto rows = std::make_shared<Materialized>(std::move(*this));
  return {std::move(source), [rows](Evaluator& values, Scalar row) { rows->bind(values, row); }};
}

Materialized Compiler::materialize(const PlanOperator& op, RowRequest request) {
  Materialized rows;
  Demand demand = request.carried;
  add_columns(demand.columns, request.leading);
  add_columns(demand.columns, request.also_read);
  rows.spec = pipeline(op, std::move(demand), [&](Row& row) {
    row.values.draw_volatile(request.leading);
    std::vector<SqlValue> values = row.values.evaluate(request.leading);
    if (request.prepare) {
      request.prepare(row, values);
    }
    // A column that is also a leading value is stored once.
    for (uint32_t field = 0; field < request.leading.size(); ++field) {
      const Expression& leading = expressions[request.leading[field]];
      if (leading.kind == ExpressionKind::column) {
        rows.field_of.emplace(leading.index, field);
      }
    }
    for (const ColumnId column : request.carried.columns) {
      if (rows.field_of.emplace(column, values.size()).second) {
        values.push_back(row.values.column(column));
      }
    }
    rows.format.add_values(row.output, values);
    if (request.finish) {
      request.finish(row, std::span(values).first(request.leading.size()), rows.format);
    }
    row.produce(rows.format.stride());
    return rows.format.layout();
  });
  return rows;
}

}  // namespace hotshard
