#include "plan/order/estimator.h"

#include <algorithm>
#include <cmath>
#include <map>
#include "types/time/datetime.h"

namespace hotshard::planning {
namespace {

/// Facts are sought this deep in an expression, which keeps the walk of a DAG short.
constexpr int max_depth = 4;
/// Estimates multiply, and must stay finite.
constexpr double max_rows = 1e100;
/// A semi join's other conditions need to hold for only one of a row's partners.
constexpr double min_partner_selectivity = 0.5;
/// An anti join is never taken to remove all rows.
constexpr double min_unmatched_share = 0.1;

ValueFacts unique_among(double rows) { return {.domain = rows, .source_rows = rows}; }

/// The mean of some sampled values, or 0 unless those are all positive numbers.
double typical_positive(const ValueFacts& facts, Type type) {
  constexpr size_t max_values = 32;
  if (facts.statistics == nullptr || facts.statistics->sample.empty()) return 0;
  const std::vector<Value>& sample = facts.statistics->sample;
  const size_t count = std::min(sample.size(), max_values);
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const Value& value = sample[i * sample.size() / count];
    const auto number = is_null(value) ? 0 : as_number(value, type);
    if (!(number >= 0)) return 0;
    sum += *number;
  }
  return sum / static_cast<double>(count);
}

std::optional<double> find_by_name(std::span<const std::pair<std::string_view, double>> table,
                                   const Value& wanted) {
  const auto* name = std::get_if<std::string>(&wanted);
  for (const auto& [known, number] : table) {
    if (name != nullptr && *name == known) return number;
  }
  return std::nullopt;
}

/// How many values a part of a date can have, such as its month; none for an unknown part.
std::optional<double> values_of_part(const Value& part) {
  // Years are a guess.
  constexpr std::pair<std::string_view, double> counts[]{
      {"year", 10}, {"quarter", 4}, {"month", 12}, {"week", 53},
      {"day", 31},  {"dow", 7},     {"hour", 24},  {"minute", 60}};
  return find_by_name(counts, part);
}

/// The days in a unit of date_trunc; none for an unknown one.
std::optional<double> days_in(const Value& unit) {
  constexpr std::pair<std::string_view, double> lengths[]{
      {"year", 365}, {"quarter", 91},    {"month", 30},          {"week", 7},
      {"day", 1},    {"hour", 1.0 / 24}, {"minute", 1.0 / 1440}, {"second", 1.0 / 86400}};
  return find_by_name(lengths, unit);
}

/// From the least to the greatest value of a stored integer, date or time that its conditions
/// leave.
std::optional<double> span_of(const ValueFacts& facts) {
  if (facts.statistics == nullptr) return std::nullopt;
  Bounds bounds{INT64_MAX, INT64_MIN};
  for (const Value& value : facts.statistics->histogram) {
    const auto* number = std::get_if<int64_t>(&value);
    if (number != nullptr) bounds = {std::min(bounds.min, *number), std::max(bounds.max, *number)};
  }
  if (bounds.min > bounds.max) return std::nullopt;
  return (static_cast<double>(bounds.max) - static_cast<double>(bounds.min)) * facts.domain /
         std::max(facts.statistics->distinct, 1.0);
}

/// Whether the sample orders two integer or time columns of one table alike, as a calendar does its
/// key and its year.
bool rise_together(const ValueFacts& a, const ValueFacts& b) {
  constexpr size_t rows = 24;
  if (a.statistics == nullptr || b.statistics == nullptr || a.scan != b.scan) return false;
  const size_t size = std::min(a.statistics->sample.size(), b.statistics->sample.size());
  if (size < rows) return false;
  const auto order = [&](const ValueFacts& facts, size_t i, size_t j) {
    const auto* x = std::get_if<int64_t>(&facts.statistics->sample[i * size / rows]);
    const auto* y = std::get_if<int64_t>(&facts.statistics->sample[j * size / rows]);
    return x == nullptr || y == nullptr || *x == *y ? 0 : *x < *y ? -1 : 1;
  };
  size_t agreeing = 0;
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < i; ++j) {
      const int agreement = order(a, i, j) * order(b, i, j);
      if (agreement < 0) return false;
      agreeing += agreement;
    }
  }
  // Ties say nothing, so nearly half of the pairs must be without one.
  return agreeing * 5 >= rows * (rows - 1);
}

}  // namespace

