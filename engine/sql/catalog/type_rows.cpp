// The base relations that tell of types, collations and functions.
#include <algorithm>

#include "base/quoting.h"
#include "sql/catalog/base_rows.h"
#include "sql/catalog/definitions.h"
#include "sql/catalog/deparse.h"
#include "sql/catalog/function_text.h"
#include "sql/opaque_use.h"
#include "types/definition.h"

namespace hotshard::sql {

void type_rows(BaseRows& rows) {
  Inventory& inventory = rows.inventory;
  for (const DescribedType& type : inventory.types()) {
    const Column none;
    const Column& base = type.domain != nullptr ? type.domain->base : none;
    const std::string& schema = type.name.schema;
    const bool is_array = type.element != 0 && type.length < 0;
    const TypeId id = type.declared.id;
    rows.add({type.oid,
              type.name.name,
              inventory.schema_oid(schema),
              type.length,
              type.letters[0],
              type.letters[1],
              facts_of(id).is_preferred || id == TypeId::oid,
              type.relation,
              type.element,
              type.array,
              type.letters[2],
              type.letters[3],
              base.not_null,
              type.domain != nullptr ? inventory.type_of(base).oid : 0,
              typmod_of(base),
              type.collation,
              unless_empty(
                  base.default_sql ? node_tree(default_definition(inventory, nullptr, base)) : ""),
              schema,
              type.is_visible,
              type.shown,
              is_array                 ? "ARRAY"
              : schema != "pg_catalog" ? "USER-DEFINED"
                                       : type.shown});
  }
}

void label_rows(BaseRows& rows) {
  for (const DescribedType& type : rows.inventory.types()) {
    for (size_t order = 0; const EnumLabel& label : definition_of(type.declared).labels)
      rows.add({rows.inventory.note(type.oid, label_key(label.place)).oid, type.oid, ++order,
                label.name});
  }
}

void collation_rows(BaseRows& rows) {
  rows.add({default_collation_oid, "default", 'd', {}});
  rows.add({950, "C", 'c', "C"});
  rows.add({951, "POSIX", 'c', "POSIX"});
  std::map<uint32_t, std::string> declared;
  for (const auto& [name, table] : rows.inventory.catalog.tables) {
    for (const Column& column : table->columns) {
      if (column.opaque_type.starts_with(collation_prefix))
        declared[rows.inventory.collation_of(column)] =
            column.opaque_type.substr(collation_prefix.size());
    }
  }
  for (const auto& [oid, name] : declared) rows.add({oid, name, 'c', name});
}

void function_rows(BaseRows& rows) {
  Inventory& inventory = rows.inventory;
  for (const DescribedFunction& described : inventory.functions()) {
    const SqlFunction& function = *described.function;
    const FunctionText text = function_text(inventory, described);
    std::vector<uint32_t> inputs;
    for (const FunctionSlot& slot : function.parameters)
      inputs.push_back(inventory.type_of(slot).oid);
    const bool has_modes = std::ranges::count(text.modes, "i") < std::ssize(text.modes);
    const bool has_names = std::ranges::count(text.names, "") < std::ssize(text.names);
    std::string settings;
    if (function.search_path)
      settings = array_text({{"search_path=" + join(*function.search_path, ", ")}});
    rows.add({described.oid,
              described.name.name,
              inventory.schema_oid(described.name.schema),
              function.is_variadic ? inventory.type_of(function.parameters.back()).element : 0,
              function.is_strict,
              function.returns_set,
              text.volatility,
              inputs.size(),
              inputs.size() - function.required,
              text.result_oid,
              vector_text(inputs),
              unless_empty(has_modes ? array_text(text.type_oids) : ""),
              unless_empty(has_modes ? array_text(text.modes) : ""),
              unless_empty(has_names ? array_text(text.names) : ""),
              function.body.value_or(""),
              unless_empty(text.standard_body),
              unless_empty(settings),
              described.name.schema,
              described.is_visible,
              text.arguments,
              text.identity_arguments,
              text.result,
              text.definition,
              array_text(text.defaults)});
  }
}

}  // namespace hotshard::sql
