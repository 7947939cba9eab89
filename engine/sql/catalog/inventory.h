// The relations, types, functions and schemas that a session can see, as PostgreSQL's catalogs
// count them: an index or a composite type is a relation too, and each table has a row type.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/notes.h"
#include "catalog/objects.h"
#include "sql/statement.h"

namespace hotshard::sql {

// PostgreSQL's own numbers.
inline constexpr uint32_t owner_oid = 10;
inline constexpr uint32_t pg_catalog_oid = 11;
inline constexpr uint32_t default_collation_oid = 100;

struct Described {
  uint32_t oid = 0;
  QualifiedName name{};
  bool is_visible = true;  ///< its name alone finds it
  /// As regclass and its kin print it.
  std::string shown{};
};

struct DescribedRelation : Described {
  char kind = 'r';               ///< as relkind
  const Table* table = nullptr;  ///< also of an index
  const View* view = nullptr;    ///< also of a materialized view
  const Sequence* sequence = nullptr;
  const TableConstraint* key = nullptr;  ///< of a unique index
  uint32_t owner = 0;                    ///< whose notes tell of it
  NoteKey note{};
  Type composite{};

  [[nodiscard]] bool is_index() const { return kind == 'i' || kind == 'I'; }
  [[nodiscard]] bool is_table() const { return table != nullptr && !is_index(); }
};

struct DescribedType : Described {
  /// typtype, typcategory, typalign and typstorage.
  std::string letters = "bUix";
  int32_t length = -1;
  uint32_t array = 0;
  uint32_t element = 0;
  uint32_t relation = 0;
  uint32_t collation = 0;
  const Domain* domain = nullptr;
  Type declared{};
};

struct DescribedFunction : Described {
  const SqlFunction* function = nullptr;
};

class Inventory {
 public:
  /// With a name, it has only the relations of that name, in any schema, and so is quick to make.
  Inventory(const BindContext& bind_context, const Catalog& described, std::string only_name = "")
      : context(bind_context), catalog(described), only_name_(std::move(only_name)) {}

  // Each list is made when it is first asked for.
  const std::vector<DescribedRelation>& relations();
  const std::vector<DescribedType>& types();
  const std::vector<DescribedFunction>& functions();
  [[nodiscard]] std::vector<Described> schemas() const;
  /// All that a value of that type, regclass or one of its kin, can name.
  std::vector<Described> named_by(TypeId type);

  [[nodiscard]] uint32_t schema_oid(const std::string& schema) const;
  /// Null if there is none.
  const DescribedRelation* relation(uint32_t oid);
  const DescribedType& type_of(const Column& column);
  const DescribedType& type_of(const FunctionSlot& slot);
  /// As format_type, with its modifier.
  std::string type_text(const Column& column);
  uint32_t collation_of(const Column& column);
  /// Not of an index. A column's attnum is its storage id plus 1.
  [[nodiscard]] static std::vector<Column> columns_of(const DescribedRelation& relation);
  [[nodiscard]] const Note& note(uint32_t owner, const NoteKey& key) const {
    return find_note(catalog, owner, key);
  }

  const BindContext& context;
  const Catalog& catalog;

 private:
  [[nodiscard]] bool can_see(const QualifiedName& name) const;
  [[nodiscard]] bool is_wanted(const std::string& relation) const {
    return only_name_.empty() || only_name_ == relation;
  }
  void add_type(DescribedType type);
  void add_builtin_types();
  void add_opaque_type(const Column& column);
  const DescribedType& type_with_oid(uint32_t oid);

  std::string only_name_;
  std::vector<DescribedRelation> relations_;
  std::vector<DescribedType> types_;
  std::vector<DescribedFunction> functions_;
  std::map<uint32_t, uint32_t> relation_places_;  ///< by oid
};

/// PostgreSQL keeps no DEFAULT NULL, unless it overrides a domain's or has a modifier to apply.
bool has_default(const Column& column);
int32_t typmod_of(const Column& column);
/// Quoted where it has to be.
std::string qualified_text(const QualifiedName& name);

}  // namespace hotshard::sql
