// The exhaustive search builds the best plan for every connected set of relations, by size. The
// greedy search always makes the join with the fewest rows; it also joins what is not connected.
#include "plan/order/join_search.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "plan/order/sorted_join.h"

namespace hotshard::planning {
namespace {

// The exhaustive search's budget, which is about a millisecond.
constexpr size_t max_exhaustive_relations = 14;
constexpr size_t max_exhaustive_joins = 4000;
constexpr double max_rows = 1e100;

/// A plan for a set of relations.
struct Candidate {
  RelationSet set = 0;
  RelationSet neighbours = 0;
  double exact_rows = 0;  ///< may be less than one row, so that it is the same by every order
  JoinSide side{};
  KeySet hashed_on = 0;
  double cost = 0;
  uint32_t left = 0;  ///< indexes of candidates; an attached relation is on the right
  uint32_t right = 0;
  bool left_builds = false;
};

/// What the conditions between two sets do.
struct Link {
  double selectivity = 1;
  KeySet keys = 0;
  bool has_keys = false;
  bool may_be_searched = false;
};

class JoinSearch {
 public:
  JoinSearch(Plan& plan, JoinGraph graph, const PlannerContext& context)
      : plan_(plan), graph_(std::move(graph)), context_(context) {
    for (size_t i = 0; i < graph_.relations.size(); ++i) {
      const Relation& relation = graph_.relations[i];
      candidates_.push_back({RelationSet{1} << i, relation.neighbours, relation.side.rows,
                             relation.side, relation.hashed_on});
    }
  }

  PlanPointer run() {
    const size_t count = graph_.relations.size();
    const bool is_exhaustive = context_.settings.optimizer_join_order == JoinOrder::exhaustive;
    if (!is_exhaustive || count > max_exhaustive_relations || !search_exhaustively()) {
      candidates_.resize(count);
    }
    // The largest connected sets come last.
    std::vector<uint32_t> parts;
    RelationSet covered = 0;
    for (size_t i = candidates_.size(); i-- > 0;) {
      if ((candidates_[i].set & covered) != 0) continue;
      covered |= candidates_[i].set;
      parts.insert(parts.begin(), i);
    }
    PlanPointer root = build(search_greedily(std::move(parts)));
    ExpressionList constants;
    for (const Predicate& predicate : graph_.predicates) {
      if (predicate.relations == 0) constants.push_back(predicate.expression);
    }
    add_filter(root, std::move(constants));
    return root;
  }

 private:
  [[nodiscard]] const Relation* attached(uint32_t index) const {
    const bool is_attached =
        index < graph_.relations.size() && graph_.relations[index].join.kind != JoinKind::inner;
    return is_attached ? &graph_.relations[index] : nullptr;
  }

  static bool applies(const Predicate& predicate, RelationSet left, RelationSet right) {
    return includes(left | right, predicate.relations) && !includes(left, predicate.relations) &&
           (predicate.relations & right) != 0 &&
           (!includes(right, predicate.relations) || std::has_single_bit(right));
  }

  /// The member in the set that has the fewest values.
  static const EqualClass::Member* narrowest(const EqualClass& equal, RelationSet set) {
    const EqualClass::Member* found = nullptr;
    for (const EqualClass::Member& member : equal.members) {
      if ((member.relation & set) == 0) continue;
      if (found == nullptr || member.facts.domain < found->facts.domain) found = &member;
    }
    return found;
  }

  /// Several classes between the same two relations are one composite key.
  [[nodiscard]] double composite_correction(std::span<const EqualClass* const> classes,
                                            RelationSet left, RelationSet right) const {
    double correction = 1;
    for (RelationSet a = left; a != 0; a &= a - 1) {
      const RelationSet one = a & -a;
      for (RelationSet b = right & graph_.relations[std::countr_zero(a)].neighbours; b != 0;
           b &= b - 1) {
        const RelationSet other = b & -b;
        KeySelectivity keys;
        for (const EqualClass* equal : classes) {
          if (!includes(equal->relations, one | other)) continue;
          keys.add(narrowest(*equal, one)->facts, narrowest(*equal, other)->facts);
        }
        correction = std::max(correction, keys.value() / keys.independent());
      }
    }
    return correction;
  }

