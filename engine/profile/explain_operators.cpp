#include "profile/explain_operators.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "catalog/partitions.h"

namespace hotshard {
namespace {

constexpr size_t max_detail_length = 200;

/// By JoinKind.
constexpr std::array<std::string_view, 9> join_names{
    "Inner", "Left", "Right", "Full", "Semi", "Anti", "Mark", "Right Semi", "Right Anti"};

/// Fills in one operator.
class OperatorExplainer {
 public:
  OperatorExplainer(const Plan& plan, ExpressionPrinter& printer, bool verbose,
                    ExplainedOperator& out)
      : plan_(plan), printer_(printer), verbose_(verbose), out_(out) {}

  void operator()(const Scan& scan) {
    const std::string& table = scan.table->name.name;
    const bool has_alias = !scan.alias.empty() && scan.alias != table;
    name(OperatorKind::scan, "Seq Scan",
         concat("Seq Scan on ", table, has_alias ? " " + scan.alias : ""));
    out_.identity = {{"Relation Name", {table}}, {"Alias", {has_alias ? scan.alias : table}}};
    if (scan.table->family) add_partitions(scan);
    if (scan.shards) {
      std::string shards;
      for (const uint32_t shard : *scan.shards) shards += concat(shards.empty() ? "" : ", ", shard);
      add("Shard Selector", concat('[', shards, ']'));
    }
    std::vector<std::string> columns;
    for (const ScanColumn& column : scan.columns) columns.push_back(printer_.column(column.column));
    if (verbose_) add_list("Columns", std::move(columns));
  }

  void operator()(const Values& values) {
    if (values.is_fed_back) return name(OperatorKind::values, "WorkTable Scan");
    if (values.view != nullptr)
      return name(OperatorKind::values, "Function Scan",
                  concat("Function Scan on ", values.view->name));
    name(OperatorKind::values,
         values.columns.empty() || values.rows == 0 ? "Result" : "Values Scan");
    if (values.rows == 0) add("One-Time Filter", "false");
  }

  void operator()(const Series& series) {
    name(OperatorKind::series, "Function Scan",
         series.elements.empty() ? "Function Scan on generate_series" : "Function Scan on unnest");
    std::vector<std::string> arrays;
    for (const Definition& each : series.elements) arrays.push_back(printer_.text(each.expression));
    if (!arrays.empty()) return add_list("Elements of", std::move(arrays));
    add("Series",
        concat(printer_.text(series.start), " to ", printer_.text(series.stop), " by ",
               printer_.text(series.step), series.split ? ", split among the nodes" : ""));
  }

  void operator()(const Filter& filter) { add_conditions("Filter", filter.conditions); }

  void operator()(const Project& project) {
    if (!verbose_) return;
    std::vector<std::string> columns;
    for (const Definition& each : project.columns) {
      columns.push_back(defined(each.column, printer_.text(each.expression)));
    }
    add_list("Compute", std::move(columns));
  }

  void operator()(const Join& join) {
    const std::string_view kind = join_names[static_cast<size_t>(join.kind)];
    const std::string suffix = join.kind == JoinKind::inner ? "" : concat(' ', kind);
    if (join.is_sorted) {
      name(OperatorKind::hash_join, "Sorted Join", concat("Sorted", suffix, " Join"));
    } else if (join.keys.empty()) {
      name(OperatorKind::hash_join, "Nested Loop",
           concat("Nested Loop", suffix, suffix.empty() ? "" : " Join"));
    } else {
      name(OperatorKind::hash_join, "Hash Join", concat("Hash", suffix, " Join"));
    }
    out_.identity = {{"Join Type", {std::string(kind)}}};
    std::string keys;
    for (const JoinKey& key : join.keys) {
      keys +=
          concat(keys.empty() ? "(" : " AND (", printer_.text(key.probe),
                 key.nulls_match ? " IS NOT DISTINCT FROM " : " = ", printer_.text(key.build), ')');
    }
    add("Hash Cond", std::move(keys));
    add_conditions("Join Filter", join.conditions);
    if (join.nearest > 0) add("Nearest", concat(join.nearest));
  }

