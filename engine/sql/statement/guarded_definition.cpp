#include "sql/statement/guarded_definition.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "sql/parse/parse_tree.h"
#include "sql/parse/tokens.h"

namespace hotshard::sql {
namespace {

constexpr std::pair<std::string_view, std::string_view> conditions[] = {
    {"duplicate_column", "42701"}, {"duplicate_function", "42723"}, {"duplicate_object", "42710"},
    {"duplicate_schema", "42P06"}, {"duplicate_table", "42P07"},    {"undefined_column", "42703"},
    {"undefined_object", "42704"}, {"undefined_table", "42P01"}};

[[noreturn]] void refuse() {
  throw SqlError{.code = "0A000",
                 .message = "DO with PL/pgSQL is not supported",
                 .hint =
                     "A block may only hold one CREATE, ALTER or DROP, and ignore errors such as "
                     "duplicate_object.",
                 .position = 0};
}

std::string body_of(std::string_view statement) {
  const ParseTree tree{std::string(statement)};
  std::string body;
  for (const DefElem* option : Items<DefElem>(as<DoStmt>(tree.root()).args)) {
    if (view_of(option->defname) == "as") {
      body = literal_text(option->arg);
    } else if (literal_text(option->arg) != "plpgsql") {
      refuse();
    }
  }
  return body;
}

}  // namespace

GuardedDefinition read_guarded_definition(std::string_view statement) {
  const std::string body = body_of(statement);
  const Tokens tokens(body);
  size_t at = 0;
  const auto take = [&](std::string_view word) {
    const bool is_next = to_lower(tokens[at].text) == word;
    at += is_next ? 1 : 0;
    return is_next;
  };
  if (!take("begin") || !tokens[at].is_any({Keyword::create, Keyword::alter, Keyword::drop}))
    refuse();
  const uint32_t start = tokens[at].offset;
  at = tokens.find(at, {';'});
  GuardedDefinition definition{body.substr(start, tokens[at].offset - start)};
  if (!take(";")) refuse();
  for (const bool has_handlers = take("exception"); has_handlers && take("when");) {
    for (bool has_more = true; has_more; has_more = take("or")) {
      const auto* condition =
          std::ranges::find_if(conditions, [&](const auto& each) { return take(each.first); });
      if (condition == std::end(conditions)) refuse();
      definition.ignored_codes.push_back(condition->second);
    }
    if (!take("then") || (take("null") && !take(";"))) refuse();
  }
  if (!take("end")) refuse();
  take(";");
  if (at < tokens.size()) refuse();
  return definition;
}

}  // namespace hotshard::sql