  Link link(RelationSet left, RelationSet right) {
    Link link;
    crossing_.clear();
    for (size_t i = 0; i < graph_.classes.size(); ++i) {
      const EqualClass& equal = graph_.classes[i];
      if ((equal.relations & left) == 0 || (equal.relations & right) == 0) continue;
      link.selectivity /=
          std::max(narrowest(equal, left)->facts.domain, narrowest(equal, right)->facts.domain);
      link.keys |= KeySet{1} << (i % 64);
      link.has_keys = true;
      crossing_.push_back(&equal);
    }
    if (crossing_.size() > 1) link.selectivity *= composite_correction(crossing_, left, right);
    for (const Predicate& p : graph_.predicates) {
      if (!applies(p, left, right)) continue;
      link.selectivity *= p.selectivity;
      link.may_be_searched |= p.may_be_searched;
      link.has_keys |= p.one_side != 0 && p.other_side != 0 &&
                       ((includes(left, p.one_side) && includes(right, p.other_side)) ||
                        (includes(right, p.one_side) && includes(left, p.other_side)));
    }
    return link;
  }

  /// Chooses the build side and the motions, and adds their cost.
  void choose_method(Candidate& result, JoinKind kind, const Link& link) const {
    double best = 0;
    for (const bool left_builds : {false, true}) {
      if (left_builds && kind == JoinKind::mark) break;
      const Candidate& probe = candidates_[left_builds ? result.right : result.left];
      const Candidate& build = candidates_[left_builds ? result.left : result.right];
      JoinShape shape{left_builds ? mirrored(kind) : kind, probe.side, build.side, link.has_keys};
      shape.is_sorted = link.may_be_searched;
      shape.probe.is_aligned = probe.hashed_on != 0 && includes(link.keys, probe.hashed_on);
      shape.build.is_aligned = build.hashed_on != 0 && includes(link.keys, build.hashed_on);
      shape.is_colocated = shape.probe.is_aligned && probe.hashed_on == build.hashed_on;
      const JoinMethod method = cheapest_method(shape, context_);
      if (left_builds && method.cost >= best) break;
      best = method.cost;
      result.left_builds = left_builds;
      result.side.locality = method.locality;
      const KeySet staying = (method.probe == Move::stay ? probe.hashed_on : 0) |
                             (method.build == Move::stay ? build.hashed_on : 0);
      const bool both_move =
          method.probe == Move::redistribute && method.build == Move::redistribute;
      result.hashed_on = both_move ? link.keys : staying;
    }
    result.cost += best;
  }

  std::optional<Candidate> combine(uint32_t left, uint32_t right) {
    if (attached(left) != nullptr) std::swap(left, right);
    const Candidate& a = candidates_[left];
    const Candidate& b = candidates_[right];
    const Relation* relation = attached(right);
    if (attached(left) != nullptr || (relation != nullptr && !includes(a.set, relation->needs))) {
      return std::nullopt;
    }
    Link between = link(a.set, b.set);
    const JoinKind kind = relation != nullptr ? relation->join.kind : JoinKind::inner;
    Candidate result{a.set | b.set, a.neighbours | b.neighbours};
    result.exact_rows = a.exact_rows * (relation != nullptr ? relation->fan_out : b.exact_rows);
    result.exact_rows = std::min(result.exact_rows * between.selectivity, max_rows);
    result.side.rows = std::max(result.exact_rows, 1.0);
    const bool adds_columns = kind == JoinKind::inner || kind == JoinKind::left;
    result.side.row_bytes = a.side.row_bytes + (adds_columns ? b.side.row_bytes : 0);
    result.cost = a.cost + b.cost + output_cost(result.side.rows, result.side.row_bytes);
    result.left = left;
    result.right = right;
    if (relation != nullptr) {
      between = {1, relation->join_keys, !relation->join.keys.empty(),
                 std::ranges::any_of(relation->join.conditions,
                                     [&](ExpressionId id) { return may_be_searched(plan_, id); })};
    }
    choose_method(result, kind, between);
    return result;
  }

  [[nodiscard]] bool are_connected(uint32_t a, uint32_t b) const {
    return (candidates_[a].neighbours & candidates_[b].set) != 0;
  }

  /// Tells whether it kept to its budget.
  bool search_exhaustively() {
    const size_t count = graph_.relations.size();
    std::unordered_map<RelationSet, uint32_t> best;
    // The candidates of each size lie from starts[size] to starts[size + 1].
    std::vector<uint32_t> starts{0, 0, static_cast<uint32_t>(count)};
    size_t joins = 0;
    for (size_t size = 2; size <= count; ++size) {
      for (size_t small = 1; small <= size / 2; ++small) {
        const size_t large = size - small;
        for (uint32_t a = starts[large]; a < starts[large + 1]; ++a) {
          for (uint32_t b = small == large ? a + 1 : starts[small]; b < starts[small + 1]; ++b) {
            if ((candidates_[a].set & candidates_[b].set) != 0 || !are_connected(a, b)) continue;
            if (++joins > max_exhaustive_joins) return false;
            const auto joined = combine(a, b);
            if (!joined) continue;
            const auto [entry, is_new] = best.try_emplace(joined->set, candidates_.size());
            if (is_new) candidates_.push_back(*joined);
            if (joined->cost < candidates_[entry->second].cost)
              candidates_[entry->second] = *joined;
          }
        }
      }
      starts.push_back(candidates_.size());
    }
    return true;
  }

