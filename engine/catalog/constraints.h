// A table's keys, checks and references.
//
// They name columns by storage id, so they outlast a rename, and the dropping of other columns.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"

namespace hotshard {

enum class KeyAction : uint8_t { no_action, restrict_, cascade, set_null, set_default };

/// A column of a key, or an expression of a unique index.
struct KeyPart {
  uint32_t storage_id = 0;
  std::string sql{};  ///< empty for a column
};

/// A column under the name that a constraint's SQL has for it.
struct NamedColumn {
  std::string name;
  uint32_t storage_id = 0;
};

struct Reference {
  uint32_t table = 0;             ///< an oid
  uint32_t key = 0;               ///< the number of that table's key; 0 where none is needed
  std::vector<uint32_t> columns;  ///< that table's, one for each part
  KeyAction on_delete = KeyAction::no_action;
  KeyAction on_update = KeyAction::no_action;
  std::vector<uint32_t> reset_on_delete{};  ///< as in SET NULL (a, b); empty for all
  bool matches_full = false;
};

struct TableConstraint {
  ConstraintKind kind = ConstraintKind::check;
  std::string name;
  uint32_t number = 0;  ///< unique in its table, from 1
  std::vector<KeyPart> parts{};
  std::string condition{};            ///< a CHECK, or the WHERE of a partial index
  QualifiedName table_name{};         ///< as its SQL knows it
  std::vector<NamedColumn> reads{};   ///< what its SQL reads
  std::vector<ViewSource> sources{};  ///< the functions and domains that its SQL names
  Reference reference{};
  bool is_enforced = true;
  /// Why one of a dump cannot be enforced, though it should be. It then lets no new row in.
  std::string obstacle{};
  bool is_valid = true;  ///< false after NOT VALID: older rows may break it
  bool is_deferrable = false;
  bool is_initially_deferred = false;
  bool is_index = false;  ///< made by CREATE UNIQUE INDEX, and so no constraint by name
  bool nulls_match = false;
  bool is_inheritable = true;
  bool is_inherited = false;

  [[nodiscard]] bool is_key() const {
    return kind == ConstraintKind::primary_key || kind == ConstraintKind::unique;
  }
  /// EXCLUDE, of which only the name is kept.
  [[nodiscard]] bool is_exclusion() const {
    return kind == ConstraintKind::check && condition.empty();
  }
  /// Whether it has no expression and no condition.
  [[nodiscard]] bool is_plain() const;
  /// The storage ids of its parts. It has no expression.
  [[nodiscard]] std::vector<uint32_t> columns() const;
  /// Whether one of these columns is a part of it, or is read by its SQL.
  [[nodiscard]] bool uses_any(std::span<const uint32_t> storage_ids) const;
};

using ConstraintPointer = std::shared_ptr<const TableConstraint>;

/// A constraint with the table that has it.
struct OwnedConstraint {
  std::shared_ptr<const Table> table;
  ConstraintPointer constraint;

  [[nodiscard]] ConstraintId id() const { return {table->oid, constraint->number}; }
};

bool has_enforced_constraints(const Table& table);
/// Null if there is none.
ConstraintPointer primary_key_of(const Table& table);
/// Whether no two rows have the same primary key at any time.
bool has_trusted_primary_key(const Table& table);
/// Null if there is none. A unique index is not found.
ConstraintPointer find_constraint(const Table& table, std::string_view name);
/// Its table is null if either is gone.
OwnedConstraint find_constraint(const Catalog& catalog, ConstraintId id);
/// The foreign keys that point at the table, its own too.
std::vector<OwnedConstraint> references_to(const Catalog& catalog, uint32_t oid);

/// Null if there is none.
std::shared_ptr<const Table> table_with_oid(const Catalog& catalog, uint32_t oid);
/// An index into the table's columns, which has that one.
uint32_t stored_column_index(const Table& table, uint32_t storage_id);
const std::string& stored_column_name(const Table& table, uint32_t storage_id);

}  // namespace hotshard
