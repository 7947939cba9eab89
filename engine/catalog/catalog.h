// One version of a database's schema and contents. It is a cheap value: a statement changes a copy,
// and a commit publishes that copy.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "catalog/statistics.h"
#include "catalog/warehouse.h"
#include "program/placement.h"
#include "program/record.h"
#include "types/type.h"

namespace hotshard {

struct QualifiedName {
  std::string schema;
  std::string name;

  auto operator<=>(const QualifiedName&) const = default;
};

struct Domain;
struct Notes;
struct Sequence;
struct SqlFunctions;
struct View;

/// A relation, function or domain as stored SQL named it and saw it, so that later renames and new
/// columns leave that SQL alone.
struct ViewSource {
  QualifiedName written;
  uint32_t oid = 0;
  std::vector<std::string> column_names;  ///< by storage id; empty for a dropped one

  bool operator==(const ViewSource&) const = default;
};

enum class OnCommit : uint8_t { preserve_rows, delete_rows, drop };

enum class IdentityKind : uint8_t { by_default, always };

struct Column {
  std::string name;
  Type type;
  /// Its number in chunks. Never reused in a table, so dropping or adding a column moves no data.
  uint32_t storage_id = 0;
  bool not_null = false;
  std::optional<std::string> default_sql{};
  std::string opaque_type{};  ///< the declared type, when it is unsupported and held as text
  bool generated = false;     ///< default_sql reads the row's other columns, on every write
  std::vector<ViewSource> default_sources{};  ///< what default_sql names
  uint32_t identity_sequence = 0;             ///< an oid, for an identity column
  IdentityKind identity_kind = IdentityKind::by_default;
  uint32_t domain = 0;   ///< an oid, where `type` is a domain's base type or an array of that
  bool is_local = true;  ///< false where the table has it only because a parent does

  bool operator==(const Column&) const = default;
};

// In catalog/partitions.h.
struct Partitioning;
struct PartitionBound;
struct Family;

struct TableConstraint;  // in catalog/constraints.h

struct ConstraintId {
  uint32_t table = 0;  ///< an oid
  uint32_t number = 0;

  auto operator<=>(const ConstraintId&) const = default;
};

struct Table {
  uint32_t oid = 0;
  QualifiedName name;
  std::vector<Column> columns;
  uint32_t next_storage_id = 0;
  DistributionKind distribution = DistributionKind::random;
  std::vector<uint32_t> key_columns;  ///< indexes into `columns`
  /// The nodes drop a record's data when the leader's last reference to it goes.
  /// Compaction replaces them, outside any transaction, by others that hold the same rows.
  mutable std::vector<std::shared_ptr<const RecordSummary>> records;
  /// Null until analysed. They change no answer, so ANALYZE replaces them outside any transaction.
  mutable std::shared_ptr<const TableStatistics> statistics;
  std::vector<uint32_t> primary_key{};  ///< indexes into `columns`; as in `constraints`
  std::vector<std::string> indexes{};   ///< the names of those that are not unique
  bool distribution_declared = false;   ///< a primary key added later does not change it
  uint32_t truncations = 0;             ///< tells a commit that even an empty table was emptied
  /// Whose default key it has, and whose constraints hold in it.
  Warehouse warehouse = Warehouse::hotshard;
  std::shared_ptr<const View> materialized{};  ///< the query of a materialized view
  bool is_populated = true;                    ///< false for one that was made WITH NO DATA
  OnCommit on_commit = OnCommit::preserve_rows;

  std::shared_ptr<const Partitioning> partitioning{};  ///< PARTITION BY; it has no rows of its own
  std::shared_ptr<const PartitionBound> bound{};       ///< of a partition, which has one parent
  std::vector<uint32_t> parents{};                     ///< the oids that it inherits from
  /// Null in a catalog. A statement's copy that has one stands for the table with all beneath it.
  std::shared_ptr<const Family> family{};

  std::vector<std::shared_ptr<const TableConstraint>> constraints{};  ///< the oldest first
  bool has_triggers_disabled = false;  ///< so that writing it neither checks nor follows REFERENCES

  /// It is in no catalog, and holds rows for one statement.
  [[nodiscard]] bool is_scratch() const { return name.schema.empty(); }
  /// Exact, for one copy of a replicated table.
  [[nodiscard]] int64_t row_count() const;
  /// What is guaranteed of a column over all records: `nulls` is 0 only when there is no NULL.
  [[nodiscard]] ColumnSummary summary(const Column& column) const;
  [[nodiscard]] std::shared_ptr<Table> without_rows() const;

  bool operator==(const Table&) const = default;
};

struct View {
  uint32_t oid = 0;
  QualifiedName name;
  std::vector<std::string> column_names;
  std::string sql;
  std::vector<ViewSource> sources{};
  std::vector<Type> column_types{};
  Warehouse warehouse = Warehouse::hotshard;  ///< in whose dialect `sql` is
};

struct Catalog {
  ShardMap shard_map;
  std::set<std::string> schemas{"public"};
  std::map<QualifiedName, std::shared_ptr<const Table>> tables;
  std::map<QualifiedName, std::shared_ptr<const View>> views;
  uint32_t next_oid = 16384;
  /// Enums and composite types. One that has a field of a type that Hotshard lacks is `unknown`.
  std::map<QualifiedName, Type> declared_types;
  std::map<QualifiedName, std::shared_ptr<const Sequence>> sequences{};
  std::map<QualifiedName, std::shared_ptr<const Domain>> domains{};
  std::map<QualifiedName, std::shared_ptr<const SqlFunctions>> functions{};
  std::shared_ptr<const Notes> notes{};  ///< see catalog/notes.h; null for none
};

}  // namespace hotshard
