// How two versions of a catalog differ. Both must outlast it.
#pragma once

#include <string_view>
#include <vector>

#include "catalog/catalog.h"

namespace hotshard {

struct CatalogChanges {
  CatalogChanges(const Catalog& before, const Catalog& after);

  [[nodiscard]] bool are_within(std::string_view schema) const;

  std::vector<const Table*> written;    ///< only their rows differ
  std::vector<const Table*> redefined;  ///< each as it was and as it is, unless it is missing there
  std::vector<QualifiedName> new_sequences;
  std::vector<QualifiedName> others;  ///< the map of shards has an empty name
};

}  // namespace hotshard
