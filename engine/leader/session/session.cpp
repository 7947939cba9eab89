#include "leader/session/session.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "catalog/merge.h"

namespace hotshard {
namespace {

const Table* find_table(const Catalog& catalog, const QualifiedName& name) {
  const auto found = catalog.tables.find(name);
  return found == catalog.tables.end() ? nullptr : found->second.get();
}

void assign(Settings& settings, std::string_view name, std::optional<std::string_view> value) {
  if (name == "all") {
    settings = {};
  } else {
    settings.set(name, value);
  }
}

}  // namespace

Session::Session(uint32_t id, std::shared_ptr<Database> database, uint64_t seed)
    : id(id),
      temporary_schema(concat(temporary_schema_prefix, id)),
      database_(std::move(database)),
      random_state_(seed) {}

Settings Session::settings() const {
  Settings current = settings_;
  current.node_memory_limit_bytes = database_->node_memory_limit_bytes;
  return current;
}

void Session::set(std::string_view name, std::optional<std::string_view> value, bool local) {
  Settings changed = settings_;
  assign(changed, name, value);
  if (name == "resource_group" && !changed.resource_group.empty() &&
      !database_->resource_groups.contains(changed.resource_group)) {
    if (changed.resource_group == "none") return set(name, std::nullopt, local);
    throw SqlError{.code = "42704",
                   .message = concat("resource group \"", *value, "\" does not exist"),
                   .hint = "Make it with CALL create_resource_group('name', percent)."};
  }
  if (name == "node_memory_limit" || (name == "all" && database_->limit_set_by == id)) {
    if (local) unsupported("SET LOCAL of node_memory_limit, which is the whole database's,");
    database_->node_memory_limit_bytes = changed.node_memory_limit_bytes;
    database_->limit_set_by = id;
  }
  if (local && !block_) return;
  settings_ = std::move(changed);
  if (block_ && !local) assign(block_->after_commit, name, value);
}

std::shared_ptr<const Catalog> Session::catalog() const {
  if (changed_) return changed_;
  return snapshot_ ? snapshot_ : database_->catalog();
}

void Session::take_snapshot() {
  if (!snapshot_) snapshot_ = database_->catalog();
}

bool Session::try_lock(Task& task) {
  if (!database_->write_lock.try_acquire(id, task)) return false;
  // Its new tables must not take the numbers of those made since its snapshot.
  if (const uint32_t next_oid = database_->catalog()->next_oid; catalog()->next_oid < next_oid) {
    auto renumbered = std::make_shared<Catalog>(*catalog());
    renumbered->next_oid = next_oid;
    changed_ = std::move(renumbered);
  }
  return true;
}

bool Session::is_stale(const QualifiedName& table) const {
  ensure(snapshot_ != nullptr, "a snapshot before a write");
  return find_table(*snapshot_, table) != find_table(*database_->catalog(), table);
}

void Session::end_statement(std::optional<Catalog> changed) {
  if (changed) {
    ensure(snapshot_ && holds_write_lock(), "a snapshot and the lock for each change");
    ensure(!has_failed() && !is_read_only(), "a change only in a transaction that may write");
    // A conflict is reported by the statement that causes it, not left for COMMIT.
    if (snapshot_ != database_->catalog())
      merge_catalogs(*snapshot_, *changed, *database_->catalog());
    changed_ = std::make_shared<Catalog>(std::move(*changed));
  }
  if (!block_) publish();
}

void Session::fail_statement() {
  if (block_) block_->failed = true;
  // A savepoint can still bring its earlier changes back.
  if (!block_ || block_->savepoints.empty()) release();
}

void Session::begin(bool read_only, double time_ms) {
  ensure(!block_ && !changed_, "a new transaction to start with no changes");
  block_ = {time_ms, read_only, false, settings_, settings_};
}

void Session::commit() {
  ensure(!has_failed(), "no commit of a transaction that has failed");
  if (block_) settings_ = std::move(block_->after_commit);
  block_.reset();
  publish();
}

void Session::rollback() {
  if (block_) settings_ = std::move(block_->after_rollback);
  block_.reset();
  release();
}

void Session::save(std::string savepoint) {
  ensure(in_block(), "a savepoint within a transaction");
  block_->savepoints.push_back({std::move(savepoint), changed_, settings_, block_->after_commit});
}

void Session::unwind_to(std::string_view savepoint) {
  ensure(in_block(), "a savepoint within a transaction");
  std::vector<Savepoint>& all = block_->savepoints;
  const auto found = std::find_if(all.rbegin(), all.rend(),
                                  [&](const Savepoint& each) { return each.name == savepoint; });
  if (found == all.rend()) fail("3B001", concat("savepoint \"", savepoint, "\" does not exist"));
  all.erase(found.base(), all.end());
}

void Session::release_savepoint(std::string_view savepoint) {
  unwind_to(savepoint);
  block_->savepoints.pop_back();
}

void Session::rollback_to(std::string_view savepoint) {
  unwind_to(savepoint);
  const Savepoint& saved = block_->savepoints.back();
  changed_ = saved.changed;
  settings_ = saved.settings;
  block_->after_commit = saved.after_commit;
  block_->failed = false;
}

void Session::publish() {
  ensure(!changed_ || holds_write_lock(), "the lock for a commit");
  if (changed_ && snapshot_ != database_->catalog()) {
    changed_ =
        std::make_shared<Catalog>(merge_catalogs(*snapshot_, *changed_, *database_->catalog()));
  }
  if (changed_) database_->publish(changed_);
  release();
}

void Session::release() {
  snapshot_.reset();
  changed_.reset();
  database_->write_lock.release(id);
}

void Session::clear() {
  rollback();
  settings_ = {};
  database_->drop_temporary(temporary_schema, true);
}

void Session::set_seed(double seed) { random_state_ = std::bit_cast<uint64_t>(seed); }

uint64_t Session::draw_seed() { return hash_word(random_state_ += hash_multiplier); }

}  // namespace hotshard