void KeySelectivity::add(const ValueFacts& left, const ValueFacts& right) {
  const double domain = std::max({left.domain, right.domain, 1.0});
  product_ *= domain;
  largest_ = std::max(largest_, domain);
  combinations_ = std::max(combinations_, std::min(left.source_rows, right.source_rows));
}

double KeySelectivity::value() const {
  // Keys that together identify a row of the smaller table have no more combinations than it has
  // rows.
  return 1 / std::min(product_, std::max(largest_, combinations_));
}

Estimator::Estimator(Plan& plan, ColumnSet carried)
    : plan_(plan), carried_(std::move(carried)), pruned_columns_(plan.columns.size()) {}

void Estimator::learn(ColumnId column, const ValueFacts& facts) {
  if (column >= facts_.size()) facts_.resize(plan_.columns.size());
  facts_[column] = facts;
}

ValueFacts Estimator::facts_of(ExpressionId id) const { return facts_of(id, 0); }

ValueFacts Estimator::facts_of(ExpressionId id, int depth) const {
  const Expression& node = plan_.expressions[id];
  if (node.kind == ExpressionKind::column) {
    const bool is_known = node.index < facts_.size() && facts_[node.index].domain > 0;
    return is_known ? facts_[node.index] : unique_among(default_rows);
  }
  if (node.is_constant) return {.domain = 1, .source_rows = 1, .is_measured = true};
  if (node.type.id == TypeId::boolean) return {.domain = 2, .source_rows = 2, .is_measured = true};
  if (depth == max_depth || node.is_volatile) return unique_among(default_rows);
  ValueFacts facts{.domain = 1, .source_rows = 1};
  for (const ExpressionId argument : node.arguments) {
    const ValueFacts part = facts_of(argument, depth + 1);
    facts.domain = std::max(facts.domain, part.domain);
    facts.source_rows = std::max(facts.source_rows, part.source_rows);
    if (node.kind == ExpressionKind::cast) facts.is_measured = part.is_measured;
  }
  const std::optional<double> most = most_values(node);
  if (most > 0 && *most <= facts.domain) {
    facts.domain = *most;
    facts.is_measured = true;
  }
  return facts;
}

std::optional<double> Estimator::most_values(const Expression& node) const {
  const std::string_view name = node.kind == ExpressionKind::call ? node.function->name : "";
  const auto first_value = [&]() -> const Value& {
    return plan_.expressions[node.arguments[0]].value;
  };
  const auto steps = [&](ExpressionId id, std::optional<double> size) -> std::optional<double> {
    while (plan_.expressions[id].kind == ExpressionKind::cast)
      id = plan_.expressions[id].arguments[0];
    const TypeId type = plan_.expressions[id].type.id;
    const auto span = as_column(plan_, id) ? span_of(facts_of(id)) : std::nullopt;
    if (!span || !(size > 0)) return std::nullopt;
    return 1 + (*span / *size /
                (is_integer(type) || type == TypeId::date ? 1 : double{microseconds_per_day}));
  };
  if (name == "%") return as_integer(plan_, node.arguments[1]);
  if (name == "extract" || name == "date_part") return values_of_part(first_value());
  if (name == "date_trunc") return steps(node.arguments[1], days_in(first_value()));
  if (name == "/" && is_integer(node.type.id))
    return steps(node.arguments[0], as_integer(plan_, node.arguments[1]));
  const bool is_day = node.kind == ExpressionKind::cast && node.type.id == TypeId::date;
  return is_day ? steps(node.arguments[0], 1) : std::nullopt;
}

double Estimator::distinct(ExpressionId id, double rows) const {
  const ValueFacts facts = facts_of(id);
  const double kept = std::min(rows / std::max(facts.source_rows, 1.0), 1.0);
  const double repeats = std::max(facts.source_rows / facts.domain, 1.0);
  return std::clamp(facts.domain * (1 - std::pow(1 - kept, repeats)), 1.0, std::max(rows, 1.0));
}

double Estimator::groups(const ExpressionList& keys, double rows) const {
  return std::clamp(combinations(keys, rows), 1.0, std::max(rows, 1.0));
}

double Estimator::combinations(const ExpressionList& keys, double rows) const {
  // The keys from one table have no more combinations than it has rows.
  std::map<const Scan*, double> by_scan;
  double product = 1;
  for (const ExpressionId key : keys) {
    const ValueFacts facts = facts_of(key);
    if (facts.scan == nullptr) {
      product *= distinct(key, rows);
      continue;
    }
    double& combinations = by_scan.try_emplace(facts.scan, 1).first->second;
    combinations = std::min(combinations * distinct(key, rows),
                            std::max({facts.source_rows, combinations, 1.0}));
  }
  for (const auto& entry : by_scan) product *= entry.second;
  return product;
}

