#include "leader/keeping/save.h"

#include <algorithm>
#include <utility>

#include "leader/keeping/keeper.h"
#include "leader/session/database.h"
#include "node/errors.h"

namespace hotshard {
namespace {

constexpr RecordId reserved_records = 1024;

}  // namespace

Save::Save(Keeper& keeper, CatalogImage::Change change)
    : change(std::move(change)), keeper_(keeper) {}

bool Save::work() {
  if (stage_ == Stage::reserve && reserve()) stage_ = Stage::hold;
  if (stage_ == Stage::hold && hold()) stage_ = Stage::fetch;
  if (stage_ == Stage::fetch && fetch()) stage_ = Stage::propose;
  if (stage_ == Stage::propose && propose()) stage_ = Stage::append;
  if (stage_ == Stage::append) append();
  return stage_ == Stage::append;
}

/// A leader that recovers from the group must use no id that a shard's log may have.
bool Save::reserve() {
  const RecordId last = keeper_.space_->last_record;
  if (!proposal) {
    if (last <= keeper_.reserved_) return true;
    reserved_ = last + (keeper_.file_ ? 0 : reserved_records);
    if (keeper_.file_) {
      keeper_.reserved_ = reserved_;
      return true;
    }
    Edit edit;
    note_last_record(edit, reserved_);
    proposal.emplace(keeper_.cluster_, keeper_.space_->id, *keeper_.overseer_, std::move(edit));
  }
  if (!proposal->work()) return false;
  keeper_.reserved_ = reserved_;
  proposal.reset();
  return true;
}

bool Save::hold() {
  if (!keeper_.overseer_) return true;
  if (!holds) {
    holds.emplace(keeper_.cluster_, keeper_.space_->id, &*keeper_.overseer_,
                  change.catalog->shard_map.nodes, change.added, false);
  }
  return holds->work();
}

/// A majority has the pieces by now, so it can go on from another leader.
bool Save::fetch() {
  if (!keeper_.file_ || change.added.empty()) return true;
  try {
    if (!transfer_) {
      transfer_.emplace(keeper_.cluster_, keeper_, keeper_.route(change.catalog->shard_map.nodes),
                        change.added, *keeper_.file_);
    }
    if (!transfer_->is_complete()) return false;
  } catch (const SqlError& error) {
    if (!is_unavailable(error)) throw;
    if (!keeper_.overseer_) throw lost_changes_error();
    transfer_.reset();
    const uint64_t tick = keeper_.overseer_->ticks();
    stalled_tick_ = stalled_tick_.value_or(tick);
    if (tick > *stalled_tick_ + stall_ticks) throw;
    return false;
  }
  transfer_.reset();
  return true;
}

bool Save::propose() {
  if (!keeper_.overseer_) return true;
  if (!proposal) {
    Edit edit;
    // Until this has committed, the group may hold either version.
    if (std::exchange(keeper_.group_lacks_image_, true))
      edit = Edit::making(keeper_.image_.ledger());
    edit.changes.append_range(change.edit.changes);
    note_last_record(edit, keeper_.reserved_);
    proposal.emplace(keeper_.cluster_, keeper_.space_->id, *keeper_.overseer_, std::move(edit));
  }
  try {
    return proposal->work();
  } catch (const SqlError&) {
    if (keeper_.file_ || !proposal->was_sent()) throw;
    is_in_doubt_ = true;
    return false;
  }
}

void Save::append() {
  if (keeper_.file_) {
    Edit edit = change.lasting();
    if (!edit.changes.empty()) note_last_record(edit, keeper_.reserved_);
    keeper_.file_->commit(edit, change.dropped);
  }
  keeper_.group_lacks_image_ = false;
}

}  // namespace hotshard
