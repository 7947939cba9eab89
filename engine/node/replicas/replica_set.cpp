#include "node/replicas/replica_set.h"

#include <algorithm>
#include <utility>

namespace hotshard {
namespace {

/// Long enough for a node that is cut off to step down and call an election.
constexpr uint32_t ticks_after_pulse = 2 * election_ticks;
constexpr size_t most_groups = every_shard + 1;

}  // namespace

ReplicaSet::ReplicaSet(WorkerBase& node, SpaceId space, Stock& stock)
    : node_(node),
      space_(space),
      stock_(stock),
      links_(node.mailer.open_links(space)),
      groups_(most_groups) {}

ReplicaSet::~ReplicaSet() { node_.mailer.close_links(space_); }

Group* ReplicaSet::group(int32_t shard) const { return groups_.at(shard + 1).get(); }

bool ReplicaSet::leads(int32_t shard) const {
  return group(shard) != nullptr && group(shard)->raft->is_leader();
}

void ReplicaSet::follow_charter() {
  const std::vector<Founding>& foundings = stock_.charter.groups;
  for (size_t index = 0; index < most_groups; ++index) {
    std::unique_ptr<Group>& group = groups_[index];
    const int32_t shard = static_cast<int32_t>(index) - 1;
    if (index >= foundings.size() || (group && group->founding < foundings[index].number))
      group.reset();
    if (group) group->arrangement = Arrangement::working;
    if (index >= foundings.size() || group || foundings[index].members.voters.empty()) continue;
    const auto& [number, members] = foundings[index];
    if (members.is_voter(self())) {
      group = std::make_unique<Group>(shard, number, self(), Stable::founded(members), stock_);
      if (members.voters[0] == self()) group->raft->lead_first_term();
    } else {
      stock_.shelf.drop_if([&](PieceName piece) { return std::cmp_equal(piece.shard, shard); });
    }
  }
}

void ReplicaSet::take_pulse(bool may_hand_over) {
  awake_ticks_ = ticks_after_pulse;
  may_hand_over_ = may_hand_over;
  owes_status_ = true;
}

void ReplicaSet::take_envelope(Address from, std::string_view body) {
  if (body.empty()) return;
  const std::vector<double>& factors = stock_.charter.slow_factors;
  const double delay_ms =
      std::cmp_less(node_.address, factors.size()) ? factors[node_.address] - 1 : 0;
  if (delay_ms <= 0 && delayed_.empty()) return open(from, decode<Envelope>(body));
  delayed_.push_back({node_.host.now_ms() + delay_ms, from, decode<Envelope>(body)});
}

void ReplicaSet::open(Address from, Envelope envelope) {
  is_stirred_ = is_stirred_ || envelope.is_tick;
  const std::vector<Founding>& foundings = stock_.charter.groups;
  for (auto& [shard, founding, message] : envelope.letters) {
    std::unique_ptr<Group>& group = groups_.at(shard + 1);
    if (message.to != self()) continue;
    // Only the charter says which groups there are, so one that was dropped cannot come back blank.
    const bool is_chartered =
        std::cmp_less(shard + 1, foundings.size()) && foundings[shard + 1].number == founding;
    if (!group && is_chartered && message.is_from_leader())
      group = std::make_unique<Group>(shard, founding, self(), Stable(), stock_);
    if (group && group->founding == founding) group->receive(std::move(message));
  }
  for (const int32_t shard : envelope.kept_shards) {
    if (leads(shard)) group(shard)->raft->dismiss({from, links_.peer(from).life});
  }
}

void ReplicaSet::suffer(EventKind fault) {
  if (fault == EventKind::wipe) {
    for (std::unique_ptr<Group>& group : groups_) group.reset();
    stock_.charter = {};
    links_ = Links(links_.life + 1);
  }
  if (fault == EventKind::kill || fault == EventKind::wipe) {
    is_killed_ = true;
    for (const auto& group : groups_) {
      if (group) group->restart();
    }
    drop_unlogged();
    stock_.fetcher.clear();
    delayed_.clear();
  }
  if (fault == EventKind::restart) is_killed_ = false;
  if (fault == EventKind::isolate || fault == EventKind::heal)
    is_isolated_ = fault == EventKind::isolate;
  links_.is_cut = is_killed_ || is_isolated_;
  awake_ticks_ = is_killed_ ? 0 : ticks_after_pulse;
}

void ReplicaSet::drop_unlogged() {
  std::set<PieceName> logged;
  for (const auto& group : groups_) {
    if (group) group->list_pieces(logged);
  }
  stock_.shelf.drop_if([&](PieceName piece) { return !logged.contains(piece); });
}

void ReplicaSet::forget(PieceName dead) {
  for (const auto& group : groups_) {
    if (group && group->shard != catalog_shard &&
        (dead.shard == every_shard || std::cmp_equal(dead.shard, group->shard)))
      group->forget(dead);
  }
}

bool ReplicaSet::advance() {
  const double now_ms = node_.host.now_ms();
  for (; !delayed_.empty() && delayed_.front().due_ms <= now_ms; delayed_.pop_front())
    open(delayed_.front().from, std::move(delayed_.front().envelope));
  const bool is_due =
      (std::exchange(is_stirred_, false) || awake_ticks_ > 0) && now_ms >= next_tick_ms_;
  if (is_due) {
    next_tick_ms_ = now_ms + tick_ms;
    tick();
  }
  bool waits = false;
  for (const auto& group : groups_) {
    if (!group) continue;
    waits = !group->resume() || waits;
    if (group->raft->is_leader() && (is_due || group->arrangement != Arrangement::settled))
      arrange(*group);
  }
  if (!waits && stock_.fetcher.wanted() == 0) stock_.shelf.end_arrivals();
  return is_due;
}

void ReplicaSet::tick() {
  has_ticked_ = awake_ticks_ > 0;
  if (has_ticked_) --awake_ticks_;
  const Charter& charter = stock_.charter;
  for (const auto& group : groups_) {
    if (!group) continue;
    Raft& raft = *group->raft;
    for (Address node = 0; node < max_nodes; ++node) {
      if (links_.peer(node).patience > 0) raft.excuse(node);
    }
    // The home's successor waits no longer than the home would.
    const std::vector<int32_t> order = charter.nodes_of(group->shard, charter.absent);
    raft.rank = std::max<ptrdiff_t>(std::ranges::find(order, node_.address) - order.begin(), 1) - 1;
    raft.tick();
  }
  links_.tick();
  if (!stock_.fetcher.tick()) return;
  // Their senders may be gone. One that is not sends again.
  for (const auto& group : groups_) {
    if (group) group->stop_waiting();
  }
}

void ReplicaSet::arrange(Group& group) {
  const Charter& charter = stock_.charter;
  std::vector<Member> wanted;
  for (const int32_t node : charter.nodes_of(group.shard, charter.absent)) {
    if (node == node_.address) {
      wanted.push_back(self());
    } else if (links_.is_heard(node)) {
      wanted.push_back({node, links_.peer(node).life});
    }
  }
  const Arrangement arrangement =
      hotshard::arrange(*group.raft, wanted, charter.replicas, may_hand_over_);
  if (std::exchange(group.arrangement, arrangement) != arrangement) owes_status_ = true;
}

void ReplicaSet::flush() {
  std::array<Envelope, max_nodes> envelopes;
  std::vector<int32_t> kept_shards;
  for (const auto& group : groups_) {
    if (!group) continue;
    if (has_ticked_ && group->stable.has_state) kept_shards.push_back(group->shard);
    for (RaftMessage& message : group->raft->outbox) {
      Envelope& envelope = envelopes.at(message.to.node);
      envelope.letters.push_back({group->shard, group->founding, std::move(message)});
    }
    group->raft->outbox.clear();
    for (ClusterEvent event : std::exchange(group->raft->events, {})) {
      event.shard = group->shard;
      event.wall_ms = node_.host.wall_ms();
      events_.push_back(event);
      if (event.kind != EventKind::elected && event.kind != EventKind::stepped_down) continue;
      group->arrangement = Arrangement::working;
      owes_status_ = true;
    }
  }
  if (events_.size() > 2 * most_kept_events)
    events_.erase(events_.begin(), events_.end() - most_kept_events);
  for (Address to = 0; to < max_nodes; ++to) {
    Envelope& envelope = envelopes[to];
    envelope.is_tick =
        has_ticked_ && to != node_.address && std::cmp_less(to, stock_.charter.span());
    if (envelope.is_tick) envelope.kept_shards = kept_shards;
    if (envelope.is_tick || !envelope.letters.empty())
      node_.mailer.post_text(to, {.kind = MessageKind::raft, .space = space_}, encode(envelope));
  }
  has_ticked_ = false;
  if (std::exchange(owes_status_, false)) post_status();
}

void ReplicaSet::send_sign_of_life() {
  for (Address to = leader_address; std::cmp_less(to, stock_.charter.span()); ++to) {
    if (to != node_.address) node_.mailer.post(to, {.kind = MessageKind::raft, .space = space_});
  }
}

double ReplicaSet::alarm_ms() const {
  return std::min(awake_ticks_ > 0 ? next_tick_ms_ : never_ms,
                  delayed_.empty() ? never_ms : delayed_.front().due_ms);
}

std::vector<GroupStatus> ReplicaSet::group_statuses(bool in_full) const {
  std::vector<GroupStatus> statuses;
  for (const auto& group : groups_) {
    if (!group || (!in_full && !group->raft->is_leader())) continue;
    const Raft& raft = *group->raft;
    statuses.push_back(
        {group->founding,
         {group->shard, node_.address, is_killed_ ? Role::down : raft.role(), raft.term(),
          raft.commit_index(), raft.last_index(), in_full ? group->bytes() : 0},
         group->arrangement,
         in_full ? raft.members() : Membership()});
  }
  return statuses;
}

void ReplicaSet::post_status() {
  Status status{.serial = ++status_serial_,
                .charter_version = stock_.charter.version,
                .received_bytes = stock_.shelf.received_bytes(),
                .groups = group_statuses(false),
                .trouble = stock_.trouble};
  for (Address peer = leader_address; peer < max_nodes; ++peer)
    status.breaks.push_back(links_.peer(peer).breaks);
  node_.mailer.post_text(leader_address, {.kind = MessageKind::status, .space = space_},
                         encode(status));
}

Inspected ReplicaSet::inspect() {
  return {links_.life, is_killed_, is_isolated_, group_statuses(true), std::exchange(events_, {})};
}

}  // namespace hotshard
