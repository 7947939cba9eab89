// Lays out EXPLAIN: as indented text in Greenplum's manner, or as JSON in PostgreSQL's shape.
#include "profile/explain.h"

#include <algorithm>
#include <cmath>

#include "base/json_writer.h"
#include "base/text.h"
#include "profile/explain_operators.h"

namespace hotshard {
namespace {

/// A node is a straggler with this much more than the mean, if that is more than a few rows.
constexpr double min_straggler_skew = 1.2;
constexpr double min_straggler_excess_rows = 100;
constexpr double min_heavy_share = 0.05;
/// Deeper operators are indented no further, so that the text stays linear.
constexpr size_t max_indent = 240;

std::string whole(double value) {
  return concat(static_cast<int64_t>(std::min(std::round(value), 9e18)));
}

std::string fixed(double value, int digits) {
  return format_value(std::round(value * std::pow(10, digits)) / std::pow(10, digits),
                      {TypeId::float8});
}

std::string kilobytes(double bytes) { return whole(std::ceil(bytes / 1024)) + "kB"; }

/// One counter over the workers that ran an operator.
struct Spread {
  double total = 0;
  double mean = 0;
  double most = 0;
  int32_t node = -1;  ///< with the most
};

/// The leader counts only if no node ran the operator.
Spread spread_of(const MeasuredOperator& op, auto MeasuredWorker::* counter) {
  Spread spread;
  double nodes = 0;
  for (const MeasuredWorker& worker : op.workers) {
    const double value = worker.*counter;
    spread.total += value;
    if (worker.node < 0) continue;
    ++nodes;
    spread.mean += value;
    if (spread.node >= 0 && value <= spread.most) continue;
    spread.most = value;
    spread.node = worker.node;
  }
  if (spread.mean == 0) return {spread.total, spread.total, spread.total, -1};
  spread.mean /= nodes;
  return spread;
}

std::string spread_text(const Spread& spread, std::string (*format)(double)) {
  if (spread.node < 0) return format(spread.total);
  return concat("mean ", format(spread.mean), ", largest ", format(spread.most), " on node ",
                spread.node);
}

/// Names the value of a one-column distribution key that many rows share, if the statistics have
/// one.
std::string heaviest_value(const Table& table) {
  if (table.key_columns.size() != 1 || !table.statistics) return {};
  const Column& column = table.columns[table.key_columns[0]];
  if (column.storage_id >= table.statistics->columns.size()) return {};
  const ColumnStatistics& known = table.statistics->columns[column.storage_id];
  CommonValue top{.share = known.null_share};
  if (!known.most_common.empty() && known.most_common[0].share > top.share)
    top = known.most_common[0];
  if (top.share < min_heavy_share) return {};
  return concat(", which is ", is_null(top.value) ? "NULL" : format_value(top.value, column.type),
                " in ", whole(top.share * 100), "% of its rows");
}

std::string straggler_cause(const OperatorDescription& op, const MeasuredOperator& measured,
                            int32_t node) {
  for (const MeasuredKey& key : measured.hot_keys) {
    if (key.node != node) continue;
    return concat("the key ", key.value, " is in ", whole(key.share * 100),
                  "% of the rows, and all of those go to one node");
  }
  if (const auto* scan = std::get_if<Scan>(&op.op->details)) {
    const Table& table = *scan->table;
    if (scan->shards) return "the filter selects only some of the shards";
    if (table.distribution == DistributionKind::replicated)
      return "one node reads a replicated table for all";
    std::string keys;
    for (const uint32_t key : table.key_columns)
      keys += concat(keys.empty() ? "" : ", ", table.columns[key].name);
    return concat("the table ", table.name.name, " is stored unevenly",
                  keys.empty() ? "" : concat(" under its key (", keys, ")"), heaviest_value(table));
  }
  if (op.kind == "redistribute")
    return "the key has too few distinct values to fill the nodes evenly";
  return "its input is already uneven";
}

std::vector<ExplainProperty> measured_properties(const OperatorDescription& op,
                                                 const MeasuredOperator& measured) {
  std::vector<ExplainProperty> properties;
  const auto add = [&](const char* name, std::string value) {
    properties.push_back({name, {std::move(value)}});
  };
  const Spread rows_in = spread_of(measured, &MeasuredWorker::rows_in);
  const Spread rows_out = spread_of(measured, &MeasuredWorker::rows_out);
  if (rows_in.node >= 0) add("Rows In", spread_text(rows_in, whole));
  if (rows_out.node >= 0) add("Rows Out", spread_text(rows_out, whole));
  const Spread time = spread_of(measured, &MeasuredWorker::time_ms);
  if (time.node >= 0)
    add("Time", spread_text(time, [](double ms) { return fixed(ms, 3) + " ms"; }));
  const Spread memory = spread_of(measured, &MeasuredWorker::memory_bytes);
  if (memory.total > 0) add("Memory", spread_text(memory, kilobytes));
  const Spread spill = spread_of(measured, &MeasuredWorker::spill_bytes);
  if (spill.total > 0) add("Spilled", spread_text(spill, kilobytes));
  const double batches = spread_of(measured, &MeasuredWorker::batches).most;
  const double fragments = spread_of(measured, &MeasuredWorker::fragments).most;
  if (batches > 1) add("Batches", whole(batches));
  if (fragments > 1) add("Fragments", whole(fragments));
  const Spread& load = op.kind == "redistribute" ? rows_out : rows_in;
  const bool only_sends = op.kind == "gather" || op.kind == "broadcast";
  if (!only_sends && load.most > load.mean * min_straggler_skew &&
      load.most - load.mean > min_straggler_excess_rows) {
    add("Straggler", concat("node ", load.node, " has ", fixed(load.most / load.mean, 2),
                            " times the mean number of rows, because ",
                            straggler_cause(op, measured, load.node)));
  }
  return properties;
}

class ExplainWriter {
 public:
  ExplainWriter(const Plan& plan, const ShardMap& shard_map, bool verbose,
                const Measurements* measurements)
      : printer_(plan),
        operators_(explain_operators(plan, printer_, verbose)),
        nodes_(shard_map.nodes),
        measurements_(measurements) {
    if (verbose) {
      ExplainProperty outputs{"Output", {}, true};
      for (const Output& output : plan.outputs)
        outputs.values.push_back(printer_.text(output.expression));
      operators_[0].properties.insert(operators_[0].properties.begin(), std::move(outputs));
    }
    for (ExplainedOperator& op : operators_) {
      if (measured(op) == nullptr) continue;
      for (ExplainProperty& property : measured_properties(op.description, *measured(op))) {
        op.properties.push_back(std::move(property));
      }
    }
  }

