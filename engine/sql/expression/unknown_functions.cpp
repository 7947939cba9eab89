#include "sql/expression/unknown_functions.h"

#include <algorithm>

#include "base/text.h"
#include "functions/registry.h"
#include "sql/expression/function_names.h"

namespace hotshard::sql {
namespace {

constexpr std::string_view lacking_prefixes[] = {
    "json",  "array_", "xml",   "pg_",    "has_",          "ts_",      "lo_",
    "txid_", "inet_",  "enum_", "range_", "uuid_extract_", "unicode_", "set_"};
constexpr std::string_view lacking_suffixes[] = {"range", "_tsquery", "_to_xml", "_description"};
constexpr std::string_view lacking_names[] = {
    "current_query", "normalize", "is_normalized", "to_ascii", "parse_ident", "to_tsvector",
    "setweight",     "xpath",     "xpath_exists",  "isempty",  "lower_inf",   "upper_inf",
    "host",          "hostmask",  "netmask",       "network",  "masklen",     "broadcast",
    "family",        "abbrev",    "point",         "box",      "circle",      "polygon"};

}  // namespace

void refuse_if_postgres_has(Binder& binder, std::string_view name) {
  if (std::ranges::contains(lacking_names, name) ||
      std::ranges::any_of(lacking_prefixes,
                          [&](std::string_view part) { return name.starts_with(part); }) ||
      std::ranges::any_of(lacking_suffixes,
                          [&](std::string_view part) { return name.ends_with(part); })) {
    binder.unsupported(concat("the function ", name));
  }
}

void fail_unknown_function(Binder& binder, std::string_view name, const ExpressionIds& arguments) {
  Suggestion suggestion(name);
  for (const Function& function : builtin_functions().all()) {
    if (function.name[0] >= 'a' && function.name[0] <= 'z') suggestion.consider(function.name);
  }
  suggestion.consider_all(rewritten_functions);
  for (const auto& aggregate : aggregate_functions) suggestion.consider(aggregate.name);
  for (const auto& window : window_functions) suggestion.consider(window.name);
  try {
    binder.build.fail_no_overload(name, arguments);
  } catch (SqlError& error) {
    if (!std::ranges::contains(rewritten_functions, name)) error.hint = suggestion.hint();
    throw;
  }
}

}  // namespace hotshard::sql
