#include "sql/expression/functions.h"

#include <algorithm>
#include <array>

#include "catalog/system_views.h"
#include "functions/registry.h"
#include "sql/catalog/catalog_functions.h"
#include "sql/catalog/catalog_relations.h"
#include "sql/expression/aggregates.h"
#include "sql/expression/column_names.h"
#include "sql/expression/containers.h"
#include "sql/expression/expressions.h"
#include "sql/expression/function_names.h"
#include "sql/expression/hypothetical.h"
#include "sql/expression/type_functions.h"
#include "sql/expression/unknown_functions.h"
#include "sql/expression/windows.h"
#include "sql/json/json_calls.h"
#include "sql/objects/checked_rows.h"
#include "sql/objects/function_calls.h"
#include "sql/objects/sequence_use.h"
#include "sql/query/series.h"
#include "sql/session/session_functions.h"
#include "sql/type_names.h"
#include "sql/warehouse/redshift/calls.h"
#include "sql/warehouse/redshift/conversions.h"

namespace hotshard::sql {
namespace {

/// A function that takes named arguments.
struct Signature {
  std::string_view function;
  std::array<std::string_view, 7> parameters;
  const char* skipped = nullptr;  ///< the literal for a parameter that a call leaves out
};

constexpr Signature signatures[] = {
    {"make_interval", {"years", "months", "weeks", "days", "hours", "mins", "secs"}, "0"},
    {"make_date", {"year", "month", "day"}},
    {"make_time", {"hour", "min", "sec"}},
    {"make_timestamp", {"year", "month", "mday", "hour", "min", "sec"}},
    {"make_timestamptz", {"year", "month", "mday", "hour", "min", "sec", "timezone"}},
    {"jsonb_set", {"jsonb_in", "path", "replacement", "create_if_missing"}},
    {"jsonb_set_lax",
     {"jsonb_in", "path", "replacement", "create_if_missing", "null_value_treatment"},
     "true"},
    {"jsonb_insert", {"jsonb_in", "path", "replacement", "insert_after"}},
    {"jsonb_path_", {"target", "path", "vars", "silent"}, "{}"},
    {"random", {"min", "max"}},
    {"random_normal", {"mean", "stddev"}, "0"}};

ExpressionIds bind_named_arguments(Binder& binder, std::string_view name, const List* nodes,
                                   const Scope& scope) {
  const Signature* signature = std::ranges::find(
      signatures, name.starts_with("jsonb_path_") ? "jsonb_path_" : name, &Signature::function);
  if (signature == std::end(signatures)) binder.unsupported(concat("a named argument of ", name));
  const auto& words = signature->parameters;
  std::vector<std::optional<ExpressionId>> given;
  for (const Node* node : Items(nodes)) {
    size_t index = given.size();
    if (tag_of(node) == T_NamedArgExpr) {
      const std::string_view parameter = as<NamedArgExpr>(node).name;
      index = std::ranges::find(words, parameter) - words.begin();
      if (index == words.size() || (index < given.size() && given[index])) {
        binder.fail("42883", concat("function ", name, " has no parameter ", quoted(parameter),
                                    " left to take"));
      }
      node = node_of(as<NamedArgExpr>(node).arg);
    }
    given.resize(std::max(given.size(), index + 1));
    given[index] = bind_expression(binder, node, scope);
  }
  ExpressionIds arguments;
  for (const std::optional<ExpressionId>& argument : given) {
    if (!argument && signature->skipped == nullptr) binder.build.fail_no_overload(name, arguments);
    arguments.push_back(argument ? *argument
                                 : binder.build.constant(std::string(signature->skipped), {}));
  }
  return arguments;
}

/// The warehouses write a unit as a bare word: dateadd(day, 1, x).
ExpressionIds bind_arguments(Binder& binder, std::string_view name, const List* nodes,
                             const Scope& scope) {
  if (nodes != nullptr && tag_of(Items(nodes).back()) == T_NamedArgExpr)
    return bind_named_arguments(binder, name, nodes, scope);
  ExpressionIds arguments;
  for (const Node* node : Items(nodes)) {
    const bool is_word =
        arguments.empty() && tag_of(node) == T_ColumnRef && length(as<ColumnRef>(node).fields) == 1;
    const std::string_view word = is_word ? last_name(as<ColumnRef>(node).fields) : "";
    const bool is_unit = is_word && (name == "dateadd" || name == "datediff" ||
                                     (name == "date_part" && !has_column(scope, word)));
    arguments.push_back(is_unit ? binder.build.text(word) : bind_expression(binder, node, scope));
  }
  return arguments;
}

ExpressionId schema_name(Binder& binder) {
  const std::optional<std::string> schema = binder.search_path().current_schema();
  return schema ? binder.build.text(*schema) : binder.build.null({TypeId::text});
}

std::optional<ExpressionId> bind_session_function(Binder& binder, std::string_view name) {
  Builder& build = binder.build;
  if (name == "now" || name == "transaction_timestamp")
    return binder.build.current_time(TypeId::timestamptz);
  if (name == "statement_timestamp" || name == "getdate") {
    const ExpressionId time = build.run_time_value(
        statement_time_slot, binder.context.statement_time, {TypeId::timestamptz});
    return name == "getdate" ? build.cast(time, {TypeId::timestamp, 0}) : time;
  }
  if (name == "timeofday") {
    return build.call("to_char", {build.call("clock_timestamp", {}),
                                  build.text("Dy Mon DD HH24:MI:SS.US YYYY TZ")});
  }
  if (name == "version") return build.text("PostgreSQL 17 (Hotshard)");
  if (name == "current_database") return build.text(binder.context.settings.login.database);
  if (name == "current_schema") return schema_name(binder);
  return std::nullopt;
}

ExpressionId bind_setseed(Binder& binder, ExpressionId argument) {
  Builder& build = binder.build;
  if (!build.is_literal(argument) || is_null(build[argument].value)) {
    binder.unsupported("setseed of anything but a number or a parameter");
  }
  const Expression& literal = build[argument];
  const std::string text = build.is_untyped(argument) ? std::get<std::string>(*literal.value)
                                                      : format_value(literal.value, literal.type);
  const double seed = std::get<double>(*build[build.parse(text, {TypeId::float8})].value);
  if (!(seed >= -1 && seed <= 1)) {
    binder.fail("22023", concat("setseed parameter ", text, " is out of allowed range [-1,1]"));
  }
  binder.seed = seed;
  return build.text("");
}

/// (a, b) OVERLAPS (c, d). A period holds its start but not its end, and a NULL end is unknown.
ExpressionId bind_overlaps(Builder& build, ExpressionIds ends) {
  for (const size_t i : {1, 3}) {
    if (build.type_id(ends[i]) == TypeId::interval)
      ends[i] = build.call("+", {ends[i - 1], ends[i]});
  }
  if (!build.try_common_type(ends) ||
      category_of(*build.try_common_type(ends)) != TypeCategory::date_time)
    build.fail_no_overload("overlaps", ends);
  build.unify(ends, "OVERLAPS");
  const auto less = [&](ExpressionId a, ExpressionId b) {
    return build.compare(ExpressionKind::less, a, b);
  };
  for (const size_t i : {0, 2}) {
    const ExpressionId start = greatest_or_least(build, {ends[i], ends[i + 1]}, false);
    const ExpressionId is_reversed = less(ends[i + 1], ends[i]);
    ends[i + 1] = build.case_when(
        {is_reversed, ends[i], build.negate(is_reversed), ends[i + 1], build.null()});
    ends[i] = start;
  }
  const ExpressionId known = build.all_of({build.is_not_null(ends[1]), build.is_not_null(ends[3])});
  const ExpressionId surely =
      build.any_of({build.all_of({less(ends[2], ends[0]), less(ends[0], ends[3])}),
                    build.all_of({less(ends[0], ends[2]), less(ends[2], ends[1])})});
  return build.case_when({surely, build.boolean(true), known,
                          build.compare(ExpressionKind::equal, ends[0], ends[2]), build.null()});
}

/// decode(value, search, result, …, default), in which NULL matches NULL.
ExpressionId bind_decode(Builder& build, const ExpressionIds& arguments) {
  const ExpressionId value = build.settle(arguments[0]);
  ExpressionIds branches;
  for (size_t i = 1; i + 1 < arguments.size(); i += 2) {
    branches.push_back(build.compare(ExpressionKind::not_distinct, value, arguments[i]));
    branches.push_back(arguments[i + 1]);
  }
  branches.push_back(arguments.size() % 2 == 0 ? arguments.back() : build.null());
  return build.case_when(std::move(branches));
}

/// Only a function without parameters can be volatile, so these scale the draw of one.
std::optional<ExpressionId> bind_scaled_random(Binder& binder, std::string_view name,
                                               ExpressionIds arguments) {
  Builder& build = binder.build;
  if (name == "random_normal" && arguments.size() <= 2) {
    arguments.resize(2, build.integer(1));
    return build.call("+", {arguments[0], build.call("*", {build.call(name, {}), arguments[1]})});
  }
  if (name != "random" || arguments.size() != 2) return std::nullopt;
  const TypeId common = build.unify(arguments, name).id;
  const TypeId type = widens(common, TypeId::int4) ? TypeId::int4 : common;
  if (!is_integer(type)) binder.unsupported("random between values that are no integers");
  return build.convert(build.call("$between", {build.call(name, {}), arguments[0], arguments[1]}),
                       type);
}

std::optional<ExpressionId> bind_rewritten(Binder& binder, std::string_view name,
                                           const ExpressionIds& arguments) {
  Builder& build = binder.build;
  const size_t count = arguments.size();
  if (count == 0) return bind_session_function(binder, name);
  if (const auto of_type = bind_type_function(binder, name, arguments)) return of_type;
  if (const auto of_text = bind_redshift_json(binder, name, arguments)) return of_text;
  if (name == "nvl") return build.coalesce(arguments);
  if (name == "nvl2" && count == 3) {
    return build.case_when({build.is_null(arguments[0]), arguments[2], arguments[1]});
  }
  if (name == "decode" && count >= 3) return bind_decode(build, arguments);
  if (name == "num_nulls" || name == "num_nonnulls") {
    ExpressionId total = build.integer(0);
    for (const ExpressionId value : arguments) {
      const ExpressionId counts =
          name == "num_nulls" ? build.is_null(value) : build.is_not_null(value);
      total = build.call("+", {total, build.convert(counts, TypeId::int4)});
    }
    return total;
  }
  if (name == "overlaps" && count == 4) return bind_overlaps(build, arguments);
  if (name.starts_with("random")) return bind_scaled_random(binder, name, arguments);
  if (name == "make_timestamptz" && count == 7) {
    const ExpressionId local =
        build.call("make_timestamp", {arguments.begin(), arguments.end() - 1});
    const ExpressionId zone = arguments.back();
    return build.case_when(
        {build.is_not_null(zone), build.call("$place_in_zone", {local, zone}), build.null()});
  }
  if (count != 1) return std::nullopt;
  if (name == "setseed") return bind_setseed(binder, arguments[0]);
  if (name == "age") {
    const TypeId type =
        build.type_id(arguments[0]) == TypeId::timestamp ? TypeId::timestamp : TypeId::timestamptz;
    return build.call(name,
                      {build.convert(binder.build.current_time(TypeId::date), type), arguments[0]});
  }
  if (const auto type = type_of_cast_function(name)) return build.cast(arguments[0], {*type});
  return std::nullopt;
}

/// For VARIADIC. It gives the call of the function's `$variadic_` form, where there is one, and
/// otherwise puts the array's elements in its place.
std::optional<ExpressionId> spread_last_argument(Binder& binder, std::string_view name,
                                                 ExpressionIds& arguments) {
  Builder& build = binder.build;
  const std::string whole = concat("$variadic_", name);
  if (!builtin_functions().find(whole).empty()) return build.call(whole, arguments);
  if (build.is_untyped(arguments.back()))
    arguments.back() = build.cast(arguments.back(), array_of({TypeId::text}));
  if (build.type_id(arguments.back()) != TypeId::array)
    binder.fail("42804", "VARIADIC argument must be an array");
  const std::optional<ExpressionIds> elements = listed_elements(binder, arguments.back());
  if (!elements) binder.unsupported(concat("VARIADIC of a computed array in ", name));
  arguments.pop_back();
  arguments.append_range(*elements);
  return std::nullopt;
}

ExpressionId call_defined(Binder& binder, Level& level, std::string_view name,
                          const ExpressionIds& arguments, Type row) {
  Builder& build = binder.build;
  ExpressionId call = call_loosely(build, name, arguments);
  const bool returns_set = build[call].function->returns_set;
  const Type plain_row{TypeId::record};
  // Only the JSON functions make their rows to order.
  if (name.starts_with("json") &&
      build.type(call) == (returns_set ? array_of(plain_row) : plain_row)) {
    row = populated_row(binder, name, arguments, row);
    call = build.call_as(name, arguments, returns_set ? array_of(row) : row);
  }
  return returns_set ? add_set_call(binder, level, call) : call;
}

/// An alias hides a table of its name, but not from the functions that are given whole rows.
std::optional<Scope> without_row_aliases(const FuncCall& syntax, std::string_view name,
                                         const Scope& scope) {
  if (!name.contains("json") && name != "array_agg") return std::nullopt;
  for (const Node* argument : Items(syntax.args)) {
    if (tag_of(argument) != T_ColumnRef) continue;
    const std::string word(last_name(as<ColumnRef>(argument).fields));
    if (!scope.aliases.contains(word) || !std::ranges::contains(scope.sources, word, &Source::name))
      continue;
    Scope for_rows = scope;
    for_rows.aliases.erase(word);
    return for_rows;
  }
  return std::nullopt;
}

void refuse_aggregate_syntax(Binder& binder, const FuncCall& syntax, std::string_view name) {
  const std::string_view part = syntax.agg_star                ? "*"
                                : syntax.agg_distinct          ? "DISTINCT"
                                : syntax.agg_within_group      ? "WITHIN GROUP"
                                : syntax.agg_order != nullptr  ? "ORDER BY"
                                : syntax.agg_filter != nullptr ? "FILTER"
                                : syntax.over != nullptr       ? "OVER"
                                                               : "";
  if (part.empty()) return;
  if (builtin_functions().find(name).empty() && !std::ranges::contains(rewritten_functions, name)) {
    fail_unknown_function(binder, name, {});
  }
  binder.fail("42809", concat(part, " specified, but ", name, " is not an aggregate function"));
}

}  // namespace

std::string_view function_name(const FuncCall& syntax) {
  const std::vector<std::string> parts = names_of(syntax.funcname);
  const std::string_view name = last_name(syntax.funcname);
  if ((parts.size() > 1 && parts[0] != "pg_catalog") || name.starts_with('$')) {
    fail("42883", concat("function ", join(parts, "."), " does not exist"), syntax.location);
  }
  return name;
}

ExpressionId greatest_or_least(Builder& build, ExpressionIds values, bool is_greatest) {
  const Type type = build.unify(values, is_greatest ? "GREATEST" : "LEAST");
  ExpressionId best = values[0];
  for (size_t i = 1; i < values.size(); ++i) {
    const ExpressionId beats = build.compare(
        is_greatest ? ExpressionKind::greater : ExpressionKind::less, values[i], best);
    best = build.node(ExpressionKind::case_when, type,
                      {build.any_of({build.is_null(best), beats}), values[i], best});
  }
  return best;
}

ExpressionId bind_value_function(Binder& binder, const SQLValueFunction& syntax) {
  const auto time = [&](TypeId type) {
    constexpr int32_t finest = 6;
    return binder.build.cast(binder.build.current_time(type),
                             {type, std::min(syntax.typmod, finest)});
  };
  switch (syntax.op) {
    case SVFOP_CURRENT_DATE: return time(TypeId::date);
    case SVFOP_CURRENT_TIMESTAMP:
    case SVFOP_CURRENT_TIMESTAMP_N: return time(TypeId::timestamptz);
    case SVFOP_CURRENT_TIME:
    case SVFOP_CURRENT_TIME_N:
    case SVFOP_LOCALTIME:
    case SVFOP_LOCALTIME_N: return time(TypeId::time);
    case SVFOP_LOCALTIMESTAMP:
    case SVFOP_LOCALTIMESTAMP_N: return time(TypeId::timestamp);
    case SVFOP_CURRENT_SCHEMA: return schema_name(binder);
    case SVFOP_CURRENT_CATALOG: return binder.build.text(binder.context.settings.login.database);
    default: return binder.build.text(binder.context.settings.login.user);
  }
}

ExpressionId bind_function(Binder& binder, const FuncCall& syntax, const Scope& scope, Type row) {
  if (!is_in_catalog_sql(binder)) {
    if (const auto inlined = bind_sql_function(binder, syntax, scope, row)) return *inlined;
  }
  if (const auto described = bind_catalog_function(binder, syntax, scope)) return *described;
  const std::string_view name = function_name(syntax);
  if (const std::optional<Scope> for_rows = without_row_aliases(syntax, name, scope))
    return bind_function(binder, syntax, *for_rows, row);
  if (const auto own = bind_redshift_call(binder, syntax, scope)) return *own;
  const bool is_window_function = find_named(window_functions, name).has_value();
  if (is_window_function || find_named(aggregate_functions, name)) {
    if (syntax.over != nullptr) return bind_window_call(binder, syntax, scope);
    if (!is_window_function) return bind_aggregate(binder, syntax, scope);
    if (syntax.agg_within_group) return bind_hypothetical(binder, name, syntax, scope);
    binder.fail("42809", concat("window function ", name, " requires an OVER clause"));
  }
  if (const auto call = bind_sequence_function(binder, name, syntax.args, scope)) {
    refuse_aggregate_syntax(binder, syntax, name);
    return *call;
  }
  if (is_session_function(name)) {
    refuse_aggregate_syntax(binder, syntax, name);
    return bind_session_call(binder, name, bind_arguments(binder, name, syntax.args, scope));
  }
  const bool is_defined = !builtin_functions().find(name).empty();
  if (find_named(command_functions, name))
    binder.unsupported(concat(name, " in a SELECT that does more than call it"));
  if (!is_defined && !std::ranges::contains(rewritten_functions, name))
    refuse_if_postgres_has(binder, name);
  refuse_aggregate_syntax(binder, syntax, name);
  const bool is_series = name == "generate_series";
  Level& level = *scope.level;
  const Override in_call(level.in_call, level.in_call || is_series ||
                                            std::ranges::any_of(builtin_functions().find(name),
                                                                &Function::returns_set));
  ExpressionIds arguments = bind_arguments(binder, name, syntax.args, scope);
  if (is_series) {
    if (arguments.size() < 2) binder.build.fail_no_overload(name, arguments);
    return add_series(binder, level, std::move(arguments));
  }
  if (syntax.func_variadic) {
    if (const auto call = spread_last_argument(binder, name, arguments)) return *call;
  }
  if (const auto rewritten = bind_rewritten(binder, name, arguments)) return *rewritten;
  if (is_defined)
    return check_populated(binder, syntax, call_defined(binder, level, name, arguments, row));
  if (const SystemView* view = find_system_view("", name); view && !view->parameters.empty()) {
    throw SqlError{"0A000", concat(name, " outside FROM is not supported"), "",
                   concat("Write SELECT * FROM ", name, "(...)."), syntax.location};
  }
  fail_unknown_function(binder, name, arguments);
}

}  // namespace hotshard::sql
