// Rows that come from no table: literal values, which travel as data, and series.
#include <algorithm>

#include "base/error.h"
#include "codegen/compiler.h"

namespace hotshard {

RowSource open_values(Compiler& compiler, const PlanOperator& op, const Demand& demand) {
  const auto& values = std::get<Values>(op.details);
  const size_t width = values.columns.size();
  Materialized rows;
  std::vector<size_t> needed;
  std::vector<Shape> shapes;
  for (size_t i = 0; i < width; ++i) {
    if (values.is_fed_back || demand.columns.contains(values.columns[i])) {
      rows.field_of.emplace(values.columns[i], needed.size());
      needed.push_back(i);
      shapes.push_back(general_shape(compiler.plan.columns[values.columns[i]].type));
    }
  }
  rows.format.add(shapes);
  ValuesSpec spec{.rows = static_cast<uint32_t>(values.rows), .cells = {}};
  spec.cells.reserve(values.rows * needed.size());
  for (size_t row = 0; row < values.rows; ++row) {
    for (const size_t i : needed) {
      const Expression& cell = compiler.expressions[values.cells[(row * width) + i]];
      ensure(cell.kind == ExpressionKind::constant || cell.kind == ExpressionKind::parameter,
             "folded VALUES");
      if (const Input* input = cell.value.input())
        compiler.sites.cells.push_back({op.id, static_cast<uint32_t>(spec.cells.size()), input});
      spec.cells.push_back(cell.value.peek());
    }
  }
  OperatorSpec source{.details = std::move(spec), .id = op.id, .layout = rows.format.layout()};
  if (values.is_fed_back) source.details = SharedSpec{.is_fed_back = true};
  return std::move(rows).read_from(std::move(source));
}

RowSource open_series(Compiler& compiler, const PlanOperator& op, Demand demand) {
  const auto& series = std::get<Series>(op.details);
  constexpr uint32_t bound_count = 3;
  demand.columns.erase(series.column);
  for (const Definition& element : series.elements) demand.columns.erase(element.column);
  RowRequest request{.leading = {series.start, series.stop, series.step},
                     .carried = std::move(demand)};
  for (const Definition& element : series.elements) request.leading.push_back(element.expression);
  uint32_t value_field = 0;
  request.prepare = [](Row&, std::vector<SqlValue>& ends) {
    for (SqlValue& end : std::span(ends).first(bound_count)) {
      Shape shape = shape_of(end);
      shape.form = Form::i64;
      end = reshape(end, shape);
    }
  };
  request.finish = [&](Row&, std::span<const SqlValue> ends, RowFormat& format) {
    value_field = format.add({.type = compiler.plan.columns[series.column].type,
                              .form = Form::i64,
                              .bounds = {std::min(ends[0].bounds.min, ends[1].bounds.min),
                                         std::max(ends[0].bounds.max, ends[1].bounds.max)}});
    for (const Definition& element : series.elements)
      format.add(general_shape(compiler.plan.columns[element.column].type));
  };
  Materialized rows = compiler.materialize(*op.inputs[0], std::move(request));
  const RowFormat& format = rows.format;
  SeriesSpec spec{format.field(0), format.field(1), format.field(2), format.field(value_field),
                  series.split};
  rows.field_of.emplace(series.column, value_field);
  for (uint32_t i = 0; i < series.elements.size(); ++i) {
    spec.arrays.push_back(format.field(bound_count + i));
    spec.elements.push_back(format.field(value_field + 1 + i));
    rows.field_of.emplace(series.elements[i].column, value_field + 1 + i);
  }
  return std::move(rows).beneath(std::move(spec), op.id);
}

}  // namespace hotshard