  std::vector<std::string> text() {
    std::vector<std::string> lines;
    add_lines(lines, 0, 0);
    const std::vector<std::string> definitions = printer_.definitions();
    if (!definitions.empty()) lines.emplace_back("Shared Expressions:");
    for (const std::string& definition : definitions) lines.push_back("  " + definition);
    for (const auto& [name, ms] : timings())
      lines.push_back(concat(name, ": ", fixed(ms, 3), " ms"));
    return lines;
  }

  std::string json() {
    JsonWriter json;
    {
      const auto statements = json.array();
      const auto statement = json.object();
      add_object(json, "Plan", 0, {});
      const std::vector<std::string> definitions = printer_.definitions();
      if (!definitions.empty()) add_property(json, {"Shared Expressions", definitions, true});
      for (const auto& [name, ms] : timings()) json.number(name, ms);
    }
    return std::move(json.text);
  }

 private:
  [[nodiscard]] const MeasuredOperator* measured(const ExplainedOperator& op) const {
    const bool is_measured =
        measurements_ != nullptr && op.description.id < measurements_->operators.size();
    return is_measured ? &measurements_->operators[op.description.id] : nullptr;
  }

  [[nodiscard]] std::vector<std::pair<std::string_view, double>> timings() const {
    if (measurements_ == nullptr) return {};
    return {{"Planning Time", measurements_->plan_ms},
            {"Code Generation Time", measurements_->codegen_ms},
            {"Compilation Time", measurements_->compile_ms},
            {"Execution Time", measurements_->execute_ms}};
  }

