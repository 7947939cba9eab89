// The relations of pg_catalog and information_schema, declared as text.
//
// A declaration is a line with the name and PostgreSQL's oid, then the columns, then perhaps a FROM
// with the rest of a query. A blank line ends it. Each column is its name, its type, its value and
// a semicolon. The value is one of these:
//
//   an expression   over the FROM, or else over the supplied columns
//   *               the FROM's column of that name, or else the next one that base_rows.h supplies
//   +               supplied too, but seen only by this SQL and by the catalog functions
//   nothing         NULL
//
// A relation with no FROM and no supplied column is empty. A last column `$order` is hidden, and is
// for customary_order.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"

namespace hotshard::sql {

extern const std::string_view base_relations;
extern const std::string_view derived_relations;
extern const std::string_view empty_relations;
extern const std::string_view session_relations;
extern const std::string_view information_schema_relations;

struct ColumnSpec {
  std::string_view name;
  Type type;
  std::string_view value;

  [[nodiscard]] bool is_hidden() const { return value == "+"; }
  [[nodiscard]] bool is_supplied() const { return value == "*" || is_hidden(); }
};

struct RelationSpec {
  QualifiedName name;  ///< that of a function with no parameters ends in ()
  uint32_t oid = 0;
  std::vector<ColumnSpec> columns{};
  std::string_view from{};
};

std::span<const RelationSpec> relation_specs();
/// Null if there is none. Those of pg_catalog need no schema.
const RelationSpec* find_relation_spec(const QualifiedName& written);

/// Removes and returns what stands before the next blank or line break.
std::string_view take_word(std::string_view& text);
/// A built-in type's name, perhaps with [].
Type spec_type(std::string_view name);

}  // namespace hotshard::sql
