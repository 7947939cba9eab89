#include "sql/expression/aggregate_expansion.h"

#include <algorithm>

#include "sql/expression/comparisons.h"
#include "sql/expression/containers.h"
#include "sql/expression/expressions.h"
#include "sql/expression/function_names.h"
#include "sql/expression/functions.h"
#include "sql/expression/windows.h"
#include "sql/json/json_calls.h"
#include "sql/warehouse/redshift/conversions.h"

namespace hotshard::sql {
namespace {

AggregateFunction function_named(std::string_view name) {
  return find_named(aggregate_functions, name).value();
}

class Expansion {
 public:
  Expansion(Binder& binder, std::string_view name, AggregateCall parts,
            std::vector<AggregateCall>& calls)
      : binder_(binder),
        build_(binder.build),
        name_(name),
        function_(function_named(name)),
        parts_(std::move(parts)),
        calls_(calls) {}

  ExpressionId count_rows() { return add(AggregateKind::count_rows, {}, TypeId::int8); }

  ExpressionId expand() {
    switch (function_) {
      case AggregateFunction::string_agg:
      case AggregateFunction::listagg: return string_agg();
      case AggregateFunction::percentile_cont:
      case AggregateFunction::percentile_disc: return percentile();
      case AggregateFunction::mode: return mode();
      case AggregateFunction::array_agg: return array_agg();
      case AggregateFunction::json_agg: return json_agg();
      case AggregateFunction::bool_and:
      case AggregateFunction::bool_or: return logical(only_argument());
      case AggregateFunction::count: return count(build_.settle(only_argument()));
      case AggregateFunction::any_value: return any_value(build_.settle(only_argument()));
      case AggregateFunction::min: return extreme(false, build_.settle(only_argument()));
      case AggregateFunction::max: return extreme(true, build_.settle(only_argument()));
      case AggregateFunction::sum: return total(summand());
      case AggregateFunction::avg: return mean(summand());
      case AggregateFunction::median: return median(build_.settle(only_argument()));
      case AggregateFunction::bit_and: return bits(AggregateKind::bit_and, number());
      case AggregateFunction::bit_or: return bits(AggregateKind::bit_or, number());
      case AggregateFunction::bit_xor: return bits(AggregateKind::bit_xor, number());
      case AggregateFunction::var_samp:
      case AggregateFunction::var_pop:
      case AggregateFunction::stddev_samp:
      case AggregateFunction::stddev_pop: return spread(number());
      case AggregateFunction::corr:
      case AggregateFunction::covar_pop:
      case AggregateFunction::covar_samp:
      case AggregateFunction::regr_count:
      case AggregateFunction::regr_avgx:
      case AggregateFunction::regr_avgy:
      case AggregateFunction::regr_sxx:
      case AggregateFunction::regr_syy:
      case AggregateFunction::regr_sxy:
      case AggregateFunction::regr_slope:
      case AggregateFunction::regr_intercept:
      case AggregateFunction::regr_r2: return regression();
    }
    std::unreachable();
  }

 private:
  [[noreturn]] void refuse() const { build_.fail_no_overload(name_, parts_.arguments); }

  [[nodiscard]] bool is(AggregateFunction function) const { return function_ == function; }

  [[nodiscard]] Type plain_type(ExpressionId id) const { return without_modifier(build_.type(id)); }

  /// Of an aggregate whose result does not depend on the order of arrival.
  ExpressionId only_argument() {
    if (parts_.arguments.size() != 1) refuse();
    parts_.order.clear();
    return parts_.arguments[0];
  }

  ExpressionId number() {
    const ExpressionId value = build_.settle(only_argument());
    if (build_.type_id(value) == TypeId::super) return build_.convert(value, TypeId::numeric);
    if (category_of(build_.type_id(value)) != TypeCategory::number) refuse();
    return value;
  }

  ExpressionId summand() {
    const ExpressionId written = only_argument();
    const ExpressionId value = build_.settle(written);
    const TypeId type = build_.type_id(value);
    if (build_.is_untyped(written) && type == TypeId::text) {
      build_.fail_no_overload(name_, parts_.arguments, true);
    }
    if (type == TypeId::time) return build_.convert(value, TypeId::interval);
    return type == TypeId::interval ? value : number();
  }

  ExpressionId add(AggregateKind kind, ExpressionIds arguments, TypeId type) {
    return add_typed(kind, std::move(arguments), {type});
  }

