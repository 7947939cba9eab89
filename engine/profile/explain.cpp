#include "profile/explain.h"

#include <algorithm>

#include "base/json_writer.h"
#include "base/text.h"
#include "profile/explain_analyze.h"
#include "profile/explain_operators.h"

namespace hotshard {
namespace {

/// Deeper operators are indented no further, so that the text stays linear.
constexpr size_t max_indent = 240;

class ExplainWriter {
 public:
  ExplainWriter(const Plan& plan, const ShardMap& shard_map, bool verbose, const Profile* profile)
      : printer_(plan),
        operators_(explain_operators(plan, printer_, verbose)),
        nodes_(shard_map.nodes),
        profile_(profile) {
    if (verbose) {
      ExplainProperty outputs{"Output", {}, true};
      for (const Output& output : plan.outputs)
        outputs.values.push_back(printer_.text(output.expression));
      operators_[0].properties.insert(operators_[0].properties.begin(), std::move(outputs));
    }
    for (ExplainedOperator& op : operators_) {
      if (profile_ == nullptr) continue;
      for (ExplainProperty& property : measured_properties(*profile_, op.description.id)) {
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
  [[nodiscard]] std::vector<std::pair<std::string_view, double>> timings() const {
    if (profile_ == nullptr) return {};
    return {{"Planning Time", profile_->plan_ms},
            {"Code Generation Time", profile_->codegen_ms},
            {"Compilation Time", profile_->compile_ms()},
            {"Execution Time", profile_->execute_ms}};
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
    if (profile_ == nullptr) return line;
    return concat(line, " (actual rows=", whole(actual_rows(*profile_, op.description.id)),
                  " time=", fixed(actual_ms(*profile_, op.description.id), 3), " ms)");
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
    if (profile_ != nullptr) {
      json.raw("Actual Rows", whole(actual_rows(*profile_, op.description.id)));
      json.number("Actual Total Time", actual_ms(*profile_, op.description.id));
    }
    for (const ExplainProperty& property : op.properties) add_property(json, property);
    const std::vector<uint32_t>& children = op.description.children;
    if (children.empty()) return;
    const auto plans = json.array("Plans");
    for (const uint32_t child : children) {
      const bool is_member = op.description.kind == OperatorKind::union_all;
      add_object(json, {}, child, is_member ? "Member" : child == children[0] ? "Outer" : "Inner");
    }
  }

  ExpressionPrinter printer_;
  std::vector<ExplainedOperator> operators_;
  uint32_t nodes_;
  const Profile* profile_;
};

}  // namespace

std::vector<std::string> explain_plan(const Plan& plan, const ShardMap& shard_map,
                                      ExplainFormat format, const Profile* profile) {
  ExplainWriter writer(plan, shard_map, format.verbose, profile);
  return format.json ? std::vector{writer.json()} : writer.text();
}

}  // namespace hotshard
