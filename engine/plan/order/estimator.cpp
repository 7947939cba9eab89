#include "plan/order/estimator.h"

#include <algorithm>
#include <cmath>
#include <map>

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

/// How many values a part of a date can have, such as its month; none for an unknown part.
std::optional<double> values_of_part(const Value& part) {
  // Years are a guess.
  constexpr std::pair<std::string_view, double> counts[]{
      {"year", 10}, {"quarter", 4}, {"month", 12}, {"week", 53},
      {"day", 31},  {"dow", 7},     {"hour", 24},  {"minute", 60}};
  const auto* name = std::get_if<std::string>(&part);
  for (const auto& [known, count] : counts) {
    if (name != nullptr && *name == known) return count;
  }
  return std::nullopt;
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
  const std::string_view name = node.kind == ExpressionKind::call ? node.function->name : "";
  std::optional<double> most;
  if (name == "%") most = as_integer(plan_, node.arguments[1]);
  if (name == "extract" || name == "date_part")
    most = values_of_part(plan_.expressions[node.arguments[0]].value);
  if (most > 0 && *most <= facts.domain) {
    facts.domain = *most;
    facts.is_measured = true;
  }
  return facts;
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

double Estimator::estimate_filter(const Filter& filter, double rows) {
  const double share = selectivity(filter.conditions);
  std::map<ColumnId, ExpressionList> by_column;
  for (const ExpressionId id : filter.conditions) {
    const std::vector<ColumnId> read = columns_of(plan_, id);
    if (read.size() == 1) by_column[read[0]].push_back(id);
  }
  for (const auto& [column, conditions] : by_column) {
    ValueFacts facts = facts_of(plan_.read(column));
    const double kept = by_column.size() == 1 && conditions.size() == filter.conditions.size()
                            ? share
                            : selectivity(conditions);
    facts.domain = std::max(facts.domain * kept, 1.0);
    facts.source_rows = std::max(facts.source_rows * kept, 1.0);
    learn(column, facts);
  }
  return rows * share;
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
  } else if (const auto* filter = as<Filter>(op)) {
    rows = estimate_filter(*filter, rows);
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