  ExpressionId add_typed(AggregateKind kind, ExpressionIds arguments, Type type) {
    AggregateCall call = parts_;
    call.kind = kind;
    call.arguments = std::move(arguments);
    for (const AggregateCall& known : calls_) {
      if (known.computes_same(call)) return binder_.read(known.column);
    }
    const bool is_count = kind == AggregateKind::count || kind == AggregateKind::count_rows;
    const bool is_sum = kind == AggregateKind::sum || kind == AggregateKind::exact_sum;
    call.column = binder_.add_column(is_count ? "count" : is_sum ? "sum" : name_, type);
    calls_.push_back(std::move(call));
    return binder_.read(calls_.back().column);
  }

  ExpressionId count(ExpressionId value) {
    return add(AggregateKind::count, {value}, TypeId::int8);
  }

  ExpressionId extreme(bool is_max, ExpressionId value) {
    parts_.distinct = false;
    if (build_.type_id(value) == TypeId::varchar) value = build_.convert(value, TypeId::text);
    return add_typed(is_max ? AggregateKind::max : AggregateKind::min, {value}, plain_type(value));
  }

  ExpressionId any_value(ExpressionId value) {
    if (is_comparable(build_.type(value))) return extreme(false, value);
    const ExpressionId is_value = build_.is_not_null(value);
    parts_.filter = parts_.filter ? build_.all_of({*parts_.filter, is_value}) : is_value;
    return add_typed(AggregateKind::first, {value}, plain_type(value));
  }

  ExpressionId logical(ExpressionId value) {
    if (!casts_implicitly(build_.type_id(value), TypeId::boolean)) refuse();
    return extreme(is(AggregateFunction::bool_or), build_.convert(value, TypeId::boolean));
  }

  ExpressionId median(ExpressionId value) {
    parts_.order = {{value}};
    parts_.arguments = {build_.parse("0.5", {TypeId::float8})};
    return percentile();
  }

  ExpressionId sum(ExpressionId value) {
    const TypeId type = build_.type_id(value);
    const TypeId total = type == TypeId::int8 ? TypeId::numeric
                         : is_integer(type)   ? TypeId::int8
                                              : type;
    return add(AggregateKind::sum, {value}, total);
  }

  /// The sum of any other exact number has room for all its digits.
  [[nodiscard]] bool is_wide_numeric(ExpressionId value) const {
    return build_.type_id(value) == TypeId::numeric && form_of(build_.type(value)) == Form::bytes;
  }

  ExpressionId exact_sum(ExpressionId value) {
    return is_wide_numeric(value) ? add(AggregateKind::exact_sum, {value}, TypeId::numeric)
                                  : sum(value);
  }

  /// With no values the sum is NULL, so nothing is divided by the zero.
  ExpressionId average(ExpressionId value) {
    if (is_wide_numeric(value)) return build_.call("$average", {exact_sum(value), count(value)});
    const TypeId type = build_.type_id(value);
    const bool is_exact = is_integer(type) || type == TypeId::numeric;
    if (is_float(type)) value = build_.convert(value, TypeId::float8);
    const ExpressionId total = is_exact ? build_.convert(sum(value), TypeId::numeric) : sum(value);
    return build_.call(
        "/", {total, build_.convert(count(value), is_exact ? TypeId::numeric : TypeId::float8)});
  }

  /// Redshift's sum of integers is a bigint, and so divides as one.
  ExpressionId total(ExpressionId value) {
    const bool stays_whole =
        build_.warehouse == Warehouse::redshift && is_integer(build_.type_id(value));
    return stays_whole ? build_.convert(sum(value), TypeId::int8) : sum(value);
  }

  /// Redshift's has no more decimals than its values.
  ExpressionId mean(ExpressionId value) {
    const Type type = build_.type(value);
    if (build_.warehouse != Warehouse::redshift) return average(value);
    if (is_integer(type.id))
      return build_.convert(
          build_.call("div", {build_.convert(sum(value), TypeId::numeric), count(value)}),
          TypeId::int8);
    if (type.id != TypeId::numeric || type.length < 0) return average(value);
    return build_.call("trunc", {average(value), build_.integer(type.scale)});
  }

  [[nodiscard]] bool is_sample() const {
    return is(AggregateFunction::var_samp) || is(AggregateFunction::stddev_samp) ||
           is(AggregateFunction::covar_samp);
  }
  [[nodiscard]] bool is_variance() const {
    return is(AggregateFunction::var_samp) || is(AggregateFunction::var_pop);
  }

  ExpressionId when_enough(ExpressionId values, ExpressionId result) {
    const ExpressionId least = build_.integer(is_sample() ? 2 : 1, TypeId::int8);
    return build_.case_when(
        {build_.compare(ExpressionKind::greater_equal, values, least), result, build_.null()});
  }

