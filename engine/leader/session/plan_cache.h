// The compiled plans of a database's latest statements. Each is right for the latest commit: one
// that a commit spoils is dropped then, so none keeps old rows alive. It never holds a result.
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

/// What of the catalog a plan was made from.
struct PlanSources {
  std::set<std::string> names;  ///< as BindContext::sought_names
  /// The oids of the tables that it reads. Its code counts on their rows' bounds.
  std::vector<uint32_t> scanned{};
  bool reads_family = false;  ///< and so tables that `scanned` does not list

  [[nodiscard]] bool reads(uint32_t table) const;
  [[nodiscard]] bool are_spoiled_by(const CatalogChanges& changes) const;
};

class PlanCache {
 public:
  using Test = std::function<bool(const std::shared_ptr<CompiledQuery>&, const PlanSources&)>;

  /// The last used of that key's plans which passes the test.
  std::shared_ptr<CompiledQuery> find(const PlanKey& key, const Test& test);
  void add(const PlanKey& key, PlanSources sources, std::shared_ptr<CompiledQuery> query);
  void note_commit(const Catalog& before, const Catalog& after);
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
