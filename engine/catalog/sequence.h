// Sequences. Their definitions are in the catalog, and so follow transactions. Their counters stand
// outside: all versions of a sequence share one, so no snapshot or rollback brings a value back.
//
// Only the leader holds a counter, and whatever reads one runs there (plan/sequence_calls.h).
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"

namespace hotshard {

struct SequenceCounter {
  int64_t last_value = 1;
  bool is_called = false;  ///< until it is, `last_value` is the next one
};

struct Sequence {
  uint32_t oid = 0;
  QualifiedName name;
  TypeId type = TypeId::int8;
  int64_t start = 1;
  int64_t increment = 1;
  int64_t minimum = 1;
  int64_t maximum = INT64_MAX;
  int64_t cache = 1;  ///< only for showing, as no session keeps values to itself
  bool cycles = false;
  // It is dropped with this column.
  uint32_t owner_table = 0;   ///< an oid, or 0 for none
  uint32_t owner_column = 0;  ///< a storage id
  std::shared_ptr<SequenceCounter> counter{};

  /// Takes a counter of its own, so that a rollback goes back to the one before.
  void restart(int64_t next) { counter = std::make_shared<SequenceCounter>(next); }
  /// Fails with 2200H.
  [[nodiscard]] int64_t draw() const;
  /// As setval.
  void set(int64_t value, bool is_called) const;
};

/// That of an identity column, or of one whose default is a plain nextval. Otherwise null.
const Sequence* sequence_behind(const Catalog& catalog, const Column& column);

class SessionAccess;

/// The sequences as one statement of one session sees them, by oid.
class SequenceAccess {
 public:
  virtual ~SequenceAccess() = default;

  /// Numbers one call on one row.
  int64_t open_call() { return ++calls_; }
  /// Generated code may repeat an expression under several conditions, so a call that comes again
  /// gets the same value.
  int64_t draw_once(int64_t call, int64_t oid);

  virtual int64_t draw(int64_t oid) = 0;
  virtual void set(int64_t oid, int64_t value, bool is_called) = 0;
  virtual int64_t current(int64_t oid) = 0;
  virtual int64_t last() = 0;
  /// For the other functions that run on the leader.
  virtual SessionAccess& session() = 0;
  virtual int64_t oid_named(std::string_view name) = 0;

 private:
  struct Draw {
    int64_t call = 0;
    int64_t value = 0;
  };

  int64_t calls_ = 0;
  std::vector<Draw> draws_;  ///< the latest, by call modulo their number
};

}  // namespace hotshard