  ExpressionId float_spread(ExpressionId value) {
    value = build_.convert(value, TypeId::float8);
    const ExpressionId values = count(value);
    const ExpressionId freedom =
        is_sample() ? build_.call("-", {values, build_.integer(1)}) : values;
    const ExpressionId variance =
        build_.call("/", {add(AggregateKind::deviations, {value}, TypeId::float8), freedom});
    return when_enough(values, is_variance() ? variance : build_.call("sqrt", {variance}));
  }

  ExpressionId exact_spread(ExpressionId value) {
    const ExpressionId values = count(value);
    return when_enough(values,
                       build_.call(is_variance() ? "$variance" : "$deviation",
                                   {values, exact_sum(value),
                                    add(AggregateKind::exact_squares, {value}, TypeId::numeric),
                                    build_.boolean(is_sample())}));
  }

  ExpressionId spread(ExpressionId value) {
    return is_float(build_.type_id(value)) ? float_spread(value) : exact_spread(value);
  }

  ExpressionId bits(AggregateKind kind, ExpressionId value) {
    if (!is_integer(build_.type_id(value))) refuse();
    return add(kind, {value}, build_.type_id(value));
  }

  /// The aggregates of (y, x), over the rows that have both.
  ExpressionId regression() {
    if (parts_.arguments.size() != 2) refuse();
    if (parts_.distinct) binder_.unsupported(concat("DISTINCT in ", name_));
    ExpressionIds tests;
    if (parts_.filter) tests.push_back(*parts_.filter);
    for (ExpressionId& argument : parts_.arguments) {
      if (!casts_implicitly(build_.type_id(argument), TypeId::float8)) refuse();
      argument = build_.convert(argument, TypeId::float8);
      tests.push_back(build_.is_not_null(argument));
    }
    parts_.filter = build_.all_of(std::move(tests));
    parts_.order.clear();
    return regression_of(parts_.arguments[0], parts_.arguments[1]);
  }

  /// The planner drops the sums that the result does not read.
  ExpressionId regression_of(ExpressionId y, ExpressionId x) {
    const auto apply = [&](std::string_view symbol, ExpressionId a, ExpressionId b) {
      return build_.call(symbol, {a, b});
    };
    const auto over = [&](ExpressionId a, ExpressionId b) {
      return apply("/", a, null_if_equal(build_, b, build_.integer(0)));
    };
    const ExpressionId pairs = count_rows();
    const ExpressionId xx = add(AggregateKind::deviations, {x}, TypeId::float8);
    const ExpressionId yy = add(AggregateKind::deviations, {y}, TypeId::float8);
    const ExpressionId xy = add(AggregateKind::deviations, {x, y}, TypeId::float8);
    switch (function_) {
      case AggregateFunction::regr_count: return pairs;
      case AggregateFunction::regr_avgx: return over(sum(x), pairs);
      case AggregateFunction::regr_avgy: return over(sum(y), pairs);
      case AggregateFunction::regr_slope: return over(xy, xx);
      case AggregateFunction::regr_sxx: return xx;
      case AggregateFunction::regr_syy: return yy;
      case AggregateFunction::regr_sxy: return xy;
      case AggregateFunction::covar_pop:
      case AggregateFunction::covar_samp:
        return over(xy, apply("-", pairs, build_.integer(is_sample() ? 1 : 0)));
      case AggregateFunction::corr: return over(xy, build_.call("sqrt", {apply("*", xx, yy)}));
      case AggregateFunction::regr_intercept:
        return over(apply("-", sum(y), over(apply("*", sum(x), xy), xx)), pairs);
      case AggregateFunction::regr_r2:
        // A level line fits perfectly.
        return build_.coalesce({over(apply("*", xy, xy), apply("*", xx, yy)), over(xx, xx)});
      default: broken("an aggregate of two arguments");
    }
  }

  ExpressionId mode() {
    if (!parts_.arguments.empty() || parts_.order.size() != 1) refuse();
    return add_typed(AggregateKind::mode, {}, plain_type(parts_.order[0].expression));
  }

  ExpressionId array_agg() {
    if (parts_.arguments.size() != 1) refuse();
    const ExpressionId value = build_.settle(parts_.arguments[0]);
    order_distinct(value, {});
    return collected_array(build_, add(AggregateKind::collect, {value}, TypeId::bytea),
                           build_.type(value));
  }

  ExpressionId json_agg() {
    const ExpressionId value = json_aggregate_input(build_, name_, parts_.arguments);
    order_distinct(value, parts_.arguments);
    return json_aggregate_result(build_, name_, add(AggregateKind::collect, {value}, TypeId::bytea),
                                 build_.type(value));
  }

