// How a keeper comes by its database, and how the nodes come by their shelves.
#include <algorithm>
#include <utility>

#include "leader/keeping/keeper.h"
#include "leader/session/database.h"
#include "node/errors.h"

namespace hotshard {

void Keeper::start() {
  const uint32_t nodes = database_.catalog()->shard_map.nodes;
  most_nodes_ = std::max(most_nodes_, nodes);
  space_->is_stored = file_ != nullptr;
  if (overseer_) overseer_->set_nodes(nodes);
  next_.is_due = true;
}

void Keeper::read(const Ledger& ledger) {
  const DatabaseFacts facts = read_facts(ledger);
  space_->last_record = read_last_record(ledger);
  database_.publish(
      std::make_shared<Catalog>(read_catalog(ledger, [&](RecordSummary record, bool is_everywhere) {
        return space_->revive(std::move(record), facts.nodes, is_everywhere);
      })));
}

void Keeper::open(std::unique_ptr<StoredFile> file, std::unique_ptr<StoredFile> source) {
  file_ = std::move(file);
  source_ = std::move(source);
  Ledger ledger = source_ ? source_->catalog() : file_ ? file_->catalog() : Ledger();
  needs_stock_ = !ledger.empty();
  if (needs_stock_) read(ledger);
  if (needs_stock_ && !source_) image_.adopt(std::move(ledger), database_.catalog());
  if (file_) file_->start_writing();
  start();
}

/// Each node copies its shelf, which shares the chunks, and whoever led a shard founds its group.
void Keeper::copy(const Route& route) {
  const ShardMap serving = route.to_nodes(route.nodes());
  most_nodes_ = serving.nodes;
  if (overseer_ && serving.nodes > route.nodes())
    throw unavailable_error("Shards are still moving after a resize.");
  for (Address node = 0; std::cmp_less(node, most_nodes_); ++node) {
    cluster_.mailer.post_text(node, {.kind = MessageKind::copy_shelf, .space = space_->id},
                              encode(route.space->id));
  }
  if (overseer_)
    overseer_->choose_founders({serving.node_of_shard.begin(), serving.node_of_shard.end()});
  // The shelves also had the other's temporary and uncommitted records.
  space_->has_deaths = true;
  start();
}

void Keeper::give_way(std::shared_ptr<const Catalog> empty, const DatabaseFacts& facts) {
  fail_saves(cancel_error());
  if (!file_) return;
  CatalogImage::Change change = image_.compare(std::move(empty), facts);
  file_->commit(change.lasting(), change.dropped);
  image_.accept(std::move(change));
}

void Keeper::succeed(Keeper& other) {
  database_.write_lock.leave_queue(other);
  database_.write_lock.release(WriteLock::handing_over);
  if (other.file_) {
    file_ = std::move(other.file_);
    image_ = std::move(other.image_);
    space_->last_record = other.space_->last_record;
  }
  start();
}

void Keeper::recover(uint32_t pool_nodes) {
  most_nodes_ = pool_nodes;
  is_recovering_ = true;
  inspection_.emplace(*this, database_);
}

/// An empty edit goes through the group first, so that no edit of the dead leader's can follow.
bool Keeper::step_recovery() {
  const uint32_t nodes = database_.catalog()->shard_map.nodes;
  if (inspection_) {
    if (!inspection_->is_complete()) return false;
    overseer_->adopt(inspection_->foundings(nodes));
    overseer_->set_nodes(nodes);
    inspection_.reset();
    reading_.emplace(cluster_, space_->id, *overseer_, Edit(), true);
  }
  // No group may be dropped before the catalog has said which map is in force.
  overseer_->keep_span();
  if (!reading_->work()) return false;
  Ledger ledger = reading_->ledger();
  read(ledger);
  database_.set_facts(read_facts(ledger));
  reading_.reset();
  is_recovering_ = group_lacks_image_ = false;
  reserved_ = space_->last_record;
  image_.adopt(std::move(ledger), database_.catalog());
  database_.drop_orphans();
  space_->has_deaths = true;
  start();
  return true;
}

void Keeper::restock() {
  fail_saves(lost_changes_error());
  stocking_.reset();
  needs_stock_ = group_lacks_image_ = true;
  database_.note_loss();
}

bool Keeper::is_stocking() const {
  return stocking_ && (!overseer_ || overseer_->has_all_leaders());
}

bool Keeper::step_stocking() {
  const uint32_t nodes = database_.catalog()->shard_map.nodes;
  if (stock_failure_) return false;
  if (!stocking_) {
    if (!overseer_ && (cluster_.dead_nodes() & ((1U << nodes) - 1)) != 0)
      throw lost_changes_error();
    std::vector<ListedRecord> records = records_of(*database_.catalog());
    std::erase_if(records, [](const ListedRecord& record) { return record.is_temporary; });
    stocking_.emplace(cluster_, space_->id, overseer(), nodes, records, true);
  }
  if (!stocking_->work()) return false;
  stocking_.reset();
  needs_stock_ = false;
  return true;
}

}  // namespace hotshard
