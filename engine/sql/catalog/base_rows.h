// The rows of the relations that base_relations.cpp declares: a cell for each supplied column.
#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/catalog/inventory.h"
#include "sql/catalog/relation_specs.h"

namespace hotshard::sql {

// The oids of the catalogs themselves, by which pg_depend and pg_description tell an object's kind.
inline constexpr uint32_t pg_type_oid = 1247;
inline constexpr uint32_t pg_proc_oid = 1255;
inline constexpr uint32_t pg_class_oid = 1259;
inline constexpr uint32_t pg_attrdef_oid = 2604;
inline constexpr uint32_t pg_constraint_oid = 2606;
inline constexpr uint32_t pg_namespace_oid = 2615;
inline constexpr uint32_t pg_rewrite_oid = 2618;

/// NULL, a whole number, or text that is borrowed until the row has been added. The column's type
/// reads it.
struct Cell {
  Cell() = default;
  Cell(std::integral auto whole) : number(whole), kind(Kind::number) {}
  /// A letter.
  Cell(char letter) : number(letter), kind(Kind::letter) {}
  Cell(std::string_view view) : text(view), kind(Kind::text) {}
  Cell(const std::string& string) : Cell(std::string_view(string)) {}
  Cell(const char* string) : Cell(std::string_view(string)) {}

  enum class Kind : uint8_t { null, number, letter, text };
  std::string_view text{};
  int64_t number = 0;
  Kind kind = Kind::null;
};

inline Cell unless_empty(const std::string& text) { return text.empty() ? Cell() : Cell(text); }

class BaseRows {
 public:
  BaseRows(Inventory& described, const RelationSpec& spec);

  void add(std::initializer_list<Cell> row);

  Inventory& inventory;
  std::vector<ColumnSpec> columns;  ///< the supplied ones
  std::vector<Value> cells;         ///< row by row
};

/// With a blank between them, as an int2vector has them.
std::string vector_text(std::span<const uint32_t> numbers);
/// The attnums of those storage ids as an array. Empty for none.
std::string attnums_text(std::span<const uint32_t> storage_ids);

// In relation_rows.cpp.
void class_rows(BaseRows& rows);
void attribute_rows(BaseRows& rows);
void default_rows(BaseRows& rows);
void inheritance_rows(BaseRows& rows);
void partitioning_rows(BaseRows& rows);
void sequence_rows(BaseRows& rows);
void rule_rows(BaseRows& rows);

// In key_rows.cpp.
void constraint_rows(BaseRows& rows);
void index_rows(BaseRows& rows);
void operator_class_rows(BaseRows& rows);
/// Of a partition's index that is part of its parent's. 0 for any other relation.
uint32_t parent_index(Inventory& inventory, const DescribedRelation& index);
uint32_t access_method_oid(std::string_view name);
/// `name` is empty for the default one.
uint32_t operator_class_oid(Inventory& inventory, const Column& column, std::string_view method,
                            std::string_view name);

// In type_rows.cpp.
void type_rows(BaseRows& rows);
void label_rows(BaseRows& rows);
void collation_rows(BaseRows& rows);
void function_rows(BaseRows& rows);

// In object_rows.cpp.
void description_rows(BaseRows& rows);
void dependency_rows(BaseRows& rows);

}  // namespace hotshard::sql