  void order_distinct(ExpressionId value, const ExpressionIds& others) {
    for (const SortKey& key : parts_.order) {
      if (parts_.distinct && key.expression != value &&
          !std::ranges::contains(others, key.expression)) {
        binder_.fail(
            "42P10",
            "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list");
      }
    }
    // PostgreSQL sorts to find the distinct values, and queries rely on that order.
    if (parts_.distinct && parts_.order.empty()) parts_.order = {{value}};
  }

  ExpressionId string_agg() {
    ExpressionIds arguments = parts_.arguments;
    if (is(AggregateFunction::listagg) && arguments.size() == 1)
      arguments.push_back(build_.text(""));
    if (arguments.size() != 2) refuse();
    const ExpressionId value = build_.settle(arguments[0]);
    const TypeId type = build_.type_id(value) == TypeId::bytea ? TypeId::bytea : TypeId::text;
    for (ExpressionId& argument : arguments) {
      if (is(AggregateFunction::string_agg) && !casts_implicitly(build_.type_id(argument), type))
        refuse();
      argument = build_.convert(argument, type);
    }
    order_distinct(value, arguments);
    return add(AggregateKind::string_agg, std::move(arguments), type);
  }

  /// An array of fractions gives an array, or NULL where there are no values.
  ExpressionId percentiles() {
    const std::optional<ExpressionIds> fractions = listed_elements(binder_, parts_.arguments[0]);
    if (!fractions || fractions->empty() || parts_.order.size() != 1)
      binder_.unsupported(concat(name_, " of fractions that are not written out"));
    ExpressionIds results;
    for (const ExpressionId fraction : *fractions) {
      parts_.arguments = {fraction};
      results.push_back(percentile());
    }
    const ExpressionId value = std::exchange(parts_.order, {})[0].expression;
    return when_enough(count(value), make_array(build_, std::move(results)));
  }

  ExpressionId percentile() {
    if (parts_.arguments.size() == 1 && build_.type_id(parts_.arguments[0]) == TypeId::array)
      return percentiles();
    if (parts_.arguments.size() != 1 || parts_.order.size() != 1 ||
        !casts_implicitly(build_.type_id(parts_.arguments[0]), TypeId::float8)) {
      refuse();
    }
    const ExpressionId fraction = build_.convert(parts_.arguments[0], TypeId::float8);
    ExpressionId& value = parts_.order[0].expression;
    if (is(AggregateFunction::percentile_disc)) {
      return add_typed(AggregateKind::percentile_disc, {fraction}, plain_type(value));
    }
    const TypeId type = build_.type_id(value);
    if (is_datetime(type) &&
        (is(AggregateFunction::median) || build_.warehouse == Warehouse::redshift)) {
      value = time_as_distance(build_, value);
      return time_at_distance(
          build_, add(AggregateKind::percentile_cont, {fraction}, TypeId::interval), type);
    }
    if (build_.type_id(value) != TypeId::interval) {
      if (!casts_implicitly(build_.type_id(value), TypeId::float8)) {
        build_.fail_no_overload(name_, ExpressionIds{fraction, value});
      }
      value = build_.convert(value, TypeId::float8);
    }
    return add(AggregateKind::percentile_cont, {fraction}, build_.type_id(value));
  }

  Binder& binder_;
  Builder& build_;
  std::string_view name_;  ///< as it was written
  AggregateFunction function_;
  AggregateCall parts_;
  std::vector<AggregateCall>& calls_;
};

}  // namespace

ExpressionId expand_aggregate(Binder& binder, const FuncCall& syntax, AggregateCall parts,
                              std::vector<AggregateCall>& calls) {
  const std::string_view name = function_name(syntax);
  const AggregateFunction function = function_named(name);
  const bool is_ordered_set = function == AggregateFunction::percentile_cont ||
                              function == AggregateFunction::percentile_disc ||
                              function == AggregateFunction::mode;
  if (is_ordered_set && !syntax.agg_within_group) {
    binder.fail("42809", concat("WITHIN GROUP is required for ordered-set aggregate ", name));
  }
  if (syntax.agg_within_group && !is_ordered_set && function != AggregateFunction::listagg) {
    binder.fail("42809",
                concat(name, " is not an ordered-set aggregate, so it cannot have WITHIN GROUP"));
  }
  if (function == AggregateFunction::count && !syntax.agg_star && parts.arguments.empty()) {
    binder.fail("42809", "count(*) must be used to call a parameterless aggregate function");
  }
  Expansion expansion(binder, name, std::move(parts), calls);
  return function == AggregateFunction::count && syntax.agg_star ? expansion.count_rows()
                                                                 : expansion.expand();
}

}  // namespace hotshard::sql
