#include "sql/query/series.h"

#include <algorithm>

#include "sql/expression/arrays.h"
#include "sql/expression/expressions.h"
#include "sql/expression/functions.h"

namespace hotshard::sql {
namespace {

/// Casts the arguments to those of the overload that they call, and returns its type.
TypeId resolve_series(Builder& build, ExpressionIds& arguments) {
  const auto refuse = [&] { build.fail_no_overload("generate_series", arguments); };
  if (arguments.size() < 2 || arguments.size() > 3) refuse();
  const bool is_temporal = std::any_of(arguments.begin(), arguments.end(), [&](ExpressionId id) {
    return category_of(build.type_id(id)) == TypeCategory::date_time ||
           build.type_id(id) == TypeId::interval;
  });
  if (is_temporal) {
    if (arguments.size() != 3 || !casts_implicitly(build.type_id(arguments[2]), TypeId::interval))
      refuse();
    const TypeId type = build.try_common_type({arguments.data(), 2}) == TypeId::timestamp
                            ? TypeId::timestamp
                            : TypeId::timestamptz;
    for (size_t i = 0; i < 2; ++i) {
      if (!casts_implicitly(build.type_id(arguments[i]), type)) refuse();
      arguments[i] = build.convert(arguments[i], type);
    }
    arguments[2] = build.convert(arguments[2], TypeId::interval);
    return type;
  }
  if (!build.try_common_type(arguments)) refuse();
  const TypeId common = build.unify(arguments, "generate_series").id;
  if (!is_integer(common) && common != TypeId::numeric) refuse();
  if (arguments.size() == 2) arguments.push_back(build.integer(1));
  const TypeId type = widens(common, TypeId::int4) ? TypeId::int4 : common;
  for (ExpressionId& argument : arguments) {
    argument = build.convert(argument, is_integer(type) ? TypeId::int8 : type);
  }
  return type;
}

SeriesCall make_series(Binder& binder, ExpressionIds arguments) {
  Builder& build = binder.build;
  const TypeId type = resolve_series(build, arguments);
  SeriesCall call{.bounds = arguments};
  for (ExpressionId& argument : arguments) {
    if (build[argument].is_volatile || build[argument].has_subquery) {
      argument = binder.define(call.arguments.columns, "bound", argument);
    }
  }
  const ExpressionId start = arguments[0];
  const ExpressionId step = arguments[2];
  const ExpressionId one = build.integer(1, TypeId::int8);
  const ColumnId column =
      binder.add_column("generate_series", {is_integer(type) ? type : TypeId::int8});
  const ExpressionId counter = binder.read(column);
  if (is_integer(type)) {
    call.series = {.column = column, .start = start, .stop = arguments[1], .step = step};
    call.value = counter;
    call.ordinal =
        build.call("+", {build.call("/", {build.call("-", {counter, start}), step}), one});
  } else {
    call.series = {.column = column,
                   .start = build.integer(0, TypeId::int8),
                   .stop = build.call("$series_last", arguments),
                   .step = one};
    call.value = build.call("$series_value", {start, step, counter});
    call.ordinal = build.call("+", {counter, one});
  }
  return call;
}

}  // namespace

SeriesCall bind_series(Binder& binder, const FuncCall& syntax, const Scope& scope) {
  if (function_name(syntax) == "generate_series")
    return make_series(binder, bind_expressions(binder, syntax.args, scope));
  const ArrayForm array = bind_unnested(binder, syntax, scope);
  SeriesCall call = make_series(binder, {binder.build.integer(1), array.length});
  // So that only the same array counts as the same call.
  call.bounds.push_back(array.element(binder.build.null({TypeId::int4})));
  call.value = array.element(call.value);
  if (binder.build[call.value].is_volatile) binder.unsupported("unnest of a volatile value");
  return call;
}

void stack_series(Binder& binder, Rows& rows, SeriesCall call) {
  if (!call.arguments.columns.empty()) binder.stack(rows, std::move(call.arguments));
  binder.stack(rows, call.series);
}

ExpressionId bind_select_series(Binder& binder, const FuncCall& syntax, const Scope& scope) {
  Level& level = *scope.level;
  if (!level.clause.allows_series) {
    binder.unsupported(concat("a set-returning function in ", level.clause.name));
  }
  const Override in_call(level.in_call, true);
  const uint32_t before = level.uses.series;
  SeriesCall call = bind_series(binder, syntax, scope);
  if (level.uses.series != before || (level.series && level.series->bounds != call.bounds)) {
    binder.unsupported("more than one set-returning function in a select list");
  }
  ++level.uses.series;
  if (!level.series) level.series = std::move(call);
  return level.series->value;
}

}  // namespace hotshard::sql
