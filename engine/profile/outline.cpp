#include "profile/outline.h"

#include <algorithm>

#include "base/json_writer.h"

namespace hotshard {
namespace {

constexpr size_t max_listed_expressions = 20000;

/// For each byte of the text, its position in characters. Empty when the two are the same.
std::vector<int32_t> character_positions(std::string_view sql) {
  std::vector<int32_t> positions;
  if (character_position(sql, sql.size()) == static_cast<int32_t>(sql.size()) + 1) return positions;
  int32_t position = 0;
  for (const char byte : sql) positions.push_back(position += (byte & 0xC0) != 0x80 ? 1 : 0);
  return positions;
}

void write_expressions(JsonWriter& json, const ExpressionListing& listing, std::string_view sql) {
  const std::vector<int32_t> positions = character_positions(sql);
  const auto object = json.object();
  json.integer("dagNodes", listing.nodes.size());
  json.number("treeNodes", listing.tree_nodes);
  const auto nodes = json.array("nodes");
  for (size_t id = 0; id < std::min(listing.nodes.size(), max_listed_expressions); ++id) {
    const ExpressionDescription& node = listing.nodes[id];
    const auto item = json.object();
    json.integer("id", id);
    json.string("label", node.label);
    json.string("type", node.type);
    json.integers("args", node.arguments);
    json.integer("uses", node.uses);
    if (!node.alias.empty()) json.string("alias", node.alias);
    if (node.position < 0 || static_cast<size_t>(node.position) >= sql.size()) continue;
    json.integer("position", positions.empty() ? node.position + 1 : positions[node.position]);
  }
}

}  // namespace

PlanOutline outline_plan(const Plan& plan, std::optional<std::string_view> sql) {
  PlanOutline outline{describe_operators(plan)};
  if (sql) {
    JsonWriter json;
    write_expressions(json, describe_expressions(plan), *sql);
    outline.expressions_json = std::move(json.text);
  }
  outline.plan = &plan;
  for (const OperatorDescription& description : outline.operators) {
    const auto* scan = description.as<Scan>();
    if (scan == nullptr) continue;
    std::erase(outline.scanned, scan->table);
    outline.scanned.push_back(scan->table);
  }
  return outline;
}

}  // namespace hotshard
