#include "node/replicas/holding.h"

#include <algorithm>
#include <utility>

#include "node/errors.h"

namespace hotshard {

Store Holding::lend(const Loan& loan) const {
  const ShardSet served = loan.served.at(loan.places.place_of(node_.address));
  for (uint32_t shard = 0; shard < every_shard && loan.is_replicated; ++shard) {
    if ((served >> shard & 1U) != 0 && !(replicas && replicas->leads(static_cast<int32_t>(shard))))
      throw unavailable_error(
          concat("Node ", node_.address, " no longer leads shard ", shard, '.'));
  }
  Store lent = node_.store.for_shelf();
  for (const RecordUse& use : loan.records) {
    Record record;
    bool is_whole = true;
    if (use.is_new) {
      const std::vector<RecordPart>* parts = stock.shelf.parts_of(use.id);
      is_whole = parts != nullptr;
      if (is_whole) record.parts = *parts;
    } else if (use.is_everywhere) {
      is_whole = use.shards == 0 || stock.shelf.lend({use.id, every_shard}, record);
    } else {
      for (ShardSet left = use.shards & served; left != 0 && is_whole; left &= left - 1)
        is_whole =
            stock.shelf.lend({use.id, static_cast<uint32_t>(std::countr_zero(left))}, record);
    }
    if (is_whole) lent.add(use.id, std::move(record));
  }
  return lent;
}

std::string Holding::take_back(const Loan& loan, const Store& lent) {
  std::vector<PieceName> pieces;
  for (const RecordUse& use : loan.records) {
    const Record* record = use.is_new ? lent.find(use.id) : nullptr;
    if (record != nullptr && !stock.charter.liveness.is_dead(use.id))
      pieces.append_range(stock.shelf.take(use.id, use.is_everywhere, *record));
  }
  return replicas ? std::string() : pack_small_pieces(pieces, stock.shelf);
}

ReplicaSet& Holding::open_replicas() {
  return replicas ? *replicas : replicas.emplace(node_, space_, stock);
}

void Holding::receive(Address from, const MessageHeader& header, std::string_view body) {
  switch (header.kind) {
    case MessageKind::pulse: return take_pulse(decode<Pulse>(body));
    case MessageKind::want: return serve_pieces(node_.mailer, from, header, body, stock.shelf);
    case MessageKind::parts: return take_parts(from, header, body);
    case MessageKind::hold:
      holds_ = decode<Holds>(body);
      // No tick would tell it that the leader has given up an earlier round, and its answers.
      if (!replicas) stock.fetcher.clear();
      return;
    case MessageKind::propose: proposal_ = decode<Proposal>(body); return;
    case MessageKind::raft: return open_replicas().take_envelope(from, body);
    case MessageKind::fault:
      holds_.reset();
      proposal_.reset();
      return open_replicas().suffer(decode<EventKind>(body));
    case MessageKind::inspect:
      return node_.mailer.post_text(
          from, {.kind = MessageKind::inspected, .run = header.run, .space = space_},
          encode(open_replicas().inspect()));
    default: broken("a message for a shelf or its replicas");
  }
}

void Holding::take_pulse(Pulse pulse) {
  if (pulse.charter && pulse.charter->version > stock.charter.version) {
    stock.charter = std::move(*pulse.charter);
    if (stock.charter.replicas > 1) open_replicas().follow_charter();
    stock.shelf.drop_if([&](PieceName piece) {
      const bool is_dead = stock.charter.liveness.is_dead(piece.record);
      if (is_dead && replicas) replicas->forget(piece);
      return is_dead;
    });
  }
  if (replicas) replicas->take_pulse(pulse.may_hand_over);
}

void Holding::take_parts(Address from, const MessageHeader& header, std::string_view body) {
  try {
    if (!stock.fetcher.take(from, header, body) && from == leader_address)
      fail_damaged("A table lists rows that are not there.");
    stock.trouble.reset();
  } catch (...) {
    stock.trouble = current_error();
    stock.fetcher.clear();
    if (holds_ && from == leader_address) answer_holds(stock.trouble);
  }
}

void Holding::change_leader() {
  holds_.reset();
  proposal_.reset();
  stock.fetcher.clear();
  stock.charter.liveness = {};
  if (replicas) replicas->drop_unlogged();
}

bool Holding::work() {
  const bool has_ticked = replicas && replicas->advance();
  if (holds_) work_on_holds();
  if (proposal_) work_on_proposal();
  stock.fetcher.ask();
  if (replicas) {
    replicas->flush();
  } else if (!holds_) {
    stock.shelf.end_arrivals();
  }
  return has_ticked;
}

void Holding::work_on_holds() {
  std::vector<Hold>& holds = holds_->holds;
  std::erase_if(holds, [&](const Hold& hold) {
    if (!replicas) return stock.shelf.has(hold.piece);
    return replicas->group(hold.shard) != nullptr &&
           replicas->group(hold.shard)->has_committed(hold.piece);
  });
  if (holds.empty()) return answer_holds(std::nullopt);
  // They come shard by shard, so that each group logs its own in one entry.
  std::vector<PieceName> ready;
  for (size_t index = 0; index < holds.size(); ++index) {
    const Hold& hold = holds[index];
    if (replicas && !replicas->leads(hold.shard)) continue;
    if (stock.shelf.has(hold.piece)) {
      ready.push_back(hold.piece);
    } else if (hold.is_supplied) {
      stock.fetcher.want(hold.piece, leader_address);
    } else {
      return answer_holds(lost_changes_error());
    }
    if (replicas && (index + 1 == holds.size() || holds[index + 1].shard != hold.shard))
      replicas->group(hold.shard)->propose(std::exchange(ready, {}));
  }
}

void Holding::answer_holds(std::optional<SqlError> error) {
  node_.mailer.post_text(leader_address, {.kind = MessageKind::held, .space = space_},
                         encode(Held{holds_->ticket, std::move(error)}));
  holds_.reset();
}

void Holding::work_on_proposal() {
  Group* group = replicas ? replicas->group(catalog_shard) : nullptr;
  if (group == nullptr) return;
  if (group->stamp() < proposal_->edit.stamp) {
    if (group->raft->is_leader()) group->propose(proposal_->edit);
    return;
  }
  node_.mailer.post_text(
      leader_address, {.kind = MessageKind::accepted, .space = space_},
      proposal_->wants_ledger ? group->snapshot() : encode(StampedEdit{group->stamp()}));
  proposal_.reset();
}

}  // namespace hotshard
