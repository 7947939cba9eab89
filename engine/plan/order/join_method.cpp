#include "plan/order/join_method.h"

#include <limits>

#include "plan/operator_tools.h"

namespace hotshard::planning {
namespace {

// Per row. A probe is cheap because the build side's filter drops most rows without a partner at
// their scan; the rows that pass are paid for as output.
constexpr double probe_cost = 3;
constexpr double match_cost = 15;
constexpr double build_cost = 25;
constexpr double move_cost = 25;
constexpr double byte_cost = 0.5;
/// Slight, but it puts the joins that widen a row last, above an early aggregate.
constexpr double carried_byte_cost = 0.1;
constexpr double pair_cost = 3;
constexpr double search_cost = 40;
constexpr double sort_cost = 60;
/// Starting a stage, so that small inputs take the plan with fewer motions.
constexpr double motion_cost = 2000;
/// The code and the two stages that a filter by the build side's keys adds.
constexpr double filter_stages_cost = 300'000;

class MethodChooser {
 public:
  MethodChooser(const JoinShape& shape, double nodes) : shape_(shape), nodes_(nodes) {}

  void consider(Move probe, Move build, Locality locality = Locality::partitioned) {
    const JoinSide& p = shape_.probe;
    const JoinSide& b = shape_.build;
    double cost = moving(p, probe) + moving(b, build);
    cost += p.rows * probe_cost * repeats(p, probe, locality);
    cost += b.rows * (build_cost + (b.row_bytes * byte_cost)) * repeats(b, build, locality);
    if (!shape_.has_keys) {
      const double pairs =
          p.rows * b.rows * pair_cost * (locality == Locality::partitioned ? 1 : nodes_);
      const double searches = (p.rows * search_cost * repeats(p, probe, locality)) +
                              (b.rows * sort_cost * repeats(b, build, locality));
      // A join that gives build rows visits each of them again for every probe row that it matches.
      const bool may_search = shape_.is_sorted && shape_.kind < JoinKind::right_semi;
      cost += may_search ? std::min(pairs, searches) : pairs;
    }
    if (cost < best_.cost) best_ = {probe, build, locality, cost};
  }

  [[nodiscard]] JoinMethod best() const { return best_; }

 private:
  [[nodiscard]] double moving(const JoinSide& side, Move move) const {
    if (move == Move::stay) return 0;
    const double copies = move == Move::broadcast ? nodes_ : 1;
    return motion_cost + (side.rows * copies * (move_cost + (side.row_bytes * byte_cost)));
  }

  /// Work that one worker does alone takes as long as work that every node repeats.
  [[nodiscard]] double repeats(const JoinSide& side, Move move, Locality locality) const {
    const bool is_copied =
        move == Move::broadcast || (move == Move::stay && is_on_every_node(side.locality));
    return is_copied || locality != Locality::partitioned ? nodes_ : 1;
  }

  const JoinShape& shape_;
  double nodes_;
  JoinMethod best_{.cost = std::numeric_limits<double>::infinity()};
};

Move to_leader(const JoinSide& side) {
  const bool is_there = side.locality == Locality::leader || side.locality == Locality::anywhere;
  return is_there ? Move::stay : Move::gather;
}

Move to_partitions(const JoinSide& side) {
  return side.locality == Locality::partitioned ? Move::stay : Move::deal;
}

Move to_every_node(const JoinSide& side) {
  return is_on_every_node(side.locality) ? Move::stay : Move::broadcast;
}

}  // namespace

bool may_copy_build(JoinKind kind) {
  return kind == JoinKind::inner || kind == JoinKind::left || kind == JoinKind::semi ||
         kind == JoinKind::anti || kind == JoinKind::mark;
}

bool may_copy_probe(JoinKind kind) {
  return kind != JoinKind::mark && may_copy_build(mirrored(kind));
}

double output_cost(double rows, double row_bytes) {
  return rows * (match_cost + (row_bytes * carried_byte_cost));
}

bool filtering_first_pays(const JoinShape& shape, double matched, double nodes) {
  // The estimate of a match is the least sure figure here.
  constexpr double margin = 2;
  const double probe = shape.probe.rows;
  const double saved = probe * (1 - matched) * (move_cost + (shape.probe.row_bytes * byte_cost));
  const double sharing = move_cost + (shape.build.row_bytes * byte_cost);
  const double listing = shape.build.rows * (sharing + (nodes * (move_cost + build_cost)));
  const double testing = (probe * probe_cost) + output_cost(probe * matched, 0);
  return saved > margin * (listing + testing + filter_stages_cost);
}

JoinMethod cheapest_method(const JoinShape& shape, const PlannerContext& context) {
  const JoinSide& probe = shape.probe;
  const JoinSide& build = shape.build;
  const uint32_t nodes = context.shard_map.nodes;
  MethodChooser chooser(shape, nodes);
  const Locality widest = std::max(probe.locality, build.locality);
  if (widest <= Locality::replicated) {
    chooser.consider(Move::stay, Move::stay, widest);
    return chooser.best();
  }
  const bool has_leader = probe.locality == Locality::leader || build.locality == Locality::leader;
  if (shape.is_colocated || (nodes == 1 && !has_leader)) {
    chooser.consider(Move::stay, Move::stay);
    return chooser.best();
  }
  if (has_leader || (!shape.has_keys && shape.kind == JoinKind::full)) {
    chooser.consider(to_leader(probe), to_leader(build), Locality::leader);
  }
  if (widest == Locality::leader) return chooser.best();
  if (shape.has_keys) {
    if (probe.is_aligned) chooser.consider(Move::stay, Move::redistribute);
    if (build.is_aligned) chooser.consider(Move::redistribute, Move::stay);
    chooser.consider(Move::redistribute, Move::redistribute);
  }
  const bool may_broadcast = context.settings.optimizer_enable_motion_broadcast || !shape.has_keys;
  if (may_copy_build(shape.kind) && (may_broadcast || is_on_every_node(build.locality))) {
    chooser.consider(to_partitions(probe), to_every_node(build));
  }
  if (may_copy_probe(shape.kind) && (may_broadcast || is_on_every_node(probe.locality))) {
    chooser.consider(to_every_node(probe), to_partitions(build));
  }
  return chooser.best();
}

}  // namespace hotshard::planning