double Estimator::fan_out(const Join& join, double right_rows) const {
  KeySelectivity keys;
  double covered = 1;
  for (const JoinKey& key : join.keys) {
    const ValueFacts left = facts_of(key.probe);
    const ValueFacts right = facts_of(key.build);
    keys.add(left, right);
    covered =
        std::min(covered, distinct(key.build, right_rows) / std::max(left.domain, right.domain));
  }
  const double others = selectivity(join.conditions);
  const double partners = right_rows * keys.value();
  const double matched = std::min(covered, partners) * std::max(others, min_partner_selectivity);
  switch (join.kind) {
    case JoinKind::inner: return partners * others;
    case JoinKind::semi: return matched;
    case JoinKind::anti: return std::max(1 - matched, min_unmatched_share);
    case JoinKind::mark: return 1;
    default: return std::max(partners * others, 1.0);
  }
}

std::vector<ColumnId> Estimator::carried_columns(const PlanOperator& op) const {
  std::vector<ColumnId> columns = output_columns(op);
  std::erase_if(columns, [&](ColumnId c) { return c < pruned_columns_ && !carried_.contains(c); });
  return columns;
}

double Estimator::row_bytes(const PlanOperator& op) const {
  constexpr double default_text_bytes = 24;
  double bytes = 0;
  for (const ColumnId column : carried_columns(op)) {
    const Form form = form_of(plan_.columns[column].type);
    bytes += size_of(form);
    if (form != Form::bytes) continue;
    const ColumnStatistics* statistics =
        column < facts_.size() ? facts_[column].statistics : nullptr;
    bytes += statistics != nullptr ? statistics->mean_bytes : default_text_bytes;
  }
  return bytes;
}

double Estimator::estimate_scan(const Scan& scan) {
  const TableStatistics* table = scan.table->statistics.get();
  const double rows = table != nullptr ? std::max(table->rows, 1.0) : default_rows;
  for (const ScanColumn& column : scan.columns) {
    ValueFacts facts = unique_among(rows);
    facts.scan = &scan;
    if (column.source == hidden_shard || column.source == hidden_node) facts.domain = 16;
    if (table != nullptr && column.source >= 0) {
      const uint32_t stored = scan.table->columns[column.source].storage_id;
      if (stored < table->columns.size()) {
        facts.statistics = &table->columns[stored];
        facts.domain = std::max(facts.statistics->distinct, 1.0);
        facts.is_measured = true;
      }
    }
    learn(column.column, facts);
  }
  return rows;
}

double Estimator::estimate_filter(const PlanOperator& op) {
  const ExpressionList& conditions = as<Filter>(op)->conditions;
  const double share = selectivity(conditions);
  // For each column, the conditions that leave it fewer values: those on it alone, and those on a
  // column that rises with it. A year of a calendar is a run of its keys, and so likely to lie
  // among the few years that the facts have.
  const Scan* scan = as<Scan>(*op.inputs[0]);
  std::map<ColumnId, ExpressionList> by_column;
  for (const ExpressionId id : conditions) {
    const std::vector<ColumnId> read = columns_of(plan_, id);
    if (read.size() == 1) by_column[read[0]].push_back(id);
    for (size_t i = 0; scan != nullptr && i < scan->columns.size(); ++i) {
      const ColumnId other = scan->columns[i].column;
      if (!contains(read, other) && std::ranges::any_of(read, [&](ColumnId column) {
            return rise_together(facts_[column], facts_[other]);
          })) {
        by_column[other].push_back(id);
      }
    }
  }
  std::vector<std::pair<ColumnId, double>> shares;
  for (const auto& [column, own] : by_column) {
    shares.emplace_back(column, own.size() == conditions.size() ? share : selectivity(own));
  }
  for (const auto [column, kept] : shares) {
    ValueFacts facts = facts_of(plan_.read(column));
    facts.domain = std::max(facts.domain * kept, 1.0);
    facts.source_rows = std::max(facts.source_rows * kept, 1.0);
    learn(column, facts);
  }
  return op.inputs[0]->estimated_rows * share;
}

