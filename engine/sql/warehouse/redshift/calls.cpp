#include "sql/warehouse/redshift/calls.h"

#include <algorithm>

#include "base/named.h"
#include "sql/expression/expressions.h"
#include "sql/expression/function_names.h"
#include "sql/expression/functions.h"
#include "sql/expression/windows.h"
#include "sql/parse/tokens.h"
#include "sql/warehouse/redshift/clauses.h"
#include "sql/warehouse/redshift/conversions.h"
#include "sql/warehouse/redshift/partition_functions.h"
#include "sql/warehouse/redshift/translation.h"
#include "types/text/ascii.h"
#include "types/time/time_unit.h"

namespace hotshard::sql {
namespace {

struct Call {
  Builder& build;
  std::string_view name;  ///< of the function that does the work
  ExpressionIds arguments;

  [[nodiscard]] size_t size() const { return arguments.size(); }
  [[nodiscard]] TypeId type(size_t index) const { return build.type_id(arguments[index]); }
  [[nodiscard]] ExpressionId as(size_t index, TypeId wanted) const {
    return build.convert(arguments[index], wanted);
  }
  [[nodiscard]] std::optional<std::string> literal(size_t index) const {
    if (index >= size() || build[arguments[index]].kind != ExpressionKind::constant)
      return std::nullopt;
    const auto* text = std::get_if<std::string>(&*build[arguments[index]].value);
    return text != nullptr ? std::optional(*text) : std::nullopt;
  }
  [[nodiscard]] std::optional<TimeUnit> unit() const { return literal(0).and_then(find_unit); }
};

ExpressionId plain(Call& call) { return call_loosely(call.build, call.name, call.arguments); }
ExpressionId first_known(Call& call) { return call.build.coalesce(call.arguments); }

ExpressionId convert_timezone(Call& call) {
  Builder& build = call.build;
  const size_t last = call.size() - 1;
  const ExpressionId source = last == 2 ? call.arguments[0] : build.text("UTC");
  const ExpressionId instant = build.call("timezone", {source, call.as(last, TypeId::timestamp)});
  return build.call("timezone", {call.arguments[last - 1], instant});
}

ExpressionId order_of(Call& call) {
  Builder& build = call.build;
  for (ExpressionId& id : call.arguments) {
    if (build.is_untyped(id)) id = build.convert(id, find_type(call.name).value());
  }
  const auto holds = [&](ExpressionKind kind) {
    return build.convert(build.compare(kind, call.arguments[0], call.arguments[1]), TypeId::int4);
  };
  return build.call("-", {holds(ExpressionKind::greater), holds(ExpressionKind::less)});
}

ExpressionId year_of(Call& call) {
  Builder& build = call.build;
  return build.convert(build.call("extract", {build.text("year"), call.as(0, TypeId::date)}),
                       TypeId::int4);
}

/// A timestamp loses its time, and a float may be given a number of digits.
ExpressionId cut_number_or_time(Call& call) {
  if (call.size() == 1 && call.name == "trunc" && is_datetime(call.type(0))) {
    return call.as(0, TypeId::date);
  }
  const ExpressionId result = plain(call);
  return is_float(call.type(0)) ? call.build.convert(result, TypeId::float8) : result;
}

/// A date or an untyped literal counts as a timestamp without a zone.
ExpressionId of_timestamps(Call& call) {
  const bool has_time = std::ranges::any_of(
      call.arguments, [&](ExpressionId id) { return call.build.type_id(id) == TypeId::time; });
  for (size_t i = call.name == "dateadd" ? 2 : 1; i < call.size() && !has_time; ++i) {
    if (call.type(i) == TypeId::date || call.type(i) == TypeId::unknown)
      call.arguments[i] = call.as(i, TypeId::timestamp);
  }
  return plain(call);
}

/// A year after the 29th of February is the 1st of March, though twelve months are not.
ExpressionId add_to_date(Call& call) {
  Builder& build = call.build;
  const ExpressionId moved = of_timestamps(call);
  if (call.unit() != TimeUnit::year) return moved;
  const auto day_of = [&](ExpressionId at) {
    return build.call("date_part", {build.text("day"), build.convert(at, TypeId::date)});
  };
  return build.case_when(
      {build.compare(ExpressionKind::less, day_of(moved), day_of(call.arguments[2])),
       build.call("+", {moved, build.parse("1 day", {TypeId::interval})}), moved});
}

/// A part of a second holds no whole seconds, and the first decade is number 1.
ExpressionId part_of_date(Call& call) {
  Builder& build = call.build;
  const std::optional<TimeUnit> unit = call.unit();
  const ExpressionId value = of_timestamps(call);
  if (unit == TimeUnit::decade && call.type(1) != TypeId::interval)
    return build.call("+", {value, build.integer(1)});
  if (!unit || *unit >= TimeUnit::second) return value;
  const ExpressionId in_second = build.integer(unit == TimeUnit::millisecond ? 1000 : 1'000'000);
  return build.convert(build.call("%", {build.convert(value, TypeId::numeric), in_second}),
                       build.type_id(value));
}

/// An integer, which holds nothing of the larger or smaller units.
ExpressionId extract_whole(Call& call) {
  Builder& build = call.build;
  const std::optional<TimeUnit> unit = call.unit();
  ExpressionId value = build.call("trunc", {part_of_date(call)});
  if (unit == TimeUnit::microsecond) value = build.call("%", {value, build.integer(1000)});
  return build.convert(value, unit == TimeUnit::epoch ? TypeId::int8 : TypeId::int4);
}

/// The argument says whether to refuse a day such as June 31. Here it always is.
ExpressionId read_time(Call& call) {
  if (call.size() == 3) call.arguments.pop_back();
  return plain(call);
}

/// Fills in what is left out after the pattern, and returns whether the flags had `e`.
bool complete_search(Call& call, size_t position_index, const ExpressionIds& defaults) {
  Builder& build = call.build;
  for (size_t i = call.size() - 2; i < defaults.size(); ++i) call.arguments.push_back(defaults[i]);
  ExpressionId& start = call.arguments[position_index];
  start = build.convert(start, TypeId::int4);
  if (start != build.integer(1)) {
    start = build.case_when(
        {build.compare(ExpressionKind::less, start, build.integer(1)), build.integer(1), start});
  }
  std::optional<std::string> flags = call.literal(call.size() - 1);
  if (!flags) return false;
  std::erase(*flags, 'p');
  const bool takes_group = std::erase(*flags, 'e') > 0;
  call.arguments.back() = build.text(*flags);
  return takes_group;
}

ExpressionId count_matches(Call& call) {
  complete_search(call, 2, {call.build.integer(1), call.build.text("")});
  return plain(call);
}

ExpressionId match_position(Call& call) {
  Builder& build = call.build;
  const ExpressionId one = build.integer(1);
  if (complete_search(call, 2, {one, one, build.integer(0), build.text("")}))
    call.arguments.push_back(one);
  return plain(call);
}

/// No match is the empty string.
ExpressionId match_text(Call& call) {
  Builder& build = call.build;
  const ExpressionId one = build.integer(1);
  if (complete_search(call, 2, {one, one, build.text("")})) call.arguments.push_back(one);
  const ExpressionId is_known =
      build.all_of({build.is_not_null(call.arguments[0]), build.is_not_null(call.arguments[1])});
  return build.coalesce({plain(call), build.case_when({is_known, build.text(""), build.null()})});
}

/// Every match is replaced, and `$1` is a group.
ExpressionId replace_matches(Call& call) {
  Builder& build = call.build;
  complete_search(call, 3, {build.text(""), build.integer(1), build.text("")});
  if (std::optional<std::string> text = call.literal(2)) {
    for (size_t i = 0; i + 1 < text->size(); ++i) {
      if ((*text)[i] == '$' && ascii::is_digit((*text)[i + 1])) (*text)[i] = '\\';
    }
    call.arguments[2] = build.text(*text);
  }
  call.arguments.insert(call.arguments.end() - 1, build.integer(0));
  return plain(call);
}

enum Trait : uint8_t { redshift_only = 1, takes_unit = 2 };

struct Rewrite {
  std::string_view name;
  uint8_t least;
  uint8_t most;
  ExpressionId (*bind)(Call&);
  uint8_t traits = 0;
  std::string_view target{};  ///< Call::name, where that is another
};

constexpr Rewrite rewrites[] = {
    {"concat", 2, 2, plain, redshift_only, "||"},
    {"convert_timezone", 2, 3, convert_timezone},
    {"date_add", 3, 3, add_to_date, redshift_only | takes_unit, "dateadd"},
    {"date_cmp", 2, 2, order_of, 0, "date"},
    {"date_cmp_timestamp", 2, 2, order_of, 0, "timestamp"},
    {"date_cmp_timestamptz", 2, 2, order_of, 0, "timestamptz"},
    {"date_diff", 3, 3, of_timestamps, takes_unit, "datediff"},
    {"date_part", 2, 2, part_of_date, redshift_only | takes_unit},
    {"date_part_year", 1, 1, year_of},
    {"date_trunc", 2, 2, of_timestamps, redshift_only},
    {"dateadd", 3, 3, add_to_date, redshift_only | takes_unit},
    {"datediff", 3, 3, of_timestamps, redshift_only | takes_unit},
    {"dexp", 1, 1, plain, 0, "exp"},
    {"dlog1", 1, 1, plain, 0, "ln"},
    {"dlog10", 1, 1, plain, 0, "log"},
    {"extract", 2, 2, extract_whole, redshift_only | takes_unit},
    {"interval_cmp", 2, 2, order_of, 0, "interval"},
    {"isnull", 2, 2, first_known},
    {"pgdate_part", 2, 2, part_of_date, takes_unit, "date_part"},
    {"regexp_count", 2, 4, count_matches, redshift_only},
    {"regexp_instr", 2, 6, match_position, redshift_only},
    {"regexp_replace", 2, 5, replace_matches, redshift_only},
    {"regexp_substr", 2, 5, match_text, redshift_only},
    {"replicate", 2, 2, plain, 0, "repeat"},
    {"round", 2, 2, cut_number_or_time, redshift_only},
    {"textlen", 1, 1, plain, 0, "length"},
    {"timestamp_cmp", 2, 2, order_of, 0, "timestamp"},
    {"timestamp_cmp_date", 2, 2, order_of, 0, "timestamp"},
    {"timestamp_cmp_timestamptz", 2, 2, order_of, 0, "timestamptz"},
    {"timestamptz_cmp", 2, 2, order_of, 0, "timestamptz"},
    {"timestamptz_cmp_date", 2, 2, order_of, 0, "timestamptz"},
    {"timestamptz_cmp_timestamp", 2, 2, order_of, 0, "timestamptz"},
    {"to_date", 2, 3, read_time, redshift_only},
    {"to_timestamp", 2, 3, read_time, redshift_only},
    {"trunc", 1, 2, cut_number_or_time, redshift_only},
};

/// Its spellings that PostgreSQL lacks.
constexpr Named<TimeUnit> unit_words[] = {{TimeUnit::dow, "dw"},
                                          {TimeUnit::dow, "weekday"},
                                          {TimeUnit::doy, "dy"},
                                          {TimeUnit::doy, "yearday"}};

/// A bare word is the unit, even where a column has that name.
ExpressionId bind_unit(Binder& binder, const Node* node, const Scope& scope) {
  const bool is_word = tag_of(node) == T_ColumnRef && length(as<ColumnRef>(node).fields) == 1;
  if (!is_word && tag_of(node) != T_A_Const) return bind_expression(binder, node, scope);
  const std::string word = is_word ? column_name_of(node) : literal_text(node);
  const std::optional<TimeUnit> unit = find_named(unit_words, to_lower(word));
  return binder.build.text(unit ? unit_name(*unit) : word);
}

std::optional<ExpressionId> bind_convert(Binder& binder, const FuncCall& syntax,
                                         const Scope& scope) {
  const Items arguments(syntax.args);
  if (arguments.size() != 2 || tag_of(arguments[0]) != T_TypeCast) return std::nullopt;
  TypeCast cast = as<TypeCast>(arguments[0]);
  cast.arg = static_cast<Node*>(syntax.args->elements[1].ptr_value);
  return bind_expression(binder, node_of(&cast), scope);
}

ExpressionId bind_ignoring_nulls(Binder& binder, FuncCall syntax, const Scope& scope) {
  const std::string_view name = last_name(syntax.funcname);
  const std::optional<WindowKind> kind = find_named(window_functions, name);
  constexpr WindowKind pickers[] = {WindowKind::lag, WindowKind::lead, WindowKind::first_value,
                                    WindowKind::last_value, WindowKind::nth_value};
  if (!kind || !std::ranges::contains(pickers, *kind))
    binder.fail("42809", concat("function ", name, " does not allow IGNORE NULLS"));
  syntax.agg_filter = nullptr;
  return bind_window_call(binder, syntax, scope, true);
}

}  // namespace

std::optional<ExpressionId> bind_redshift_call(Binder& binder, const FuncCall& syntax,
                                               const Scope& scope) {
  const std::string_view name = last_name(syntax.funcname);
  if (syntax.over != nullptr && is_marker(syntax.agg_filter, ignore_nulls_marker))
    return bind_ignoring_nulls(binder, syntax, scope);
  if (const auto figure = bind_partition_function(binder, syntax, scope)) return figure;
  if (syntax.over != nullptr || syntax.agg_filter != nullptr || syntax.agg_order != nullptr ||
      syntax.agg_distinct || syntax.func_variadic) {
    return std::nullopt;
  }
  if (name == "convert") return bind_convert(binder, syntax, scope);
  const Rewrite* rewrite = std::ranges::find(rewrites, name, &Rewrite::name);
  const size_t count = length(syntax.args);
  if (rewrite == std::end(rewrites) || count < rewrite->least || count > rewrite->most ||
      ((rewrite->traits & redshift_only) != 0 && binder.build.warehouse != Warehouse::redshift)) {
    return std::nullopt;
  }
  Call call{binder.build, rewrite->target.empty() ? name : rewrite->target, {}};
  for (const Node* node : Items(syntax.args)) {
    const bool is_unit = call.arguments.empty() && (rewrite->traits & takes_unit) != 0;
    call.arguments.push_back(is_unit ? bind_unit(binder, node, scope)
                                     : bind_expression(binder, node, scope));
  }
  return rewrite->bind(call);
}

}  // namespace hotshard::sql
