// The compiled plans of a database's latest reads. It is cleared when the catalog or any statistics
// change, and it never holds a result.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/settings.h"

namespace hotshard {

struct CompiledQuery;

struct PlanKey {
  std::string_view sql;
  const Settings& settings;
  std::string_view temporary_schema;  ///< empty when the session has nothing in it
};

class PlanCache {
 public:
  std::shared_ptr<const CompiledQuery> find(const PlanKey& key);
  void add(const PlanKey& key, std::shared_ptr<const CompiledQuery> query);
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    std::string sql;
    Settings settings;
    std::string temporary_schema;
    std::shared_ptr<const CompiledQuery> query;
  };

  std::vector<std::unique_ptr<Entry>> entries_;  ///< the latest used last
};

}  // namespace hotshard
