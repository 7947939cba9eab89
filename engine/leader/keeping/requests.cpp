#include "leader/keeping/requests.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "node/errors.h"

namespace hotshard {
namespace {

/// Of one shard in one message, and so in one entry of its log.
constexpr size_t batch_holds = 128;

}  // namespace

HoldRound::HoldRound(Cluster& cluster, SpaceId space, const Overseer* overseer, uint32_t nodes,
                     std::span<const ListedRecord> records, bool is_supplied)
    : cluster_(cluster),
      space_(space),
      overseer_(overseer),
      unmet_(nodes * ShardMap::shards_per_node),
      progress_tick_(overseer != nullptr ? overseer->ticks() : 0) {
  for (const ListedRecord& record : records) {
    const ShardSet shards = shards_of(*record.summary);
    for (uint32_t shard = 0; shard < unmet_.size(); ++shard) {
      if (record.is_everywhere ? shards == 0 : (shards >> shard & 1U) == 0) continue;
      const PieceName piece{record.summary->id, record.is_everywhere ? every_shard : shard};
      unmet_[shard].push_back({piece, static_cast<int32_t>(shard), is_supplied});
    }
  }
}

bool HoldRound::work() {
  if (error_) throw SqlError(*error_);
  std::array<ShardSet, max_nodes> led{};
  std::optional<int32_t> waiting;
  for (int32_t shard = 0; std::cmp_less(shard, unmet_.size()); ++shard) {
    if (unmet_[shard].empty()) continue;
    waiting = shard;
    const Address node = overseer_ != nullptr
                             ? overseer_->leader_of(shard)
                             : shard / static_cast<Address>(ShardMap::shards_per_node);
    if (node != no_node) led[node] |= ShardSet{1} << shard;
  }
  if (!waiting) return true;
  if (overseer_ != nullptr &&
      overseer_->ticks() > std::max(progress_tick_, overseer_->copying_tick()) + stall_ticks) {
    throw overseer_->trouble().value_or(
        unavailable_error(concat("Shard ", *waiting, " could not take the write.")));
  }
  for (Address node = 0; node < max_nodes; ++node) send(node, led[node]);
  return false;
}

void HoldRound::send(Address node, ShardSet shards) {
  Batch& batch = batches_[node];
  const uint64_t tick = overseer_ != nullptr ? overseer_->ticks() : 0;
  if (shards == batch.shards && tick < batch.sent_tick + resend_ticks) return;
  if (shards != batch.shards) batch = {cluster_.next_stamp(), shards};
  batch.sent_tick = tick;
  Holds holds{batch.ticket};
  for (; shards != 0; shards &= shards - 1) {
    const std::span unmet = unmet_[std::countr_zero(shards)];
    holds.holds.append_range(unmet.last(std::min(unmet.size(), batch_holds)));
  }
  if (!holds.holds.empty())
    cluster_.mailer.post_text(node, {.kind = MessageKind::hold, .space = space_}, encode(holds));
}

void HoldRound::take(Address from, const Held& held) {
  if (held.ticket != batches_[from].ticket) return;
  if (held.error) error_ = held.error;
  if (overseer_ != nullptr) progress_tick_ = overseer_->ticks();
  for (ShardSet shards = std::exchange(batches_[from], {}).shards; shards != 0;
       shards &= shards - 1) {
    std::vector<Hold>& unmet = unmet_[std::countr_zero(shards)];
    unmet.resize(unmet.size() - std::min(unmet.size(), batch_holds));
  }
}

CatalogProposal::CatalogProposal(Cluster& cluster, SpaceId space, const Overseer& overseer,
                                 Edit edit, bool wants_ledger)
    : cluster_(cluster),
      space_(space),
      overseer_(overseer),
      stamp_(cluster.next_stamp()),
      body_(encode(Proposal{{stamp_, std::move(edit)}, wants_ledger})),
      first_tick_(overseer.ticks()) {}

bool CatalogProposal::work() {
  if (accepted_) return true;
  const Address node = overseer_.leader_of(catalog_shard);
  if (node != no_node && (node != sent_to_ || overseer_.ticks() >= sent_tick_ + resend_ticks)) {
    sent_to_ = node;
    sent_tick_ = overseer_.ticks();
    cluster_.mailer.post_text(node, {.kind = MessageKind::propose, .space = space_}, body_);
  }
  if (overseer_.ticks() > first_tick_ + stall_ticks)
    throw unavailable_error("The catalog's group could not take the commit.");
  return false;
}

void CatalogProposal::take(StampedEdit accepted) {
  if (accepted.stamp == stamp_) accepted_ = std::move(accepted.edit);
}

Ledger CatalogProposal::ledger() const {
  Ledger ledger;
  accepted_->apply_to(ledger);
  return ledger;
}

}  // namespace hotshard
