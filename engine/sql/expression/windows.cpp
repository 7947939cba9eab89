#include "sql/expression/windows.h"

#include <algorithm>
#include <limits>
#include <set>

#include "sql/expression/aggregate_expansion.h"
#include "sql/expression/aggregates.h"
#include "sql/expression/comparisons.h"
#include "sql/expression/expressions.h"
#include "sql/expression/function_names.h"
#include "sql/expression/functions.h"

namespace hotshard::sql {
namespace {

/// The parts of a window, with those of the windows that it names filled in.
struct WindowSyntax {
  const List* partition = nullptr;
  const List* order = nullptr;
  const WindowDef* frame = nullptr;
};

bool has_option(const WindowDef& window, int option) { return (window.frameOptions & option) != 0; }

/// A window may name only those among the first `visible` of the WINDOW clause.
WindowSyntax resolve_window(Binder& binder, const WindowDef& window, const char* name,
                            const Level& level, size_t visible) {
  if (name == nullptr) return {window.partitionClause, window.orderClause, &window};
  const auto nesting = binder.descend();
  const Items<WindowDef> named(level.window_clause);
  Suggestion suggestion(name);
  for (size_t i = 0; i < std::min(visible, named.size()); ++i) {
    suggestion.consider(named[i]->name);
    if (view_of(named[i]->name) != name) continue;
    const WindowSyntax base = resolve_window(binder, *named[i], named[i]->refname, level, i);
    if (window.refname == nullptr) return base;
    const auto refuse = [&](std::string_view before, std::string_view after = "") {
      fail("42P20", concat(before, " window ", quoted(name), after), window.location);
    };
    if (window.partitionClause != nullptr) refuse("cannot override PARTITION BY clause of");
    if (window.orderClause != nullptr && base.order != nullptr) {
      refuse("cannot override ORDER BY clause of");
    }
    if (has_option(*base.frame, FRAMEOPTION_NONDEFAULT)) {
      refuse("cannot copy", " because it has a frame clause");
    }
    return {base.partition, window.orderClause != nullptr ? window.orderClause : base.order,
            &window};
  }
  suggestion.fail("42704", concat("window ", quoted(name), " does not exist"), window.location);
}

/// A literal is checked at once, and any other offset when it is computed.
ExpressionId check_offset(Binder& binder, ExpressionId offset, std::string_view negative_message) {
  constexpr std::string_view null_message = "frame offset must not be null";
  Builder& build = binder.build;
  const Type type{build.type_id(offset)};
  const Value zero = parse_value("0", type);
  const bool has_nan = is_float(type.id) || type.id == TypeId::numeric;
  const Value infinity = has_nan ? parse_value("Infinity", type) : Value();
  if (build.is_literal(offset)) {
    const Value& value = build[offset].value;
    if (is_null(value)) binder.fail("22004", null_message);
    // NaN is greater than infinity.
    if (compare_values(value, zero, type.id) < 0 ||
        (has_nan && compare_values(value, infinity, type.id) > 0)) {
      binder.fail("22013", negative_message);
    }
    return offset;
  }
  ExpressionIds faults{build.compare(ExpressionKind::less, offset, build.constant(zero, type))};
  if (has_nan) {
    faults.push_back(
        build.compare(ExpressionKind::greater, offset, build.constant(infinity, type)));
  }
  const auto failure = [&](std::string_view code, std::string_view message) {
    return build.call("$fail", {build.text(code), build.text(message)});
  };
  const ExpressionId is_valid =
      build.case_when({build.is_null(offset), failure("22004", null_message), build.any_of(faults),
                       failure("22013", negative_message), build.boolean(true)});
  return build.case_when({is_valid, offset, build.constant(zero, type)});
}

/// The key and the offset are widened, so that a bound beyond the key's range is no error.
void bind_range_bound(Binder& binder, FrameBound& bound, bool is_end, ExpressionId offset,
                      const Window& window) {
  Builder& build = binder.build;
  if (window.order.size() != 1) {
    binder.fail("42P20",
                "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column");
  }
  ExpressionId key = window.order[0].expression;
  const TypeId type = build.type_id(key);
  const TypeCategory category = category_of(type);
  const bool is_number = category == TypeCategory::number;
  const TypeId offset_type = !is_number         ? TypeId::interval
                             : is_integer(type) ? TypeId::int8
                             : is_float(type)   ? TypeId::float8
                                                : TypeId::numeric;
  if ((!is_number && category != TypeCategory::date_time && category != TypeCategory::interval) ||
      !casts_implicitly(build.type_id(offset), offset_type)) {
    binder.unsupported(concat("RANGE with offset PRECEDING/FOLLOWING for column type ",
                              standard_name(type), " and offset type ",
                              standard_name(build.type_id(offset))));
  }
  constexpr std::string_view negative = "invalid preceding or following size in window function";
  if (!build.is_untyped(offset) && type != TypeId::time) check_offset(binder, offset, negative);
  offset = build.convert(offset, offset_type);
  // Beside a time of day, days and months count for nothing.
  if (type == TypeId::time) {
    offset = build.call("-", {offset, build.call("date_trunc", {build.text("day"), offset})});
  }
  offset = check_offset(binder, offset, negative);
  const bool is_small = offset_type == TypeId::int8 &&
                        build[offset].kind == ExpressionKind::constant &&
                        std::get<int64_t>(*build[offset].value) <= INT32_MAX;
  if (type == TypeId::int8 || (is_integer(type) && !is_small))
    key = build.convert(key, TypeId::numeric);
  if (type == TypeId::time) key = build.convert(key, TypeId::interval);
  const bool descending = window.order[0].descending;
  const bool subtracts = (bound.kind == BoundKind::preceding) != descending;
  if (is_number && !is_integer(build.type_id(key))) {
    const TypeId wide = is_float(type) ? TypeId::float8 : TypeId::numeric;
    offset = build.convert(offset, wide);
    bound.value = build.call(
        "$range_bound", {build.convert(key, wide), subtracts ? build.call("-", {offset}) : offset,
                         build.boolean(is_end != descending)});
  } else if (!is_number) {
    bound.value = build.call(
        "$range_bound",
        {type == TypeId::date ? build.convert(key, TypeId::timestamp) : key,
         subtracts ? build.call("-", {offset}) : offset, build.boolean(is_end != descending)});
  } else {
    bound.value = build.call(subtracts ? "-" : "+", {key, offset});
  }
  bound.compared_key = key;
  build.make_comparable(bound.compared_key, bound.value, "=");
}

FrameBound bind_bound(Binder& binder, const WindowDef& frame, bool is_end, const Window& window) {
  // Each option for the end is the next bit after the same option for the start.
  const auto has = [&](int option) { return has_option(frame, is_end ? option * 2 : option); };
  if (has(FRAMEOPTION_START_UNBOUNDED_PRECEDING)) return {.kind = BoundKind::unbounded_preceding};
  if (has(FRAMEOPTION_START_UNBOUNDED_FOLLOWING)) return {.kind = BoundKind::unbounded_following};
  if (has(FRAMEOPTION_START_CURRENT_ROW)) return {};
  FrameBound bound{.kind = has(FRAMEOPTION_START_OFFSET_PRECEDING) ? BoundKind::preceding
                                                                   : BoundKind::following};
  const Node* syntax = is_end ? frame.endOffset : frame.startOffset;
  const Override at(binder.build.position, position_of(syntax));
  const ExpressionId offset = bind_standalone(binder, syntax, "a window frame");
  if (has_option(frame, FRAMEOPTION_ROWS)) {
    const std::string negative =
        concat("frame ", is_end ? "ending" : "starting", " offset must not be negative");
    if (!binder.build.is_untyped(offset) &&
        category_of(binder.build.type_id(offset)) == TypeCategory::number) {
      check_offset(binder, offset, negative);
    }
    bound.value =
        check_offset(binder, binder.build.require(offset, TypeId::int8, "ROWS"), negative);
  } else {
    bind_range_bound(binder, bound, is_end, offset, window);
  }
  return bound;
}

FrameExclusion exclusion_of(const WindowDef& frame) {
  if (has_option(frame, FRAMEOPTION_EXCLUDE_CURRENT_ROW)) return FrameExclusion::current_row;
  if (has_option(frame, FRAMEOPTION_EXCLUDE_GROUP)) return FrameExclusion::group;
  return has_option(frame, FRAMEOPTION_EXCLUDE_TIES) ? FrameExclusion::ties : FrameExclusion::none;
}

WindowCall bind_frame(Binder& binder, const WindowDef& frame, const Window& window) {
  return {.mode = has_option(frame, FRAMEOPTION_ROWS) ? FrameMode::rows : FrameMode::range,
          .start = bind_bound(binder, frame, false, window),
          .end = bind_bound(binder, frame, true, window),
          .exclusion = exclusion_of(frame)};
}

/// Gives the call its kind and typed arguments, and returns the result's type.
Type resolve_function(Builder& build, std::string_view name, WindowCall& call) {
  call.kind = find_named(window_functions, name).value();
  ExpressionIds& arguments = call.arguments;
  const auto expect = [&](size_t least, size_t most, size_t count_at = SIZE_MAX) {
    if (arguments.size() < least || arguments.size() > most ||
        (count_at < arguments.size() &&
         !casts_implicitly(build.type_id(arguments[count_at]), TypeId::int8))) {
      build.fail_no_overload(name, arguments);
    }
    if (count_at < arguments.size())
      arguments[count_at] = build.convert(arguments[count_at], TypeId::int8);
  };
  switch (call.kind) {
    case WindowKind::percent_rank:
    case WindowKind::cume_dist: expect(0, 0); return {TypeId::float8};
    case WindowKind::ntile: expect(1, 1, 0); return {TypeId::int4};
    case WindowKind::first_value:
    case WindowKind::last_value: expect(1, 1); break;
    case WindowKind::nth_value: expect(2, 2, 1); break;
    case WindowKind::lag:
    case WindowKind::lead: {
      expect(1, 3, 1);
      if (arguments.size() < 2) arguments.push_back(build.integer(1, TypeId::int8));
      if (arguments.size() < 3)
        arguments.push_back(build.null(build.type(build.settle(arguments[0]))));
      ExpressionIds values{arguments[0], arguments[2]};
      if (!build.try_common_type(values)) build.fail_no_overload(name, arguments);
      const Type type = build.unify(values, name);
      arguments = {values[0], arguments[1], values[1]};
      return type;
    }
    default: expect(0, 0); return {TypeId::int8};
  }
  arguments[0] = build.settle(arguments[0]);
  return build.type(arguments[0]);
}

bool same_bound(const FrameBound& a, const FrameBound& b) {
  return a.kind == b.kind && a.value == b.value;
}

bool same_frame(const WindowCall& a, const WindowCall& b) {
  return a.mode == b.mode && same_bound(a.start, b.start) && same_bound(a.end, b.end) &&
         a.exclusion == b.exclusion;
}

ExpressionId add_function(Binder& binder, std::string_view name, WindowCall call, Window& window) {
  const Type type = resolve_function(binder.build, name, call);
  for (const WindowCall& known : window.calls) {
    if (known.kind == call.kind && known.arguments == call.arguments &&
        known.ignores_nulls == call.ignores_nulls && same_frame(known, call)) {
      return binder.read(known.column);
    }
  }
  call.column = binder.add_column(name, type);
  window.calls.push_back(std::move(call));
  return binder.read(window.calls.back().column);
}

ExpressionId add_aggregate(Binder& binder, const FuncCall& syntax, AggregateCall parts,
                           WindowCall frame, Window& window) {
  std::vector<AggregateCall> calls;
  for (const WindowCall& known : window.calls) {
    if (known.kind == WindowKind::aggregate && same_frame(known, frame))
      calls.push_back(known.aggregate);
  }
  const size_t known_count = calls.size();
  const ExpressionId result = expand_aggregate(binder, syntax, std::move(parts), calls);
  frame.kind = WindowKind::aggregate;
  for (size_t i = known_count; i < calls.size(); ++i) {
    frame.column = calls[i].column;
    frame.aggregate = calls[i];
    window.calls.push_back(frame);
  }
  return result;
}

Window& find_or_add(Level& level, Window window) {
  for (Window& known : level.windows) {
    if (known.partition == window.partition && known.order == window.order) return known;
  }
  return level.windows.emplace_back(std::move(window));
}

}  // namespace

SortKey sort_key(const SortBy& syntax, ExpressionId value) {
  bool descending = syntax.sortby_dir == SORTBY_DESC;
  if (syntax.sortby_dir == SORTBY_USING) {
    const std::string_view symbol = last_name(syntax.useOp);
    if (symbol != "<" && symbol != ">")
      unsupported(concat("ORDER BY USING ", symbol), syntax.location);
    descending = symbol == ">";
  }
  return {value, descending,
          syntax.sortby_nulls == SORTBY_NULLS_DEFAULT ? descending
                                                      : syntax.sortby_nulls == SORTBY_NULLS_FIRST};
}

void check_window_clause(const List* windows) {
  std::set<std::string_view> names;
  for (const WindowDef* window : Items<WindowDef>(windows)) {
    if (!names.insert(window->name).second) {
      fail("42P20", concat("window ", quoted(window->name), " is already defined"),
           window->location);
    }
  }
}

ExpressionId add_ranking(Binder& binder, Rows& rows, WindowKind kind, ExpressionIds partition,
                         std::vector<SortKey> order) {
  const ColumnId column =
      binder.add_column(kind == WindowKind::rank ? "rank" : "row_number", {TypeId::int8});
  binder.stack(rows,
               Window{std::move(partition), std::move(order), {{.column = column, .kind = kind}}});
  return binder.read(column);
}

ExpressionId bind_window_call(Binder& binder, const FuncCall& syntax, const Scope& scope,
                              bool ignores_nulls) {
  Level& level = *scope.level;
  const std::string_view name = function_name(syntax);
  const bool is_aggregate = !find_named(window_functions, name);
  if (!level.clause.allows_windows) {
    binder.fail("42P20", concat("window functions are not allowed in ", level.clause.name));
  }
  if (syntax.agg_distinct) binder.unsupported("DISTINCT in a window function");
  if (syntax.agg_order != nullptr || name == "median") {
    binder.unsupported("an ordered aggregate as a window function");
  }
  if (syntax.agg_filter != nullptr && !is_aggregate) {
    binder.unsupported("FILTER on a window function that is no aggregate");
  }

  const Override in_call(level.in_call, true);
  const Uses before = level.uses;
  AggregateCall parts = bind_aggregate_parts(binder, syntax, scope);
  const WindowDef& over = *syntax.over;
  const WindowSyntax resolved = resolve_window(
      binder, over, over.name != nullptr ? over.name : over.refname, level, SIZE_MAX);
  // Inside the definition a window function could name this same window.
  const Override in_definition(level.clause, Clause{"window definitions", true});
  Window definition;
  for (const Node* key : Items(resolved.partition)) {
    for (const ExpressionId field : bind_row(binder, key, scope))
      definition.partition.push_back(binder.build.settle(field));
  }
  for (const SortBy* key : Items<SortBy>(resolved.order)) {
    definition.order.push_back(
        sort_key(*key, binder.build.settle(bind_expression(binder, key->node, scope))));
  }
  if (level.uses.windows != before.windows)
    binder.fail("42P20", "window function calls cannot be nested");
  if (level.uses.series != before.series) {
    binder.unsupported("a set-returning function in a window function");
  }
  ++level.uses.windows;

  if (has_option(*resolved.frame, FRAMEOPTION_GROUPS)) {
    if (definition.order.empty())
      fail("42P20", "GROUPS mode requires an ORDER BY clause", resolved.frame->location);
    // A count of peer groups is a distance between dense ranks.
    definition.order = {{add_function(binder, "dense_rank", {}, find_or_add(level, definition))}};
  }
  WindowCall call = bind_frame(binder, *resolved.frame, definition);
  Window& window = find_or_add(level, std::move(definition));
  if (is_aggregate) return add_aggregate(binder, syntax, std::move(parts), std::move(call), window);
  call.arguments = std::move(parts.arguments);
  call.ignores_nulls = ignores_nulls;
  return add_function(binder, name, std::move(call), window);
}

}  // namespace hotshard::sql