  uint32_t search_greedily(std::vector<uint32_t> parts) {
    while (parts.size() > 1) {
      context_.check_deadline();
      std::optional<Candidate> best;
      for (const bool connected : {true, false}) {
        for (size_t a = 0; a < parts.size(); ++a) {
          for (size_t b = a + 1; b < parts.size(); ++b) {
            if (are_connected(parts[a], parts[b]) != connected) continue;
            const auto joined = combine(parts[a], parts[b]);
            if (joined && (!best || std::pair(joined->side.rows, joined->cost) <
                                        std::pair(best->side.rows, best->cost))) {
              best = joined;
            }
          }
        }
        if (best) break;
      }
      ensure(best.has_value(), "an order for the joins");
      std::erase(parts, best->right);
      *std::find(parts.begin(), parts.end(), best->left) = candidates_.size();
      candidates_.push_back(*best);
    }
    return parts[0];
  }

  /// The member in the set whose relation is the largest: a filter on that one saves the most.
  [[nodiscard]] ExpressionId key_in(const EqualClass& equal, RelationSet set) const {
    const auto rows = [&](const EqualClass::Member& member) {
      return (member.relation & set) != 0 ? candidates_[std::countr_zero(member.relation)].side.rows
                                          : 0;
    };
    return std::max_element(equal.members.begin(), equal.members.end(),
                            [&](const auto& a, const auto& b) { return rows(a) < rows(b); })
        ->expression;
  }

  PlanPointer build_relation(uint32_t index) {
    PlanPointer root = std::move(graph_.relations[index].root);
    if (attached(index) != nullptr) return root;
    const RelationSet self = candidates_[index].set;
    ExpressionList conditions;
    for (const EqualClass& equal : graph_.classes) {
      for (const EqualClass::Member& member : equal.members) {
        if (member.relation != self || member.expression == key_in(equal, self)) continue;
        conditions.push_back(
            compare(plan_, ExpressionKind::equal, key_in(equal, self), member.expression));
      }
    }
    std::erase_if(graph_.predicates, [&](const Predicate& predicate) {
      if (predicate.relations == self) conditions.push_back(predicate.expression);
      return predicate.relations == self;
    });
    add_filter(root, std::move(conditions));
    return root;
  }

  PlanPointer build(uint32_t index) {
    if (index < graph_.relations.size()) return build_relation(index);
    const Candidate chosen = candidates_[index];
    const RelationSet left = candidates_[chosen.left].set;
    const RelationSet right = candidates_[chosen.right].set;
    PlanPointer root = build(chosen.left);
    PlanPointer other = build(chosen.right);
    ExpressionList conditions;
    for (const Predicate& predicate : graph_.predicates) {
      if (applies(predicate, left, right)) conditions.push_back(predicate.expression);
    }
    Join join;
    if (const Relation* relation = attached(chosen.right)) {
      join = relation->join;
    } else {
      for (const EqualClass& equal : graph_.classes) {
        if ((equal.relations & left) == 0 || (equal.relations & right) == 0) continue;
        join.keys.push_back({key_in(equal, left), key_in(equal, right)});
      }
      join.conditions = std::exchange(conditions, {});
      if (!join.conditions.empty()) extract_keys(plan_, join, ColumnSet(output_columns(*other)));
    }
    add_join(root, std::move(join), std::move(other));
    if (chosen.left_builds) mirror(*root);
    root->estimated_rows = chosen.side.rows;
    add_filter(root, std::move(conditions));
    return root;
  }

  Plan& plan_;
  JoinGraph graph_;
  const PlannerContext& context_;
  std::vector<Candidate> candidates_;  ///< the relations themselves come first
  std::vector<const EqualClass*> crossing_;
};

}  // namespace

PlanPointer join_in_best_order(Plan& plan, JoinGraph graph, const PlannerContext& context) {
  return JoinSearch(plan, std::move(graph), context).run();
}

}  // namespace hotshard::planning
