// Keeps one database that is stored, is replicated, or was made from one that is. Its records are a
// space of their own, on the nodes' shelves.
//
// It does one thing at a time: it recovers the catalog from its group, stocks the shelves from the
// file, or saves. A commit hands it the write lock with the catalog, and it publishes that catalog
// only once it is saved. So no reader sees a commit that could still be lost, and no writer builds
// on one whose outcome is open.
//
// With a file, the file decides what is committed, and any worker's loss is made good from it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "leader/keeping/inspection.h"
#include "leader/keeping/save.h"

namespace hotshard {

/// Its holder is woken when the outcome is known.
struct SaveTicket {
  Task& task;
  bool is_settled = false;
  std::optional<SqlError> error{};
};

/// The cluster drives it around each slice. It is a Task only so that its runs have one to wake.
class Keeper final : public Task {
 public:
  /// The database's records are in a space of their own.
  explicit Keeper(Database& database);
  ~Keeper() override;

  // One of these starts it.
  /// The database is that of `source`, or else of `file`. Either may be null, or empty.
  void open(std::unique_ptr<StoredFile> file, std::unique_ptr<StoredFile> source);
  /// The database is a copy of the one that has that route.
  void copy(const Route& route);
  /// The database is empty, and takes over the other's file.
  void succeed(Keeper& other);
  /// The database is to be read from its catalog's group, on a pool of that many nodes.
  void recover(uint32_t pool_nodes);

  /// Saves the latest commit with what has changed in place, or commits that catalog. For a
  /// catalog, the keeper must have been passed the write lock.
  std::shared_ptr<SaveTicket> save(Task& task, std::shared_ptr<const Catalog> catalog = nullptr);
  /// For what nobody waits for.
  void save_later();
  /// Replaces a table's records by ones with the same rows, and puts them back if that cannot be
  /// saved.
  void replace_records(const std::shared_ptr<const Table>& table, RecordPointer merged);
  /// Until that is settled nobody may write, since a write names rows by their records.
  [[nodiscard]] bool is_replacing() const {
    return !next_.replacements.empty() || (!current_.replacements.empty() && !is_in_doubt());
  }
  /// Before a reset: ends its saves, and commits that catalog and those facts to the file at once.
  void give_way(std::shared_ptr<const Catalog> empty, const DatabaseFacts& facts);
  /// Marks the file's end as clean.
  void seal();
  /// A commit that is under way must not bring that schema's objects back.
  void note_dropped_schema(std::string_view schema);

  /// Fails with 57P03 while some shard of a map of that many nodes cannot be served.
  Route route(uint32_t nodes);
  /// That node has lost its shelf.
  void lose(Address node);

  bool admit(Address from, const MessageHeader& header);
  void receive(Address from, const MessageHeader& header, std::string_view body);
  void work();
  [[nodiscard]] double alarm_ms() const override;

  [[nodiscard]] Overseer* overseer() { return overseer_ ? &*overseer_ : nullptr; }
  /// Whether a commit has anywhere to go.
  [[nodiscard]] bool saves() const { return file_ || overseer_; }
  [[nodiscard]] bool is_recovering() const { return is_recovering_; }
  [[nodiscard]] bool is_in_doubt() const { return save_ && save_->is_in_doubt(); }
  /// Whether it is at work on something that will end by itself, and that readers wait for.
  [[nodiscard]] bool is_stocking() const;
  /// Whether it keeps a reference to each of that table's records.
  [[nodiscard]] bool lists(const Table& table) const { return image_.lists(table); }
  /// The nodes that may hold something of it.
  [[nodiscard]] uint32_t span() const;

 private:
  friend class Save;

  struct Replacement {
    std::shared_ptr<const Table> table;
    std::vector<RecordPointer> records;  ///< that it had
  };
  /// What one save is for.
  struct Order {
    bool is_due = false;
    std::vector<std::weak_ptr<SaveTicket>> tickets{};
    std::shared_ptr<const Catalog> catalog{};
    std::vector<Replacement> replacements{};
  };

  Poll run(double /*until_ms*/) override { return Poll::blocked; }

  void start();
  void read(const Ledger& ledger);
  bool step();
  bool step_recovery();
  bool step_stocking();
  bool step_save();
  void publish(std::shared_ptr<const Catalog> catalog);
  static void answer(Order& order, const std::optional<SqlError>& error);
  /// It has had no effect, and will have none.
  void give_up(Order& order, const SqlError& error);
  void fail_saves(const SqlError& error);
  void restock();
  void oversee();
  void hand_over();
  void tell_deaths();

  Cluster& cluster_;
  Database& database_;
  const std::shared_ptr<RecordSpace> space_;
  std::unique_ptr<StoredFile> file_;
  std::unique_ptr<StoredFile> source_;  ///< a dump, until the first save
  std::optional<Overseer> overseer_;
  uint32_t most_nodes_ = 0;

  CatalogImage image_;     ///< what is saved
  RecordId reserved_ = 0;  ///< as note_last_record
  bool group_lacks_image_ = true;
  Order next_;
  Order current_;
  std::optional<Save> save_;
  std::vector<std::string> dropped_schemas_;
  double rest_ms_ = never_ms;  ///< when it saves what can wait, or seals
  bool has_unsaved_ = false;

  bool is_recovering_ = false;
  std::optional<Inspection> inspection_;
  std::optional<CatalogProposal> reading_;

  bool needs_stock_ = false;
  std::optional<HoldRound> stocking_;
  std::optional<SqlError> stock_failure_;  ///< until somebody has been told

  double next_telling_ms_ = 0;
  uint64_t handover_tick_ = 0;  ///< at which the present one ends, or the next may start
};

}  // namespace hotshard
