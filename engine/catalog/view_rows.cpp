#include "catalog/view_rows.h"

#include <algorithm>
#include <numeric>

#include "storage/copy/escapes.h"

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

Balance balance_of(std::span<const uint64_t> rows_by_node) {
  const double rows = std::accumulate(rows_by_node.begin(), rows_by_node.end(), 0.0);
  if (rows == 0) return {};
  const auto largest = std::max_element(rows_by_node.begin(), rows_by_node.end());
  return {*largest * rows_by_node.size() / rows, largest - rows_by_node.begin()};
}

std::string in_double_quotes(std::string_view name) {
  std::string out;
  append_quoted(out, name, '"', '"');
  return out;
}

std::string key_names(const Table& table, bool quoted) {
  std::string names;
  for (const uint32_t key : table.key_columns) {
    const std::string& name = table.columns[key].name;
    names += concat(names.empty() ? "" : ", ", quoted ? in_double_quotes(name) : name);
  }
  return names;
}

std::string distribution_clause(const Table& table, bool quoted) {
  if (table.distribution == DistributionKind::random) return "DISTRIBUTED RANDOMLY";
  if (table.distribution == DistributionKind::replicated) return "DISTRIBUTED REPLICATED";
  return concat("DISTRIBUTED BY (", key_names(table, quoted), ')');
}

}  // namespace hotshard
