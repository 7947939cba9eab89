// How two versions of a catalog differ. Both must outlast it.
#pragma once

#include <string_view>
#include <vector>

#include "catalog/catalog.h"

namespace hotshard {

struct CatalogChanges {
  CatalogChanges(const Catalog& before, const Catalog& after);

  /// Whether they are all of that temporary schema's tables, and nothing that another session does
  /// to a type, a function or a table could conflict with them.
  [[nodiscard]] bool are_private_to(std::string_view schema) const;

  std::vector<const Table*> written;    ///< only their rows differ
  std::vector<const Table*> redefined;  ///< each as it was and as it is, unless it is missing there
  std::vector<QualifiedName> new_sequences;
  std::vector<QualifiedName> changed_sequences;  ///< or dropped
  std::vector<QualifiedName> others;             ///< the map of shards has an empty name
  bool has_lasting_notes = false;                ///< such as a comment, which no kept plan reads
};

}  // namespace hotshard
