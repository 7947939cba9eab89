#include "leader/keeping/transfer.h"

#include <bit>
#include <utility>

#include "node/errors.h"

namespace hotshard {
namespace {

constexpr size_t most_wanted_pieces = 256;

}  // namespace

Transfer::Transfer(Cluster& cluster, Task& task, Route route, std::span<const ListedRecord> records,
                   StoredFile& file)
    : Correspondent(cluster, task, route.database, route.space),
      route_(std::move(route)),
      fetcher_(cluster.mailer, run_, route_.space->id, file) {
  for (const ListedRecord& record : records) {
    std::vector<RecordSpace::Offer> offers = space_->take_offers(record.summary->id);
    if (record.is_temporary) continue;
    for (RecordSpace::Offer& offer : offers) offers_.push_back(std::move(offer));
    for (ShardSet shards = shards_of(*record.summary); shards != 0; shards &= shards - 1) {
      const uint32_t shard = std::countr_zero(shards);
      const PieceName piece{record.summary->id, record.is_everywhere ? every_shard : shard};
      if (file.has_piece(piece)) continue;
      unasked_.push_back(piece);
      sources_ |= 1U << route_.node_of(shard);
    }
  }
}

bool Transfer::is_complete() {
  if (error_) throw SqlError(*error_);
  for (; !unasked_.empty() && fetcher_.wanted() < most_wanted_pieces; unasked_.pop_back())
    fetcher_.want(unasked_.back(), route_.node_of(unasked_.back().shard % every_shard));
  for (const auto& [from, pieces] : std::exchange(offers_, {})) fetcher_.take(from, {}, pieces);
  fetcher_.ask();
  return fetcher_.wanted() == 0 && (unasked_.empty() || is_complete());
}

void Transfer::receive(Address from, const MessageHeader& header, WireReader& body) {
  if (!error_ && !fetcher_.take(from, header, text_of(body.rest))) abandon(lost_changes_error());
}

void Transfer::abandon(SqlError error) {
  if (!error_) error_ = std::move(error);
}

void Transfer::lose(Address node, const SqlError& error) {
  if ((sources_ >> node & 1U) != 0) abandon(error);
}

}  // namespace hotshard
