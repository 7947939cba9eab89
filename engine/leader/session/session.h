// One session: its settings and its transaction.
//
// A snapshot is a Catalog value, so reading needs no lock and a rollback only forgets. A statement
// outside BEGIN … COMMIT is a transaction of its own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/settings.h"
#include "leader/session/database.h"

namespace hotshard {

class Session {
 public:
  Session(uint32_t id, std::shared_ptr<Database> database, uint64_t seed);

  [[nodiscard]] Database& database() const { return *database_; }
  [[nodiscard]] const std::shared_ptr<Database>& shared_database() const { return database_; }

  [[nodiscard]] Settings settings() const;
  void adopt_settings(const Session& other) { settings_ = other.settings_; }
  /// As SET, or with no value RESET. The name "all" resets every setting.
  void set(std::string_view name, std::optional<std::string_view> value, bool local);

  /// The transaction's snapshot with its own changes, or before it has one the latest commit.
  [[nodiscard]] std::shared_ptr<const Catalog> catalog() const;
  void take_snapshot();
  [[nodiscard]] bool holds_write_lock() const { return database_->write_lock.is_held_by(id); }
  /// As WriteLock::try_acquire.
  bool try_lock(Task& task);
  /// Whether another session has changed that table since the snapshot.
  [[nodiscard]] bool is_stale(const QualifiedName& table) const;

  /// Ends a statement, and outside a block commits. Fails with 40001, and then changes nothing.
  void end_statement(std::optional<Catalog> changed);
  void fail_statement();

  void begin(bool read_only, double time_ms);
  void commit();
  void rollback();
  // Within a block.
  void save(std::string savepoint);
  void release_savepoint(std::string_view savepoint);
  void rollback_to(std::string_view savepoint);
  [[nodiscard]] bool in_block() const { return block_.has_value(); }
  [[nodiscard]] bool has_failed() const { return block_ && block_->failed; }
  [[nodiscard]] bool is_read_only() const { return block_ && block_->read_only; }
  [[nodiscard]] double transaction_ms(double now_ms) const {
    return block_ ? block_->time_ms : now_ms;
  }

  /// Rolls back, and drops its temporary tables and its settings.
  void clear();

  void set_seed(double seed);
  /// For one query's random().
  uint64_t draw_seed();

  const uint32_t id;
  const std::string temporary_schema;

 private:
  struct Savepoint {
    std::string name;
    std::shared_ptr<const Catalog> changed;
    Settings settings;
    Settings after_commit;
  };

  struct Block {
    double time_ms = 0;
    bool read_only = false;
    bool failed = false;
    Settings after_rollback;
    Settings after_commit;  ///< without SET LOCAL
    std::vector<Savepoint> savepoints{};
  };

  /// Drops the savepoints after the latest of that name.
  void unwind_to(std::string_view savepoint);
  void publish();
  void release();

  std::shared_ptr<Database> database_;
  Settings settings_;
  std::optional<Block> block_;
  std::shared_ptr<const Catalog> snapshot_;
  std::shared_ptr<const Catalog> changed_;  ///< null until it writes
  uint64_t random_state_;
};

}  // namespace hotshard
