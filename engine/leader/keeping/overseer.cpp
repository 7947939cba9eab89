#include "leader/keeping/overseer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "node/errors.h"

namespace hotshard {
namespace {

constexpr uint32_t ticks_after_use = 4;
constexpr uint32_t most_restless_ticks = absence_ticks + 40;
/// Long enough for a node to miss a pulse.
constexpr uint32_t least_restless_ticks = 3;
/// Several rounds of an election.
constexpr uint32_t hopeless_ticks = 40;
/// Enough for a group that has just been founded to name its leader.
constexpr uint32_t founding_ticks = 6;
constexpr uint32_t ticks_of_a_requirement = stall_ticks;
static_assert(hopeless_ticks < stall_ticks && ticks_of_a_requirement < most_restless_ticks);

}  // namespace

Overseer::Overseer(Cluster& cluster, uint32_t database, const RecordSpace& space, uint32_t replicas)
    : cluster_(cluster),
      database_(database),
      space_(space),
      links_(cluster.mailer.open_links(space.id)),
      charter_{.replicas = replicas} {}

Overseer::~Overseer() { cluster_.mailer.close_links(space_.id); }

void Overseer::amend(bool is_urgent) {
  charter_.version = cluster_.next_stamp();
  owes_pulse_ = owes_pulse_ || is_urgent;
  expect_change();
}

void Overseer::stir() { wanted_ticks_ = ticks_after_use; }

void Overseer::expect_change() {
  restless_ticks_ = most_restless_ticks;
  was_arranged_ = false;
}

void Overseer::set_span(uint32_t span) {
  for (auto node = static_cast<Address>(span); std::cmp_less(node, charter_.span()); ++node) {
    cluster_.mailer.post(node, {.kind = MessageKind::forget, .space = space_.id});
    views_[node] = {};
    charter_.absent &= ~(1U << node);
  }
  for (uint32_t node = charter_.span(); node < span; ++node)
    links_.expect(static_cast<Address>(node));
  charter_.groups.resize(1 + (span * ShardMap::shards_per_node));
  leads_.resize(charter_.groups.size());
  amend(true);
}

void Overseer::set_nodes(uint32_t nodes) {
  if (std::exchange(charter_.nodes, nodes) != nodes) set_span(std::max(nodes, charter_.span()));
}

void Overseer::require_span(uint32_t nodes) {
  stir();
  if (nodes > charter_.nodes) keep_span();
  if (nodes > charter_.span()) set_span(nodes);
}

void Overseer::keep_span() { required_ticks_ = ticks_of_a_requirement; }

void Overseer::adopt(std::vector<Founding> groups) {
  charter_.groups = std::move(groups);
  set_span(charter_.span());
}

bool Overseer::refound_hopeless(bool can_be_restocked) {
  const bool has_lost_many = std::cmp_greater(std::popcount(reborn_), charter_.replicas / 2);
  if (leaderless_ticks_ < (has_lost_many ? founding_ticks : hopeless_ticks)) return false;
  leaderless_ticks_ = 0;
  const ShardSet used = space_.used_shards();
  bool has_any = false;
  for (size_t index = 0; index < leads_.size(); ++index) {
    const bool is_empty = index > 0 && (used >> (index - 1) & 1U) == 0;
    if (leads_[index].node != no_node || !(can_be_restocked || is_empty)) continue;
    charter_.groups[index] = {};
    has_any = true;
  }
  found_groups();
  return has_any;
}

void Overseer::set_liveness(Liveness liveness) {
  charter_.liveness = std::move(liveness);
  amend(true);
}

void Overseer::set_slow_factors(std::vector<double> factors) {
  charter_.slow_factors = std::move(factors);
  amend(true);
}

void Overseer::allow_handover(bool allows) {
  may_hand_over_ = allows;
  owes_pulse_ = true;
}

bool Overseer::admit(Address from, const MessageHeader& header) {
  // A node that has had no pulse yet has no life.
  if (header.life == 0 || std::cmp_greater_equal(from, charter_.span())) return false;
  const uint32_t breaks = links_.peer(from).breaks;
  const bool is_admitted = links_.admit(from, header);
  NodeView& view = views_[from];
  if (view.life != links_.peer(from).life) {
    if (view.life != 0) reborn_ |= 1U << from;
    lose(from);
    view = {links_.peer(from).life};
  } else if (links_.peer(from).breaks != breaks) {
    cut_off(from);
  }
  return is_admitted;
}

void Overseer::take_status(Address from, std::string_view body) {
  auto status = decode<Status>(body);
  NodeView& view = views_[from];
  if (status.serial <= view.status.serial) return;
  if (view.status.serial > 0 && status.breaks != view.status.breaks) cut_off(from);
  if (view.status.received_bytes != status.received_bytes) {
    copying_tick_ = ticks_;
    if (!is_settled()) expect_change();
  }
  view.status = std::move(status);
  if (!std::exchange(view.is_heard, true)) expect_change();
  if ((charter_.absent >> from & 1U) != 0) {
    charter_.absent &= ~(1U << from);
    amend(true);
  }
  found_groups();
  find_leaders();
}

void Overseer::cut_off(Address node) {
  cluster_.cut_off(database_, node, broken_link_error(node, leader_address));
}

void Overseer::lose(Address node) {
  cut_off(node);
  if (!std::exchange(views_[node].is_heard, false)) return;
  expect_change();
  find_leaders();
}

/// One that was deposed may not know it yet, so the highest term counts.
void Overseer::find_leaders() {
  std::vector<Lead> leads(leads_.size());
  for (Address node = 0; node < max_nodes; ++node) {
    if (!views_[node].is_heard) continue;
    for (const GroupStatus& group : views_[node].status.groups) {
      const size_t index = group.state.shard + 1;
      if (index < leads.size() && group.founding == charter_.groups[index].number &&
          group.state.term > leads[index].term)
        leads[index] = {node, group.state.term, group.arrangement};
    }
  }
  if (leads == leads_) return;
  leads_ = std::move(leads);
  expect_change();
}

void Overseer::found_groups() {
  uint32_t silent = 0;
  for (Address node = 0; node < max_nodes; ++node)
    silent |= links_.is_silent(node) ? 1U << node : 0;
  for (size_t index = 0; index < charter_.groups.size(); ++index) {
    if (charter_.groups[index].number != 0) continue;
    std::vector<int32_t> nodes = charter_.nodes_of(static_cast<int32_t>(index) - 1, silent);
    if (index > 0 && index <= first_leaders_.size()) {
      std::erase(nodes, first_leaders_[index - 1]);
      nodes.insert(nodes.begin(), first_leaders_[index - 1]);
      nodes.resize(std::min<size_t>(nodes.size(), charter_.replicas));
    }
    if (nodes.size() <= charter_.replicas / 2 ||
        !std::ranges::all_of(nodes, [&](int32_t node) { return views_[node].is_heard; }))
      continue;
    // With fewer members, one that is lost later would be one too many.
    for (const int32_t node : charter_.nodes_of(static_cast<int32_t>(index) - 1, ~silent)) {
      if (nodes.size() < charter_.replicas && views_[node].life != 0) nodes.push_back(node);
    }
    Founding& founding = charter_.groups[index];
    founding.number = cluster_.next_stamp();
    for (const int32_t node : nodes) founding.members.voters.push_back({node, views_[node].life});
    amend(true);
  }
}

bool Overseer::work() {
  const double now_ms = is_awake() ? cluster_.host.now_ms() : 0;
  const bool is_due = is_awake() && now_ms >= next_tick_ms_;
  if (is_due) {
    next_tick_ms_ = now_ms + tick_ms;
    tick();
  }
  if (std::exchange(owes_pulse_, false) || is_due) pulse();
  return is_due;
}

void Overseer::watch(Address node) {
  if (!links_.is_silent(node)) return;
  lose(node);
  if (links_.peer(node).silent_ticks < absence_ticks || (charter_.absent >> node & 1U) != 0) return;
  charter_.absent |= 1U << node;
  amend(true);
}

void Overseer::tick() {
  ++ticks_;
  for (uint32_t* left : {&wanted_ticks_, &restless_ticks_, &required_ticks_}) {
    if (*left > 0) --*left;
  }
  if (cluster_.has_runs(database_)) stir();
  links_.tick();
  bool are_all_heard = true;
  for (Address node = 0; std::cmp_less(node, charter_.span()); ++node) {
    watch(node);
    are_all_heard = are_all_heard && views_[node].is_heard;
  }
  found_groups();
  leaderless_ticks_ = are_all_heard && !has_all_leaders() ? leaderless_ticks_ + 1 : 0;
  if (!are_arranged()) {
    if (was_arranged_) expect_change();
    return;
  }
  if (restless_ticks_ + least_restless_ticks > most_restless_ticks) return;
  was_arranged_ = true;
  reborn_ = 0;
  first_leaders_.clear();
  for (Founding& founding : charter_.groups) founding.members = {};
  // The nodes beyond the map may go once no group needs them, and nothing reads the old map.
  const uint32_t needed = std::max(charter_.nodes, space_.most_nodes());
  if (needed < charter_.span() && are_all_heard) {
    if (required_ticks_ == 0) set_span(needed);
  } else {
    restless_ticks_ = 0;
  }
}

/// Whether each node that is not given up has answered the last pulse, under the present charter.
bool Overseer::are_arranged() const {
  for (Address node = 0; std::cmp_less(node, charter_.span()); ++node) {
    const NodeView& view = views_[node];
    const bool is_current = view.is_heard && links_.peer(node).silent_ticks <= 1 &&
                            view.status.charter_version == charter_.version;
    if (!is_current && (charter_.absent >> node & 1U) == 0) return false;
  }
  return std::ranges::all_of(
      leads_, [](const Lead& lead) { return lead.arrangement == Arrangement::settled; });
}

void Overseer::pulse() {
  const std::string plain = encode(Pulse{.may_hand_over = may_hand_over_});
  std::string full;
  for (Address node = 0; std::cmp_less(node, charter_.span()); ++node) {
    // One that is not heard may be a new worker, which answers nothing until it has a charter.
    const bool is_current =
        views_[node].is_heard && views_[node].status.charter_version == charter_.version;
    if (!is_current && full.empty()) full = encode(Pulse{charter_, may_hand_over_});
    cluster_.mailer.post_text(node, {.kind = MessageKind::pulse, .space = space_.id},
                              is_current ? plain : full);
  }
}

Address Overseer::leader_of(int32_t shard) const {
  return std::cmp_less(shard + 1, leads_.size()) ? leads_[shard + 1].node : no_node;
}

bool Overseer::has_all_leaders() const {
  return !std::ranges::contains(leads_, no_node, &Lead::node);
}

bool Overseer::awaits_handover() const {
  return std::ranges::contains(leads_, Arrangement::awaits_handover, &Lead::arrangement);
}

std::optional<SqlError> Overseer::trouble() const {
  for (const NodeView& view : views_) {
    if (view.is_heard && view.status.trouble) return view.status.trouble;
  }
  return std::nullopt;
}

}  // namespace hotshard
