#include "codegen/input_sites.h"

#include <algorithm>

#include "catalog/record_ids.h"
#include "codegen/operator/column_range.h"
#include "emit/datum.h"

namespace hotshard {
namespace {

void list_specs(OperatorSpec& spec, std::vector<OperatorSpec*>& into) {
  into.push_back(&spec);
  for (OperatorSpec& input : spec.inputs) list_specs(input, into);
}

/// Null where the planner's operator needed no code.
template <class Details>
Details* find_spec(std::span<OperatorSpec* const> specs, uint32_t operator_id) {
  for (OperatorSpec* spec : specs) {
    if (auto* details = std::get_if<Details>(&spec->details); details && spec->id == operator_id)
      return details;
  }
  return nullptr;
}

bool reads_table_oid(const ScanSpec& scan) {
  return std::ranges::contains(scan.columns, static_cast<uint32_t>(hidden_table),
                               &StoredColumn::storage_id);
}

}  // namespace

void list_records_again(Program& program, const Plan& plan, const Table* target) {
  std::vector<OperatorSpec*> specs;
  for (Stage& stage : program.stages) list_specs(stage.root, specs);
  for (OperatorSpec* spec : specs) {
    if (auto* write = std::get_if<WriteSpec>(&spec->details))
      write->records = ids_of(target->records);
  }
  for (const PlanOperator* op : operators_of(plan)) {
    const auto* scan = std::get_if<Scan>(&op->details);
    auto* spec = scan != nullptr ? find_spec<ScanSpec>(specs, op->id) : nullptr;
    if (spec == nullptr || scan->table->family) continue;
    spec->records = ids_of(scan->table->records);
    spec->origins.assign(reads_table_oid(*spec) ? spec->records.size() : 0, {scan->table->oid});
  }
}

bool InputSites::admits(const Input& input, const Value& value) const {
  if (is_null(value) || is_null(input.value)) return is_null(value) == is_null(input.value);
  if (input.is_pinned) return is_same_value(value, input.value);
  return datum_form(value, input.type) == datum_form(input.value, input.type) ||
         !std::ranges::contains(data, &input, &DatumSite::input);
}

bool InputSites::fit(Program& program, Plan& plan, const ShardMap& shard_map) const {
  std::vector<OperatorSpec*> specs;
  for (Stage& stage : program.stages) list_specs(stage.root, specs);
  for (const auto [input, offset] : data)
    write_datum(program.constants, offset, input->value, input->type);
  for (const Cell& cell : cells) {
    if (auto* values = find_spec<ValuesSpec>(specs, cell.operator_id))
      values->cells[cell.index] = cell.input->value;
  }
  for (const Range& range : ranges) {
    Bounds bounds;
    for (const ExpressionId condition : range.conditions) {
      const std::optional<ColumnRange> allowed = as_column_range(plan.expressions, condition);
      if (!allowed) return false;
      bounds = intersection(bounds, allowed->bounds);
    }
    if (auto* scan = find_spec<ScanSpec>(specs, range.operator_id))
      scan->ranges[range.index].bounds = bounds;
  }
  for (PlanOperator* op : operators_of(plan)) {
    auto* scan = std::get_if<Scan>(&op->details);
    if (scan == nullptr || !scan->shards) continue;
    scan->shards = shards_of_keys(plan, *scan, shard_map);
    if (auto* spec = find_spec<ScanSpec>(specs, op->id)) spec->shards = scan->shards;
  }
  return true;
}

}  // namespace hotshard
