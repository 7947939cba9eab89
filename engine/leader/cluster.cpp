#include "leader/cluster.h"

#include <algorithm>
#include <utility>

#include "leader/keeping/keeper.h"
#include "leader/session/database.h"
#include "node/errors.h"

namespace hotshard {
namespace {

/// Of a stamp, below its leader's generation. What is left keeps it exact in JavaScript.
constexpr uint32_t stamp_bits = 38;
/// The leader that died may have given out ids that the client never heard of.
constexpr uint32_t skipped_ids = 1024;

}  // namespace

Correspondent::Correspondent(Cluster& cluster, Task& task, uint32_t database,
                             std::shared_ptr<RecordSpace> space)
    : cluster_(cluster),
      run_(cluster.next_stamp()),
      space_(std::move(space)),
      task_(task),
      database_(database) {
  cluster.correspondents_[run_] = this;
}

Correspondent::~Correspondent() {
  stop_awaited();
  cluster_.correspondents_.erase(run_);
}

void Correspondent::stop_awaited() {
  for (Address node = 0; node < max_nodes; ++node) {
    if ((awaited_ >> node & 1U) != 0) cluster_.mailer.post(node, header(MessageKind::stop));
  }
}

bool Correspondent::strike_off(Address node) {
  const uint32_t bit = 1U << node;
  return (std::exchange(awaited_, awaited_ & ~bit) & bit) != 0;
}

void Correspondent::hold(std::span<const RecordId> records) {
  for (const RecordId id : records) {
    const RecordSpace::Entry* entry = space_->find(id);
    ensure(entry != nullptr, "a read of records that are still alive");
    held_.push_back(entry->summary.lock());
  }
}

/// Keepers work on both sides of a slice, so that a commit waits for no further turn of the loop.
double Cluster::before_slice() {
  for (const auto& [space, keeper] : keepers) keeper->work();
  return never_ms;
}

double Cluster::after_slice() {
  double alarm_ms = before_slice();
  for (const auto& [space, keeper] : keepers) alarm_ms = std::min(alarm_ms, keeper->alarm_ms());
  for (Address node = 0; node < max_nodes; ++node) {
    const std::vector<RecordId> ids = std::exchange(pool_records->dropped[node], {});
    if (ids.empty() || (dead_nodes_ >> node & 1U) != 0) continue;
    mailer.post(node, {MessageKind::drop}, ids);
  }
  return alarm_ms;
}

void Cluster::receive_from_node(Address from, std::span<const std::byte> message) {
  WireReader reader(message);
  const auto header = reader.read<MessageHeader>();
  if (header.space != 0 && !header.is_outside_cluster()) {
    const auto keeper = keepers.find(header.space);
    if (keeper == keepers.end() || !keeper->second->admit(from, header)) return;
    if (header.run == 0) return keeper->second->receive(from, header, text_of(reader.rest));
  }
  const auto found = correspondents_.find(header.run);
  if (found == correspondents_.end()) return;
  Correspondent& correspondent = *found->second;
  try {
    ensure(from >= 0 && from < max_nodes, "a message from a node of the pool");
    correspondent.receive(from, header, reader);
  } catch (...) {
    correspondent.abandon(current_error());
  }
  correspondent.task_.wake();
}

void Cluster::cut_off(uint32_t database, Address node, const SqlError& error) {
  for (const auto& [run, correspondent] : correspondents_) {
    if (correspondent->database_ != database) continue;
    correspondent->lose(node, error);
    correspondent->task_.wake();
  }
}

bool Cluster::has_runs(uint32_t database) const {
  return std::ranges::any_of(
      correspondents_, [&](const auto& entry) { return entry.second->database_ == database; });
}

void Cluster::lose_node(Address node) {
  dead_nodes_ |= 1U << node;
  cut_off(0, node, lost_node_error(node));
  for (const auto& [id, database] : databases) {
    if (std::cmp_less(node, database->catalog()->shard_map.nodes))
      database->events.note(EventKind::death, node);
    database->lose_node(node);
  }
  mailer.forget(node);
}

void Cluster::revive_node(Address node) {
  dead_nodes_ &= ~(1U << node);
  for (const auto& [id, database] : databases) database->revive_node(node);
}

void Cluster::take_over(uint32_t generation, uint32_t last_id, const std::vector<SpaceId>& kept) {
  last_stamp_ = uint64_t{generation} << stamp_bits;
  last_id_ = last_id + skipped_ids;
  for (Address node = 0; node < max_nodes; ++node)
    mailer.post_text(node, {MessageKind::take_over, last_stamp_}, encode(kept));
}

}  // namespace hotshard
