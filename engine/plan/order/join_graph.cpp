#include "plan/order/join_graph.h"

#include <algorithm>
#include <bit>

#include "plan/distribute/placement.h"
#include "plan/order/sorted_join.h"
#include "plan/rewrite/implied.h"

namespace hotshard::planning {
namespace {

class GraphBuilder {
 public:
  GraphBuilder(Plan& plan, Estimator& estimator) : plan_(plan), estimator_(estimator) {}

  /// `room` is how many relations this tree may become. What does not fit stays one relation.
  void flatten(PlanPointer op, size_t room) {
    if (room < 2 || !starts_region(plan_, *op)) {
      graph_.relations.push_back({std::move(op)});
      return;
    }
    const size_t before = graph_.relations.size();
    Join* join = as<Join>(*op);
    flatten(std::move(op->inputs[0]), join != nullptr ? room - 1 : room);
    if (join != nullptr && join->kind != JoinKind::inner) {
      graph_.relations.push_back({std::move(op->inputs[1]), std::move(*join)});
      return;
    }
    if (join != nullptr)
      flatten(std::move(op->inputs[1]), room - (graph_.relations.size() - before));
    const ExpressionList& own = join != nullptr ? join->conditions : as<Filter>(*op)->conditions;
    conditions_.insert(conditions_.end(), own.begin(), own.end());
  }

  JoinGraph finish(const FunctionRef<void(PlanPointer&)>& prepare) {
    for (size_t i = 0; i < graph_.relations.size(); ++i) {
      Relation& relation = graph_.relations[i];
      prepare(relation.root);
      std::vector<ColumnId> columns = output_columns(*relation.root);
      if (relation.join.kind == JoinKind::mark) columns.push_back(relation.join.mark);
      for (const ColumnId column : columns) owners_[column] = RelationSet{1} << i;
      columns_.emplace_back(columns);
      if (relation.join.kind != JoinKind::inner) attached_ |= RelationSet{1} << i;
    }
    for (const ExpressionId id : conditions_) add_condition(id);
    std::erase_if(graph_.classes, [](const EqualClass& each) { return each.members.empty(); });
    for (size_t i = 0; i < graph_.classes.size(); ++i) {
      connect(graph_.classes[i].relations);
      for (const EqualClass::Member& member : graph_.classes[i].members) {
        key_bits_[without_widening(plan_, member.expression)] = KeySet{1} << (i % 64);
      }
    }
    next_key_ = graph_.classes.size();
    for (size_t i = 0; i < graph_.relations.size(); ++i) attach(i);
    for (Relation& relation : graph_.relations) locate(relation);
    return std::move(graph_);
  }

 private:
  [[nodiscard]] RelationSet relations_of(const ExpressionList& expressions) const {
    RelationSet set = 0;
    for (const ColumnId column : plan_.expressions.columns_of(expressions))
      set |= owners_.at(column);
    return set;
  }

  void connect(RelationSet set) {
    for (RelationSet rest = set; rest != 0; rest &= rest - 1) {
      graph_.relations[std::countr_zero(rest)].neighbours |= set;
    }
  }

  size_t class_of(ExpressionId id, RelationSet relation) {
    const auto [entry, is_new] = class_indexes_.try_emplace(id, graph_.classes.size());
    if (is_new) graph_.classes.push_back({{{id, relation, estimator_.facts_of(id)}}, relation});
    return entry->second;
  }

  void unite(size_t kept, size_t merged) {
    if (kept == merged) return;
    for (const EqualClass::Member& member : std::exchange(graph_.classes[merged].members, {})) {
      class_indexes_[member.expression] = kept;
      graph_.classes[kept].members.push_back(member);
      graph_.classes[kept].relations |= member.relation;
    }
  }

  void add_condition(ExpressionId id) {
    Predicate predicate{id, relations_of({id})};
    const ExpressionKind kind = plan_.expressions[id].kind;
    if (kind == ExpressionKind::equal || kind == ExpressionKind::not_distinct) {
      const ExpressionList sides = plan_.expressions[id].arguments;
      const RelationSet left = predicate.one_side = relations_of({sides[0]});
      const RelationSet right = predicate.other_side = relations_of({sides[1]});
      if (kind == ExpressionKind::equal && left != right && std::has_single_bit(left) &&
          std::has_single_bit(right) && (predicate.relations & attached_) == 0 &&
          !needs_guard(plan_, {id})) {
        const size_t first = class_of(sides[0], left);
        return unite(first, class_of(sides[1], right));
      }
    }
    predicate.selectivity = estimator_.selectivity({id});
    predicate.may_be_searched = may_be_searched(plan_, id);
    for (RelationSet rest = predicate.relations; rest != 0; rest &= rest - 1) {
      // What it implies of one relation is already part of that relation's estimate.
      const auto implied = implied_by_or(plan_, id, columns_[std::countr_zero(rest)]);
      if (implied) predicate.selectivity /= std::max(estimator_.selectivity({*implied}), 1e-9);
    }
    predicate.selectivity = std::min(predicate.selectivity, 1.0);
    connect(predicate.relations);
    graph_.predicates.push_back(predicate);
  }

