// Types as SQL spells them.
#pragma once

#include <optional>
#include <string>

#include "sql/names.h"
#include "sql/parse/parse_tree.h"

namespace hotshard::sql {

struct Binder;

struct DeclaredType {
  Type type;
  /// The spelling of a type that Hotshard lacks. A column holds its values as text.
  std::string opaque{};
  bool is_serial = false;
};

/// Fails with 42704 for a name that is no type at all.
DeclaredType read_type(const TypeName& name, const SearchPath& path);
/// The same for a cast. A column holds regclass and its kin as text, but an expression has them.
DeclaredType read_value_type(const TypeName& name, const SearchPath& path);
/// The row type of a list of ColumnDefs. A field of a type that Hotshard lacks fails with 0A000.
/// Only with a binder may a field be of a domain with constraints.
Type read_row_type(const List* columns, const SearchPath& path, const Binder* of_domains = nullptr);
/// Nothing if one of its columns is of a type that Hotshard lacks.
std::optional<Type> row_type_of(const Catalog& catalog, const QualifiedName& name);
/// The last two parts of a name that is written as a list.
QualifiedName qualified_name(const List* names);
/// The type of a function that is a cast, such as date(x).
std::optional<TypeId> type_of_cast_function(std::string_view name);

}  // namespace hotshard::sql