double Estimator::estimate_series(const Series& series, double rows) {
  const auto start = as_integer(plan_, series.start);
  const auto stop = as_integer(plan_, series.stop);
  const auto step = as_integer(plan_, series.step);
  // Bounds that vary with the row are mostly short.
  double count = rows > 1 ? 10 : default_rows;
  const bool is_known = start && stop && step.value_or(0) != 0;
  if (is_known) {
    const double span = static_cast<double>(*stop) - static_cast<double>(*start);
    count = std::max(std::floor(span / static_cast<double>(*step)) + 1, 1.0);
  }
  learn(series.column, {.domain = count, .source_rows = count, .is_measured = is_known});
  return rows * count;
}

double Estimator::estimate_aggregate(const Aggregate& aggregate, double rows) {
  const double count = groups(key_expressions(aggregate), rows);
  bool is_measured = true;
  for (const Definition& key : aggregate.keys) {
    ValueFacts facts = facts_of(key.expression);
    is_measured &= facts.is_measured;
    // The stored frequencies are those of rows, not of groups.
    facts.statistics = nullptr;
    facts.source_rows = std::max(facts.domain, count);
    learn(key.column, facts);
  }
  for (const AggregateCall& call : aggregate.calls) {
    ValueFacts facts = unique_among(count);
    if (is_measured && !call.filter) {
      if (call.kind <= AggregateKind::count) facts.mean = rows / count;
      if (call.kind == AggregateKind::sum) {
        const ExpressionId term = without_widening(plan_, call.arguments[0]);
        facts.mean = rows / count * typical_positive(facts_of(term), plan_.expressions[term].type);
      }
    }
    learn(call.column, facts);
  }
  return count;
}

double Estimator::estimate_union(const PlanOperator& op) {
  const SetOperation& set = *as<SetOperation>(op);
  double rows = 0;
  for (const PlanPointer& input : op.inputs) rows += input->estimated_rows;
  for (size_t i = 0; i < set.columns.size(); ++i) {
    ValueFacts facts{.source_rows = rows, .is_measured = true};
    for (const ExpressionList& source : set.sources) {
      const ValueFacts part = facts_of(source[i]);
      facts.domain = std::max(facts.domain + (part.domain == 1 ? 1 : 0), part.domain);
      facts.is_measured &= part.is_measured;
    }
    learn(set.columns[i], facts);
  }
  return rows;
}

double Estimator::estimate_join(const PlanOperator& op) const {
  const Join& join = *as<Join>(op);
  const double left = op.inputs[0]->estimated_rows;
  const double right = op.inputs[1]->estimated_rows;
  return std::max(left * fan_out(join, right), join.kind == JoinKind::full ? right : 0);
}

void Estimator::estimate(PlanOperator& op) {
  double rows = op.inputs.empty() ? 0 : op.inputs[0]->estimated_rows;
  if (const auto* scan = as<Scan>(op)) {
    rows = estimate_scan(*scan);
  } else if (const auto* values = as<Values>(op)) {
    rows = static_cast<double>(values->rows);
    for (const ColumnId column : values->columns) learn(column, unique_among(rows));
  } else if (const auto* shared = as<SharedScan>(op)) {
    const SharedPlan& source = plan_.shared[shared->index];
    rows = source.root->estimated_rows;
    for (size_t i = 0; i < shared->columns.size(); ++i) {
      learn(shared->columns[i], facts_of(source.outputs[i]));
    }
  } else if (const auto* series = as<Series>(op)) {
    rows = estimate_series(*series, rows);
  } else if (is<Filter>(op)) {
    rows = estimate_filter(op);
  } else if (const auto* project = as<Project>(op)) {
    for (const Definition& each : project->columns) learn(each.column, facts_of(each.expression));
  } else if (const auto* aggregate = as<Aggregate>(op)) {
    rows = estimate_aggregate(*aggregate, rows);
  } else if (const auto* window = as<Window>(op)) {
    const double per_partition = rows / groups(window->partition, rows);
    for (const WindowCall& call : window->calls) {
      learn(call.column, {.domain = std::max(per_partition, 1.0), .source_rows = rows});
    }
  } else if (const auto* limit = as<Limit>(op)) {
    if (limit->offset) rows -= static_cast<double>(*as_integer(plan_, *limit->offset));
    if (limit->count) rows = std::min(rows, static_cast<double>(*as_integer(plan_, *limit->count)));
  } else if (is<SetOperation>(op)) {
    rows = estimate_union(op);
  } else if (is<Join>(op)) {
    rows = estimate_join(op);
  }
  op.estimated_rows = std::clamp(rows, 1.0, max_rows);
}

}  // namespace hotshard::planning
