// What the pg_get_…def functions print. Text that is said to be marked has both of PostgreSQL's
// layouts, as in deparse.h.
#pragma once

#include <string>
#include <vector>

#include "sql/catalog/inventory.h"

namespace hotshard::sql {

struct IndexColumn {
  Column column{};     ///< as the index has it
  int32_t attnum = 0;  ///< in the table; 0 for an expression
  std::string text{};  ///< marked
  std::string operator_class{};
  int32_t options = 0;  ///< as indoption
};

struct IndexDefinition {
  std::string method = "btree";
  std::vector<IndexColumn> columns{};  ///< none for an index of which only the name was stored
  size_t key_count = 0;                ///< the rest are INCLUDE's
  std::string predicate{};             ///< marked
  std::string text{};                  ///< marked
};

IndexDefinition index_definition(Inventory& inventory, const DescribedRelation& index);
/// Marked.
std::string constraint_definition(Inventory& inventory, const Table& table,
                                  const TableConstraint& constraint);
/// Marked. `table` is null for a domain's.
std::string default_definition(Inventory& inventory, const Table* table, const Column& column);
/// Marked.
std::string check_definition(Inventory& inventory, const Table& table,
                             const TableConstraint& check);
std::string check_definition(Inventory& inventory, const Domain& domain, const DomainCheck& check);
std::string partition_key_definition(Inventory& inventory, const Table& table);
std::string partition_bound_definition(const Table& parent, const PartitionBound& bound);
/// The test that the rows of a partition pass. Empty for any other table.
std::string partition_condition(Inventory& inventory, const Table& table);

}  // namespace hotshard::sql
