#include "sql/catalog/base_rows.h"

#include <algorithm>

#include "base/error.h"
#include "base/interrupt.h"
#include "sql/parse/parse_tree.h"
#include "sql/parse/tokens.h"

extern "C" {
#include <common/keywords.h>
}

namespace hotshard::sql {
namespace {

void schema_rows(BaseRows& rows) {
  for (const Described& schema : rows.inventory.schemas()) rows.add({schema.oid, schema.name.name});
}

void setting_rows(BaseRows& rows) {
  constexpr std::string_view capitalised[] = {"DateStyle", "IntervalStyle", "TimeZone"};
  // SHOW ALL leaves these out, as they have no effect, but clients look for them here.
  std::string_view inert =
      "application_name client_encoding client_min_messages integer_datetimes "
      "max_identifier_length max_index_keys server_encoding server_version server_version_num";
  std::vector<SettingDescription> all = describe_settings();
  while (!inert.empty()) all.push_back({take_word(inert), ""});
  for (auto [name, description] : all) {
    for (const std::string_view spelling : capitalised) {
      if (to_lower(spelling) == name) name = spelling;
    }
    rows.add({name, rows.inventory.context.settings.show(name), description});
  }
}

void keyword_rows(BaseRows& rows) {
  for (int i = 0; i < ScanKeywords.num_keywords; ++i)
    rows.add({GetScanKeyword(i, &ScanKeywords), "UCTR"[ScanKeywordCategories[i]]});
}

constexpr std::pair<std::string_view, void (*)(BaseRows&)> suppliers[] = {
    {"pg_attrdef", default_rows},
    {"pg_attribute", attribute_rows},
    {"pg_class", class_rows},
    {"pg_collation", collation_rows},
    {"pg_constraint", constraint_rows},
    {"pg_depend", dependency_rows},
    {"pg_description", description_rows},
    {"pg_enum", label_rows},
    {"pg_get_keywords()", keyword_rows},
    {"pg_index", index_rows},
    {"pg_inherits", inheritance_rows},
    {"pg_namespace", schema_rows},
    {"pg_opclass", operator_class_rows},
    {"pg_partitioned_table", partitioning_rows},
    {"pg_proc", function_rows},
    {"pg_rewrite", rule_rows},
    {"pg_sequence", sequence_rows},
    {"pg_settings", setting_rows},
    {"pg_type", type_rows}};

Value value_of(const Cell& cell, Type type) {
  switch (cell.kind) {
    case Cell::Kind::null: return {};
    case Cell::Kind::letter: return std::string(1, static_cast<char>(cell.number));
    case Cell::Kind::text: return parse_value(cell.text, type);
    case Cell::Kind::number: break;
  }
  return is_float(type.id) ? Value(double{static_cast<float>(cell.number)}) : Value(cell.number);
}

}  // namespace

BaseRows::BaseRows(Inventory& described, const RelationSpec& spec) : inventory(described) {
  for (const ColumnSpec& column : spec.columns) {
    if (column.is_supplied()) columns.push_back(column);
  }
  for (const auto& [name, supply] : suppliers) {
    if (name == spec.name.name) supply(*this);
  }
  if (!inventory.context.session_rows) return;
  for (const std::optional<std::string>& text : inventory.context.session_rows(spec.name.name))
    cells.push_back(text ? parse_value(*text, columns[cells.size() % columns.size()].type)
                         : Value());
}

void BaseRows::add(std::initializer_list<Cell> row) {
  ensure(row.size() == columns.size(), "a cell for each supplied column");
  count_work(row.size());
  for (size_t i = 0; const Cell& cell : row) cells.push_back(value_of(cell, columns[i++].type));
}

std::string vector_text(std::span<const uint32_t> numbers) {
  std::string text;
  for (const uint32_t number : numbers) text += concat(text.empty() ? "" : " ", number);
  return text;
}

std::string attnums_text(std::span<const uint32_t> storage_ids) {
  std::string text;
  for (const uint32_t id : storage_ids) text += concat(text.empty() ? '{' : ',', id + 1);
  return text.empty() ? text : text + '}';
}

}  // namespace hotshard::sql
