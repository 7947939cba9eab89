#include "sql/catalog/relation_specs.h"

#include <algorithm>

#include "types/parse.h"
#include "types/text/ascii.h"

namespace hotshard::sql {
namespace {

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
  return taken;
}

void read_specs(std::vector<RelationSpec>& specs, const char* schema, std::string_view text) {
  while (!text.empty()) {
    std::string_view rest = take_until(text, "\n\n");
    RelationSpec& spec = specs.emplace_back(QualifiedName{schema, std::string(take_word(rest))});
    spec.oid = parse_integer(take_word(rest), TypeId::int4).value_or(0);
    while (rest.contains(';')) {
      std::string_view column = take_until(rest, ";");
      const std::string_view name = take_word(column);
      const Type type = spec_type(take_word(column));
      spec.columns.push_back({name, type, column});
    }
    spec.from = ascii::trim(rest);
  }
}

}  // namespace

std::string_view take_word(std::string_view& text) {
  text = ascii::trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \n"));
  text = ascii::trim(text.substr(word.size()));
  return word;
}

Type spec_type(std::string_view name) {
  if (name.ends_with("[]")) return array_of(spec_type(name.substr(0, name.size() - 2)));
  return {find_type(name).value_or(TypeId::unknown)};
}

std::span<const RelationSpec> relation_specs() {
  static const std::vector<RelationSpec> all = [] {
    std::vector<RelationSpec> specs;
    for (const std::string_view text :
         {base_relations, derived_relations, session_relations, empty_relations})
      read_specs(specs, "pg_catalog", text);
    read_specs(specs, "information_schema", information_schema_relations);
    return specs;
  }();
  return all;
}

const RelationSpec* find_relation_spec(const QualifiedName& written) {
  const QualifiedName name{written.schema.empty() ? "pg_catalog" : written.schema, written.name};
  const auto found = std::ranges::find(relation_specs(), name, &RelationSpec::name);
  return found == relation_specs().end() ? nullptr : &*found;
}

}  // namespace hotshard::sql
