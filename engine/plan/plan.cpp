#include "plan/plan.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "base/overloaded.h"

namespace hotshard {
namespace {

/// Collects the places in an operator that hold an expression.
struct SlotCollector {
  std::vector<ExpressionId*> slots;

  void add(ExpressionId& id) { slots.push_back(&id); }
  void add(Definition& definition) { add(definition.expression); }
  void add(SortKey& key) { add(key.expression); }
  void add(JoinKey& key) { all(key.probe, key.build); }
  void add(AggregateCall& call) { all(call.arguments, call.filter, call.order); }
  void add(std::optional<ExpressionId>& id) {
    if (id) add(*id);
  }
  void add(WindowCall& call) {
    add(call.arguments);
    if (call.kind == WindowKind::aggregate) add(call.aggregate);
    for (FrameBound* bound : {&call.start, &call.end}) {
      if (bound->kind != BoundKind::preceding && bound->kind != BoundKind::following) continue;
      add(bound->value);
      if (call.mode == FrameMode::range) add(bound->compared_key);
    }
  }
  template <class Item>
  void add(std::vector<Item>& items) {
    for (Item& item : items) add(item);
  }
  void all(auto&... parts) { (add(parts), ...); }
};

}  // namespace

std::vector<ExpressionId*> expression_slots(PlanOperator& op) {
  SlotCollector c;
  std::visit(
      Overloaded{
          [](Scan&) {},
          [](SharedScan&) {},
          [&](Values& values) { c.add(values.cells); },
          [&](Series& series) { c.all(series.start, series.stop, series.step, series.elements); },
          [&](Filter& filter) { c.add(filter.conditions); },
          [&](Project& project) { c.add(project.columns); },
          [&](Join& join) { c.all(join.keys, join.conditions); },
          [&](Aggregate& aggregate) { c.all(aggregate.keys, aggregate.calls); },
          [&](Window& window) { c.all(window.partition, window.order, window.calls); },
          [&](Sort& sort) { c.add(sort.keys); },
          [&](Limit& limit) { c.all(limit.count, limit.offset); },
          [&](SetOperation& set) { c.add(set.sources); },
          [&](Motion& m) { c.all(m.keys, m.stay_when, m.spread_when, m.copy_when); },
          [&](Write& write) { c.all(write.row_id, write.values, write.inserts); },
      },
      op.details);
  return std::move(c.slots);
}

std::vector<ExpressionId> expressions_of(const PlanOperator& op) {
  std::vector<ExpressionId> ids;
  for (const ExpressionId* slot : expression_slots(const_cast<PlanOperator&>(op))) {
    ids.push_back(*slot);
  }
  return ids;
}

std::vector<PlanOperator*> operators_of(const Plan& plan) {
  std::vector<PlanOperator*> all{plan.root.get()};
  for (const Subquery& subquery : plan.subqueries) all.push_back(subquery.root.get());
  for (const SharedPlan& shared : plan.shared) all.push_back(shared.root.get());
  std::erase(all, nullptr);
  for (size_t index = 0; index < all.size(); ++index) {
    for (const PlanPointer& input : all[index]->inputs) all.push_back(input.get());
  }
  return all;
}

std::vector<uint32_t> shards_of_keys(const Plan& plan, const Scan& scan,
                                     const ShardMap& shard_map) {
  std::vector<uint64_t> hashes{0};
  for (const std::vector<ExpressionId>& values : scan.key_values) {
    for (const uint64_t so_far : std::exchange(hashes, {})) {
      for (const ExpressionId id : values) {
        const Expression& literal = plan.expressions[id];
        hashes.push_back(combine_hashes(so_far, hash_value(literal.value.peek(), literal.type.id)));
      }
    }
  }
  std::vector<uint32_t> shards;
  for (const uint64_t hash : hashes) shards.push_back(shard_map.shard_of(placement_of(hash)));
  std::sort(shards.begin(), shards.end());
  shards.erase(std::unique(shards.begin(), shards.end()), shards.end());
  return shards;
}

}  // namespace hotshard