  /// How many workers send, and how many receive.
  [[nodiscard]] std::pair<uint32_t, uint32_t> ends_of(const Motion& motion) const {
    return {motion.from == Site::all_nodes ? nodes_ : 1,
            motion.kind == MotionKind::gather ? 1 : nodes_};
  }

  [[nodiscard]] std::string headline(const ExplainedOperator& op) const {
    const OperatorDescription& description = op.description;
    std::string line = description.label;
    if (const auto* motion = std::get_if<Motion>(&description.op->details)) {
      const auto [senders, receivers] = ends_of(*motion);
      line += concat(' ', senders, ':', receivers, "  (stage ",
                     operators_[description.children[0]].description.stage,
                     motion->from == Site::leader ? ", from the leader)" : ")");
    }
    line += concat("  (rows=", whole(description.estimated_rows), ')');
    if (measured(op) == nullptr) return line;
    return concat(
        line, " (actual rows=", whole(spread_of(*measured(op), &MeasuredWorker::rows_out).total),
        " time=", fixed(spread_of(*measured(op), &MeasuredWorker::time_ms).most, 3), " ms)");
  }

  void add_lines(std::vector<std::string>& lines, uint32_t id, size_t indent) const {
    const ExplainedOperator& op = operators_[id];
    lines.push_back(concat(std::string(indent, ' '), id == 0 ? "" : "->  ", headline(op)));
    indent = std::min(indent + (id == 0 ? 2 : 6), max_indent);
    for (const ExplainProperty& property : op.properties) {
      std::string line = concat(std::string(indent, ' '), property.name, ": ");
      for (const std::string& value : property.values) {
        line += concat(&value == property.values.data() ? "" : ", ", value);
      }
      lines.push_back(std::move(line));
    }
    for (const uint32_t child : op.description.children) add_lines(lines, child, indent);
  }

  static void add_property(JsonWriter& json, const ExplainProperty& property) {
    if (!property.is_list) return json.string(property.name, property.values[0]);
    const auto list = json.array(property.name);
    for (const std::string& value : property.values) json.string({}, value);
  }

  void add_object(JsonWriter& json, std::string_view key, uint32_t id,
                  std::string_view relationship) const {
    const ExplainedOperator& op = operators_[id];
    const auto object = json.object(key);
    json.string("Node Type", op.node_type);
    if (!relationship.empty()) json.string("Parent Relationship", relationship);
    for (const ExplainProperty& property : op.identity) add_property(json, property);
    json.integer("Operator Id", id);
    json.integer("Stage", op.description.stage);
    if (const auto* motion = std::get_if<Motion>(&op.description.op->details)) {
      json.integer("Senders", ends_of(*motion).first);
      json.integer("Receivers", ends_of(*motion).second);
    }
    json.raw("Plan Rows", whole(op.description.estimated_rows));
    if (measured(op) != nullptr) {
      json.raw("Actual Rows", whole(spread_of(*measured(op), &MeasuredWorker::rows_out).total));
      json.number("Actual Total Time", spread_of(*measured(op), &MeasuredWorker::time_ms).most);
    }
    for (const ExplainProperty& property : op.properties) add_property(json, property);
    const std::vector<uint32_t>& children = op.description.children;
    if (children.empty()) return;
    const auto plans = json.array("Plans");
    for (const uint32_t child : children) {
      const bool is_member = op.description.kind == "union";
      add_object(json, {}, child, is_member ? "Member" : child == children[0] ? "Outer" : "Inner");
    }
  }

  ExpressionPrinter printer_;
  std::vector<ExplainedOperator> operators_;
  uint32_t nodes_;
  const Measurements* measurements_;
};

}  // namespace

std::vector<std::string> explain_plan(const Plan& plan, const ShardMap& shard_map,
                                      ExplainFormat format, const Measurements* measurements) {
  ExplainWriter writer(plan, shard_map, format.verbose, measurements);
  return format.json ? std::vector{writer.json()} : writer.text();
}

}  // namespace hotshard