  void operator()(const Aggregate& aggregate) {
    const bool is_plain = aggregate.keys.empty();
    const bool is_final =
        !aggregate.calls.empty() && std::all_of(aggregate.calls.begin(), aggregate.calls.end(),
                                                [](const auto& call) { return call.combines; });
    const std::string mode = aggregate.partial ? "Partial" : is_final ? "Finalize" : "Simple";
    name(OperatorKind::aggregate, "Aggregate",
         concat(is_final || aggregate.partial ? mode + " " : "",
                is_plain ? "Aggregate" : "HashAggregate"));
    out_.identity = {{"Strategy", {is_plain ? "Plain" : "Hashed"}}, {"Partial Mode", {mode}}};
    std::vector<std::string> keys;
    for (const Definition& key : aggregate.keys) keys.push_back(printer_.text(key.expression));
    add_list("Group Key", std::move(keys));
    add_calls(aggregate.calls);
  }

  void operator()(const Window& window) {
    name(OperatorKind::window, window.wanted_ranks ? "Top-N Sieve" : "WindowAgg");
    add_expressions("Partition By", window.partition);
    add("Order By", printer_.sort_keys(window.order));
    add_calls(window.calls);
    if (window.wanted_ranks) add("Keeps", concat(*window.wanted_ranks));
  }

  void operator()(const Sort& sort) {
    name(OperatorKind::sort, "Sort", sort.limit ? "Top-N Sort" : "Sort");
    std::vector<std::string> keys;
    for (const SortKey& key : sort.keys) keys.push_back(printer_.sort_keys({key}));
    add_list("Sort Key", std::move(keys));
    if (sort.limit) add("Keeps", concat(*sort.limit));
  }

  void operator()(const Limit& limit) {
    name(OperatorKind::limit, "Limit");
    if (limit.count) add("Count", printer_.text(*limit.count));
    if (limit.offset) add("Offset", printer_.text(*limit.offset));
  }

  void operator()(const SetOperation&) { name(OperatorKind::union_all, "Append"); }

  void operator()(const SharedScan& scan) {
    const std::string& shared = plan_.shared[scan.index].name;
    name(OperatorKind::shared_scan, "Shared Scan", "Shared Scan on " + shared);
    out_.identity = {{"CTE Name", {shared}}};
  }

  void operator()(const Motion& motion) {
    if (motion.kind == MotionKind::gather) return name(OperatorKind::gather, "Gather Motion");
    if (motion.kind == MotionKind::broadcast)
      return name(OperatorKind::broadcast, "Broadcast Motion");
    name(OperatorKind::redistribute, "Redistribute Motion");
    add_expressions("Hash Key", motion.keys);
    if (motion.keys.empty()) add("Deal", motion.to_first_node ? "to node 0" : "round-robin");
    if (motion.stay_when) add("Skew Stay", printer_.text(*motion.stay_when));
    if (motion.spread_when) add("Skew Spread", printer_.text(*motion.spread_when));
    if (motion.copy_when) add("Skew Copy", printer_.text(*motion.copy_when));
  }

  void operator()(const Write& write) {
    const std::string operation = write.row_id ? "Delete" : "Insert";
    name(OperatorKind::write, "ModifyTable", concat(operation, " on ", write.table->name.name));
    out_.identity = {{"Operation", {operation}}, {"Relation Name", {write.table->name.name}}};
  }

 private:
  void add_partitions(const Scan& scan) {
    constexpr size_t most_names = 8;
    const std::vector<Family::Member>& members = scan.table->family->members;
    if (!scan.table->partitioning) return add("Children", concat(members.size() - 1));
    size_t total = 0;
    std::vector<std::string> names;
    for (uint32_t i = 0; i < members.size(); ++i) {
      if (members[i].table->partitioning) continue;
      ++total;
      if (!scan.partitions || std::ranges::binary_search(*scan.partitions, i))
        names.push_back(members[i].table->name.name);
    }
    add("Partitions", concat(names.size(), " of ", total));
    if (verbose_ || (names.size() < total && names.size() <= most_names))
      add_list("Selected", std::move(names));
  }

  void name(OperatorKind kind, std::string_view type, std::string_view label = {}) {
    out_.description.kind = kind;
    out_.description.label = label.empty() ? type : label;
    out_.node_type = type;
  }

  void add(std::string_view name, std::string value) {
    if (!value.empty()) out_.properties.push_back({std::string(name), {std::move(value)}});
  }

