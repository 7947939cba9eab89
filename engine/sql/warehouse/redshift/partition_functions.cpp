#include "sql/warehouse/redshift/partition_functions.h"

#include <algorithm>

#include "sql/expression/aggregates.h"
#include "sql/expression/comparisons.h"
#include "sql/expression/expressions.h"
#include "sql/expression/windows.h"
#include "sql/warehouse/redshift/conversions.h"

namespace hotshard::sql {
namespace {

class PartitionFigures {
 public:
  PartitionFigures(Binder& binder, Level& level, std::string_view name, ExpressionIds partition)
      : binder_(binder),
        build_(binder.build),
        level_(level),
        name_(name),
        partition_(std::move(partition)) {}

  ExpressionId ratio(const AggregateCall& parts) {
    if (parts.arguments.size() != 1 || parts.distinct || !parts.order.empty()) refuse(parts);
    const ExpressionId value = build_.settle(parts.arguments[0]);
    const TypeId type = build_.type_id(value);
    if (!is_number(type)) refuse(parts);
    const TypeId wide = is_float(type) ? TypeId::float8 : TypeId::numeric;
    const ExpressionId total =
        aggregate(AggregateKind::sum, {build_.convert(value, wide)}, wide, {});
    return build_.call(
        "/", {build_.convert(value, TypeId::float8),
              build_.convert(null_if_equal(build_, total, build_.integer(0)), TypeId::float8)});
  }

  ExpressionId list(const AggregateCall& parts) {
    if (parts.arguments.empty() || parts.arguments.size() > 2) refuse(parts);
    const ExpressionId value = build_.settle(parts.arguments[0]);
    ExpressionIds arguments{build_.convert(value, TypeId::text), build_.text("")};
    if (parts.arguments.size() == 2)
      arguments[1] = build_.convert(parts.arguments[1], TypeId::text);
    std::vector<SortKey> order = parts.order;
    if (parts.distinct) {
      if (order.empty()) order = {{value}};
      partition_.push_back(value);
      const ExpressionId number = add({.kind = WindowKind::row_number}, {TypeId::int8}, order);
      partition_.pop_back();
      arguments[0] =
          build_.case_when({build_.compare(ExpressionKind::equal, number, build_.integer(1)),
                            arguments[0], build_.null()});
    }
    return aggregate(AggregateKind::string_agg, std::move(arguments), TypeId::text, order);
  }

  ExpressionId percentile(AggregateCall parts) {
    if (parts.arguments.size() != 1 || parts.distinct) refuse(parts);
    if (name_ == "median" && parts.order.empty()) {
      parts.order = {{build_.settle(parts.arguments[0])}};
      parts.arguments = {build_.number("0.5")};
    }
    if (parts.order.size() != 1) refuse(parts);
    const ExpressionId fraction = build_.convert(parts.arguments[0], TypeId::float8);
    if (!build_[fraction].is_constant)
      binder_.unsupported("a percentile that varies over a window");
    SortKey key = parts.order[0];
    key.nulls_first = false;
    const ExpressionId count = null_if_equal(
        build_, aggregate(AggregateKind::count, {key.expression}, TypeId::int8, {key}),
        build_.integer(0));
    const auto value_at = [&](ExpressionId rank) {
      return add({.kind = WindowKind::nth_value,
                  .arguments = {key.expression, build_.convert(rank, TypeId::int8)}},
                 build_.type(key.expression), {key});
    };
    const auto apply = [&](std::string_view symbol, ExpressionId a, ExpressionId b) {
      return build_.call(symbol, {a, b});
    };
    const ExpressionId one = build_.integer(1);
    if (name_ == "percentile_disc") {
      const ExpressionId rank = build_.call("ceil", {apply("*", checked(fraction), count)});
      return value_at(
          build_.case_when({build_.compare(ExpressionKind::less, rank, one), one, rank}));
    }
    const ExpressionId place = apply("*", checked(fraction), apply("-", count, one));
    const ExpressionId before = build_.call("floor", {place});
    const TypeId type = build_.type_id(key.expression);
    if (!is_number(type) && !is_datetime(type) && type != TypeId::interval) refuse(parts);
    const auto point_at = [&](ExpressionId whole_place) {
      const ExpressionId value = value_at(apply("+", whole_place, one));
      if (is_datetime(type)) return time_as_distance(build_, value);
      return is_number(type) ? build_.convert(value, TypeId::float8) : value;
    };
    const ExpressionId low = point_at(before);
    const ExpressionId high = point_at(build_.call("ceil", {place}));
    const ExpressionId between =
        apply("+", low, apply("*", apply("-", high, low), apply("-", place, before)));
    const ExpressionId result =
        build_.case_when({build_.compare(ExpressionKind::equal, low, high), low, between});
    return is_datetime(type) ? time_at_distance(build_, result, type) : result;
  }