  void attach(size_t index) {
    Relation& relation = graph_.relations[index];
    if (relation.join.kind == JoinKind::inner) return;
    const RelationSet self = RelationSet{1} << index;
    relation.needs = relations_of(relation.join.conditions) & ~self;
    connect(relation.needs | self);
    extract_keys(plan_, relation.join, columns_[index]);
    relation.fan_out = estimator_.fan_out(relation.join, relation.root->estimated_rows);
    for (const JoinKey& key : relation.join.keys) {
      const auto [entry, is_new] = key_bits_.try_emplace(without_widening(plan_, key.probe));
      if (is_new) entry->second = KeySet{1} << (next_key_++ % 64);
      const KeySet bit = entry->second;
      key_bits_[without_widening(plan_, key.build)] = bit;
      relation.join_keys |= bit;
    }
  }

  void locate(Relation& relation) {
    const Placement placement = expected_placement(plan_, *relation.root);
    relation.side = {relation.root->estimated_rows, estimator_.row_bytes(*relation.root),
                     placement.locality};
    for (const ExpressionList& names : placement.keys) {
      const auto known = std::find_if(names.begin(), names.end(),
                                      [&](ExpressionId id) { return key_bits_.contains(id); });
      if (known == names.end()) {
        relation.hashed_on = 0;
        return;
      }
      relation.hashed_on |= key_bits_[*known];
    }
  }

  Plan& plan_;
  Estimator& estimator_;
  JoinGraph graph_;
  ExpressionList conditions_;
  RelationSet attached_ = 0;
  std::vector<ColumnSet> columns_;
  std::unordered_map<ColumnId, RelationSet> owners_;
  std::unordered_map<ExpressionId, uint32_t> class_indexes_;
  std::unordered_map<ExpressionId, KeySet> key_bits_;
  size_t next_key_ = 0;
};

}  // namespace

bool starts_region(const Plan& plan, const PlanOperator& op) {
  if (!is<Filter, Join>(op) || is_volatile(plan, op)) return false;
  const Join* join = as<Join>(op);
  if (join == nullptr) return starts_region(plan, *op.inputs[0]);
  return join->kind != JoinKind::full && !join->is_except;
}

JoinGraph make_join_graph(Plan& plan, PlanPointer region, Estimator& estimator,
                          const FunctionRef<void(PlanPointer&)>& prepare) {
  GraphBuilder builder(plan, estimator);
  builder.flatten(std::move(region), JoinGraph::max_relations);
  return builder.finish(prepare);
}

std::optional<JoinKey> split_sides(const Plan& plan, ExpressionId comparison,
                                   const ColumnSet& build_columns) {
  const Expression& node = plan.expressions[comparison];
  for (size_t side = 0; side < 2; ++side) {
    const std::vector<ColumnId> probe = columns_of(plan, node.arguments[side]);
    const std::vector<ColumnId> build = columns_of(plan, node.arguments[1 - side]);
    if (!probe.empty() && !build.empty() && !build_columns.contains_any(probe) &&
        build_columns.contains_all(build)) {
      return JoinKey{node.arguments[side], node.arguments[1 - side],
                     node.kind == ExpressionKind::not_distinct};
    }
  }
  return std::nullopt;
}

void extract_keys(const Plan& plan, Join& join, const ColumnSet& build_columns) {
  const auto as_key = [&](ExpressionId id) {
    const Expression& node = plan.expressions[id];
    const bool is_equality =
        node.kind == ExpressionKind::equal || node.kind == ExpressionKind::not_distinct;
    return is_equality && !node.is_volatile ? split_sides(plan, id, build_columns) : std::nullopt;
  };
  // A key is evaluated on every row, so one that needs a guard is used only for want of another.
  for (const bool takes_guarded : {false, true}) {
    if (takes_guarded && !join.keys.empty()) break;
    std::erase_if(join.conditions, [&](ExpressionId id) {
      const auto key = as_key(id);
      if (!key || (!takes_guarded && needs_guard(plan, {id}))) return false;
      join.keys.push_back(*key);
      return true;
    });
  }
}

}  // namespace hotshard::planning