  void add_list(std::string_view name, std::vector<std::string> values) {
    if (values.empty()) return;
    if (!out_.properties.empty() && out_.properties.back().name == name) {
      for (std::string& value : values) out_.properties.back().values.push_back(std::move(value));
      return;
    }
    out_.properties.push_back({std::string(name), std::move(values), true});
  }

  void add_expressions(std::string_view name, const std::vector<ExpressionId>& ids) {
    std::vector<std::string> values;
    for (const ExpressionId id : ids) values.push_back(printer_.text(id));
    add_list(name, std::move(values));
  }

  void add_conditions(std::string_view name, const std::vector<ExpressionId>& conditions) {
    const std::string all = printer_.list(conditions, " AND ");
    for (ExplainProperty& property : out_.properties) {
      if (property.name != name) continue;
      property.values[0] += concat(" AND ", all);
      return;
    }
    add(name, all);
  }

  void add_calls(const auto& calls) {
    if (!verbose_) return;
    std::vector<std::string> values;
    for (const auto& call : calls) values.push_back(defined(call.column, printer_.call(call)));
    add_list("Compute", std::move(values));
  }

  [[nodiscard]] std::string defined(ColumnId column, const std::string& text) const {
    return printer_.column(column) == text ? text : concat(printer_.column(column), " = ", text);
  }

  const Plan& plan_;
  ExpressionPrinter& printer_;
  bool verbose_;
  ExplainedOperator& out_;
};

class PlanExplainer {
 public:
  PlanExplainer(const Plan& plan, ExpressionPrinter& printer, bool verbose)
      : plan_(plan),
        printer_(printer),
        verbose_(verbose),
        operators_(plan.operator_count),
        has_reader_(plan.shared.size()) {}

  std::vector<ExplainedOperator> run() {
    visit(*plan_.root, 0);
    for (size_t i = plan_.shared.size(); i-- > 0;) visit(*plan_.shared[i].root, ++last_stage_);
    return std::move(operators_);
  }

 private:
  void visit(const PlanOperator& op, uint32_t stage) {
    ExplainedOperator& out = operators_[op.id];
    const bool is_motion = std::holds_alternative<Motion>(op.details);
    const uint32_t input_stage = is_motion ? ++last_stage_ : stage;
    for (const PlanPointer& input : op.inputs) visit(*input, input_stage);
    std::visit(OperatorExplainer(plan_, printer_, verbose_, out), op.details);
    OperatorDescription& description = out.description;
    description.estimated_rows = op.estimated_rows;
    if (description.op != nullptr) return;
    description.op = &op;
    description.id = op.id;
    description.stage = stage;
    for (const PlanPointer& input : op.inputs) description.children.push_back(input->id);
    const auto* scan = std::get_if<SharedScan>(&op.details);
    if (scan != nullptr && !has_reader_[scan->index]) {
      has_reader_[scan->index] = true;
      description.children.push_back(plan_.shared[scan->index].root->id);
    }
  }

  const Plan& plan_;
  ExpressionPrinter& printer_;
  bool verbose_;
  std::vector<ExplainedOperator> operators_;
  std::vector<bool> has_reader_;
  uint32_t last_stage_ = 0;
};

/// Cut at the start of a character.
std::string shortened(std::string text) {
  if (text.size() <= max_detail_length) return text;
  size_t end = max_detail_length;
  while ((static_cast<uint8_t>(text[end]) & 0xC0U) == 0x80) --end;
  text.resize(end);
  return text + "...";
}

}  // namespace

std::vector<ExplainedOperator> explain_operators(const Plan& plan, ExpressionPrinter& printer,
                                                 bool verbose) {
  return PlanExplainer(plan, printer, verbose).run();
}

std::vector<OperatorDescription> describe_operators(const Plan& plan) {
  ExpressionPrinter printer(plan);
  std::vector<OperatorDescription> descriptions;
  for (ExplainedOperator& op : explain_operators(plan, printer, false)) {
    std::string detail;
    for (const ExplainProperty& property : op.properties) {
      if (!detail.empty()) detail += "; ";
      if (!detail.empty() || property.name == "Shard Selector") detail += property.name + ": ";
      for (const std::string& value : property.values) {
        detail += concat(&value == property.values.data() ? "" : ", ", value);
      }
    }
    op.description.detail = shortened(std::move(detail));
    descriptions.push_back(std::move(op.description));
  }
  return descriptions;
}

}  // namespace hotshard
