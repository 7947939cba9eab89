#include "views/view_context.h"

namespace hotshard {

bool ViewContext::can_see(std::string_view schema) const {
  return !schema.starts_with("pg_temp") || schema == live.temporary_schema;
}

std::vector<const Table*> ViewContext::tables() const {
  std::vector<const Table*> visible;
  for (const auto& [name, table] : catalog.tables) {
    if (can_see(name.schema)) visible.push_back(table.get());
  }
  return visible;
}

}  // namespace hotshard
