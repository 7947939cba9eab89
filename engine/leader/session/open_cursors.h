// A session's cursors by name, and which of them a transaction's end or a rollback closes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

namespace hotshard {

class Cursor;  // in leader/cursors/cursor.h

class OpenCursors {
 public:
  struct Entry {
    std::shared_ptr<Cursor> cursor;
    bool outlasts_transaction = false;
    /// How many savepoints were set when it was declared. None once that transaction has ended.
    std::optional<size_t> depth;
  };

  /// Fails with 42P03.
  void add(std::string name, Entry entry);
  /// Null if there is none.
  [[nodiscard]] std::shared_ptr<Cursor> find(const std::string& name) const;
  /// Fails with 34000.
  [[nodiscard]] std::shared_ptr<Cursor> get(const std::string& name) const;
  [[nodiscard]] const std::map<std::string, Entry>& all() const { return entries_; }
  void close(const std::string& name) { entries_.erase(name); }
  void close_all() { entries_.clear(); }

  void end_transaction(bool has_committed);
  // Each is given the number of savepoints that are left.
  void release_to(size_t savepoints);
  void roll_back_to(size_t savepoints);

 private:
  std::map<std::string, Entry> entries_;
};

}  // namespace hotshard