 private:
  [[noreturn]] void refuse(const AggregateCall& parts) const {
    build_.fail_no_overload(name_, parts.arguments);
  }

  ExpressionId checked(ExpressionId fraction) {
    const ExpressionId is_outside =
        build_.any_of({build_.compare(ExpressionKind::less, fraction, build_.integer(0)),
                       build_.compare(ExpressionKind::greater, fraction, build_.integer(1))});
    const ExpressionId failure = build_.call(
        "$fail", {build_.text("22003"), build_.text("percentile value is not between 0 and 1")});
    return build_.case_when({is_outside, build_.convert(failure, TypeId::int4), fraction});
  }

  ExpressionId aggregate(AggregateKind kind, ExpressionIds arguments, TypeId type,
                         const std::vector<SortKey>& order) {
    return add({.kind = WindowKind::aggregate,
                .aggregate = {.kind = kind, .arguments = std::move(arguments)}},
               {type}, order);
  }

  /// A call may read the one before it, so it joins a window only where that comes later.
  ExpressionId add(WindowCall call, Type type, const std::vector<SortKey>& order) {
    call.mode = FrameMode::rows;
    call.end.kind = BoundKind::unbounded_following;
    std::vector<Window>& windows = level_.windows;
    const auto is_alike = [&](const Window& window) {
      return window.partition == partition_ && window.order == order;
    };
    while (next_window_ < windows.size() && !is_alike(windows[next_window_])) ++next_window_;
    if (next_window_ == windows.size()) windows.push_back({partition_, order, {}});
    std::vector<WindowCall>& calls = windows[next_window_].calls;
    if (call.kind != WindowKind::nth_value) ++next_window_;
    for (const WindowCall& known : calls) {
      if (is_same(known, call)) return binder_.read(known.column);
    }
    call.aggregate.column = call.column = binder_.add_column(name_, type);
    calls.push_back(std::move(call));
    return binder_.read(calls.back().column);
  }

  static bool is_same(const WindowCall& a, const WindowCall& b) {
    return a.kind == b.kind && a.arguments == b.arguments && a.aggregate.kind == b.aggregate.kind &&
           a.aggregate.arguments == b.aggregate.arguments && !a.aggregate.filter &&
           a.start.kind == b.start.kind && a.end.kind == b.end.kind && a.exclusion == b.exclusion &&
           !a.ignores_nulls;
  }

  Binder& binder_;
  Builder& build_;
  Level& level_;
  std::string_view name_;
  ExpressionIds partition_;
  size_t next_window_ = 0;
};

}  // namespace

std::optional<ExpressionId> bind_partition_function(Binder& binder, const FuncCall& syntax,
                                                    const Scope& scope) {
  const std::string_view name = last_name(syntax.funcname);
  const bool is_ratio = name == "ratio_to_report";
  // PostgreSQL has the two percentiles, and refuses them an OVER.
  const bool is_percentile =
      name == "median" ||
      ((name == "percentile_cont" || name == "percentile_disc") && syntax.agg_within_group);
  if (is_ratio && syntax.over == nullptr)
    binder.fail("42809", concat("window function ", name, " requires an OVER clause"));
  if (syntax.over == nullptr || !(is_ratio || is_percentile || name == "listagg"))
    return std::nullopt;
  const WindowDef& over = *syntax.over;
  if (over.name != nullptr || over.refname != nullptr || over.orderClause != nullptr ||
      (over.frameOptions & FRAMEOPTION_NONDEFAULT) != 0 || syntax.agg_filter != nullptr) {
    if (name == "listagg" && syntax.agg_order == nullptr) return std::nullopt;
    binder.unsupported(concat(name, " with FILTER, or with more in OVER than PARTITION BY"));
  }
  Level& level = *scope.level;
  if (!level.clause.allows_windows)
    binder.fail("42P20", concat("window functions are not allowed in ", level.clause.name));

  const Override in_call(level.in_call, true);
  const Override in_definition(level.clause, Clause{"window functions", true});
  const AggregateCall parts = bind_aggregate_parts(binder, syntax, scope);
  ExpressionIds partition = bind_expressions(binder, over.partitionClause, scope);
  for (ExpressionId& key : partition) key = binder.build.settle(key);
  ExpressionIds read = partition;
  read.insert(read.end(), parts.arguments.begin(), parts.arguments.end());
  for (const SortKey& key : parts.order) read.push_back(key.expression);
  // Several operators read them.
  for (const ExpressionId id : read) {
    if (binder.build[id].is_volatile || binder.build[id].has_subquery)
      binder.unsupported(concat("a subquery or a volatile value in the window function ", name));
  }
  ++level.uses.windows;
  PartitionFigures figures(binder, level, name, std::move(partition));
  if (is_ratio) return figures.ratio(parts);
  return is_percentile ? figures.percentile(parts) : figures.list(parts);
}

}  // namespace hotshard::sql
