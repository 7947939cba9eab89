// The compiled plans of a database's latest statements. One that a commit spoils is dropped then.
// One whose tables have only had their rows changed may serve again, and holds those tables only
// while it runs, so none keeps old rows alive. It never holds a result.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/settings.h"
#include "leader/session/catalog_changes.h"
#include "sql/statement.h"

namespace hotshard {

struct CompiledQuery;

struct PlanKey {
  std::string_view sql;
  const Settings& settings;
  std::string_view temporary_schema;      ///< empty when the session has nothing in it
  std::span<const Parameter> parameters;  ///< only their types count
  bool is_execution = false;              ///< of the PREPARE that `sql` is
};

/// What a plan and its code count on in a table that they read.
struct ReadTable {
  explicit ReadTable(const Table& table);
  /// Of the same table with other rows.
  [[nodiscard]] bool holds_for(const Table& table) const;

  QualifiedName name;
  uint32_t oid;
  int64_t rows;
  std::vector<ColumnSummary> columns;
};

/// What of the catalog a plan was made from.
struct PlanSources {
  std::set<std::string> names;  ///< as BindContext::sought_names
  std::vector<ReadTable> scanned{};
  bool reads_family = false;  ///< and so tables that `scanned` does not list

  [[nodiscard]] bool reads(uint32_t table) const;
  [[nodiscard]] bool reads_written(const CatalogChanges& changes) const;
  [[nodiscard]] bool are_spoiled_by(const CatalogChanges& changes) const;
};

class PlanCache {
 public:
  using Test = std::function<bool(const std::shared_ptr<CompiledQuery>&, const PlanSources&)>;

  /// The last used of that key's plans which passes the test.
  std::shared_ptr<CompiledQuery> find(const PlanKey& key, const Test& test);
  void add(const PlanKey& key, PlanSources sources, std::shared_ptr<CompiledQuery> query);
  void note_commit(const Catalog& before, const Catalog& after);
  /// After a statement: takes the tables from the idle plans that follow writes.
  void release_rows();
  /// The table's records or statistics have changed in place.
  void drop_readers(uint32_t table);
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    [[nodiscard]] bool has(const PlanKey& key) const;

    std::string sql;
    Settings settings;
    std::string temporary_schema;
    std::vector<Parameter> parameters;
    bool is_execution = false;
    PlanSources sources;
    std::shared_ptr<CompiledQuery> query;
  };

  std::vector<std::unique_ptr<Entry>> entries_;  ///< the latest used last
};

}  // namespace hotshard
