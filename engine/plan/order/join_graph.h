// A region of joins as relations and the conditions between them, in no order.
//
// The right side of a left, semi, anti or mark join is an attached relation: it can be joined, by
// its own conditions, to any set that has the relations that those conditions read.
#pragma once

#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "plan/order/estimator.h"
#include "plan/order/join_method.h"

namespace hotshard::planning {

using RelationSet = uint64_t;
/// One bit for each class of equal join keys. Only costs depend on it, so bits may be reused.
using KeySet = uint64_t;

inline bool includes(RelationSet set, RelationSet part) { return (part & ~set) == 0; }

struct Relation {
  PlanPointer root;
  Join join{};  ///< inner with no conditions, unless it is attached
  RelationSet needs = 0;
  RelationSet neighbours = 0;
  double fan_out = 1;
  KeySet join_keys = 0;
  JoinSide side{};
  KeySet hashed_on = 0;
};

/// Expressions that are all equal, each of one relation.
struct EqualClass {
  struct Member {
    ExpressionId expression;
    RelationSet relation;
    ValueFacts facts;
  };
  std::vector<Member> members;
  RelationSet relations = 0;
};

/// Any other condition.
struct Predicate {
  ExpressionId expression;
  RelationSet relations = 0;
  double selectivity = 1;
  RelationSet one_side = 0;  ///< of an equality: the relations of its first argument
  RelationSet other_side = 0;
  bool may_be_searched = false;
};

struct JoinGraph {
  static constexpr size_t max_relations = 64;

  std::vector<Relation> relations;
  std::vector<EqualClass> classes;
  std::vector<Predicate> predicates;
};

/// Whether the operator is the top of a region.
bool starts_region(const Plan& plan, const PlanOperator& op);

/// Takes the region apart. `prepare` plans and estimates each relation.
JoinGraph make_join_graph(Plan& plan, PlanPointer region, Estimator& estimator,
                          const FunctionRef<void(PlanPointer&)>& prepare);

/// The sides of a comparison, if each reads one side of a join.
std::optional<JoinKey> split_sides(const Plan& plan, ExpressionId comparison,
                                   const ColumnSet& build_columns);
/// Moves the equalities between the two sides from a join's conditions to its keys.
void extract_keys(const Plan& plan, Join& join, const ColumnSet& build_columns);

}  // namespace hotshard::planning
