#include "node/replicas/group.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace hotshard {
namespace {

constexpr size_t most_wanted_pieces = 128;

}  // namespace

Group::Group(int32_t shard, uint64_t founding, Member self, Stable initial, Stock& stock)
    : shard(shard), founding(founding), stable(std::move(initial)), self_(self), stock_(stock) {
  restart();
}

void Group::restart() {
  raft.emplace(self_, stable, static_cast<StateMachine&>(*this),
               (uint64_t{self_.life} << 32U) + (stable.term << 8U) + shard);
  waiting_.reset();
  proposing_term_ = 0;
}

std::vector<Group::Logged> Group::named_in(std::span<const LogEntry> entries) const {
  std::vector<Logged> named;
  for (const LogEntry& entry : entries) {
    if (shard == catalog_shard || entry.data.empty()) continue;
    for (const Edit::Change& change : decode<StampedEdit>(entry.data).edit.changes)
      named.push_back({decode<PieceName>(change.key), decode<ContentName>(change.value.value())});
  }
  return named;
}

bool Group::lacks(const Logged& logged) const {
  return !stock_.shelf.has(logged.piece) && !stock_.charter.liveness.is_dead(logged.piece.record);
}

void Group::receive(RaftMessage message) {
  if (message.entries.empty() || message.term < raft->term()) return raft->step(message);
  // It gives way to a later one, since the leader sends each again until it is acknowledged.
  waiting_ = std::move(message);
  missing_.clear();
  resume();
}

bool Group::resume() {
  if (!waiting_) return true;
  while (!missing_.empty() && !lacks(missing_.back())) missing_.pop_back();
  if (waiting_->term < raft->term()) {
    missing_.clear();
  } else if (missing_.empty()) {
    missing_ = named_in(waiting_->entries);
    std::erase_if(missing_, [&](const Logged& logged) { return !lacks(logged); });
  }
  if (missing_.empty()) {
    raft->step(*std::exchange(waiting_, std::nullopt));
    return true;
  }
  for (const Logged& logged :
       std::span(missing_).last(std::min(missing_.size(), most_wanted_pieces))) {
    if (lacks(logged)) stock_.fetcher.want(logged.piece, waiting_->from.node, logged.manifest);
  }
  return false;
}

bool Group::has_committed(PieceName piece) const { return ledger_.contains(encode(piece)); }

void Group::start_proposing() {
  if (std::exchange(proposing_term_, raft->term()) == raft->term()) return;
  proposed_.clear();
  proposed_stamp_ = 0;
}

void Group::propose(std::span<const PieceName> pieces) {
  start_proposing();
  StampedEdit entry;
  for (const PieceName piece : pieces) {
    if (!proposed_.insert(piece).second) continue;
    entry.edit.put(encode(piece), encode(name_content(stock_.shelf.manifest(piece).value())));
  }
  if (!entry.edit.changes.empty()) raft->propose(encode(entry));
}

void Group::propose(const StampedEdit& edit) {
  start_proposing();
  if (std::exchange(proposed_stamp_, edit.stamp) != edit.stamp) raft->propose(encode(edit));
}

void Group::forget(PieceName piece) {
  ledger_.erase(encode(piece));
  proposed_.erase(piece);
}

void Group::list_pieces(std::set<PieceName>& into) const {
  if (shard == catalog_shard) return;
  for (const auto& [key, manifest] : ledger_) into.insert(decode<PieceName>(key));
  for (const Logged& logged : named_in(stable.log)) into.insert(logged.piece);
}

uint64_t Group::bytes() const {
  if (shard != catalog_shard) return stock_.shelf.bytes_of(shard);
  uint64_t total = 0;
  for (const auto& [key, value] : ledger_) total += key.size() + value.size();
  return total;
}

void Group::apply(std::string_view data) {
  auto entry = decode<StampedEdit>(data);
  if (shard == catalog_shard) {
    if (entry.stamp <= stamp_) return;
    stamp_ = entry.stamp;
  } else {
    std::erase_if(entry.edit.changes, [&](const Edit::Change& change) {
      return !stock_.shelf.has(decode<PieceName>(change.key));
    });
  }
  entry.edit.apply_to(ledger_);
}

std::string Group::snapshot() { return encode(StampedEdit{stamp_, Edit::making(ledger_)}); }

void Group::clear() {
  ledger_.clear();
  stamp_ = 0;
  stock_.shelf.drop_if([&](PieceName piece) { return std::cmp_equal(piece.shard, shard); });
}

}  // namespace hotshard
