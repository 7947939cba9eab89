// Statements that dumps hold and that have no effect here. They are known by their first words,
// since each warehouse has its own syntax for the rest.
#include "base/text.h"
#include "sql/dialect.h"
#include "sql/tokens.h"

namespace hotshard::sql {

bool is_restoring_dump(const Settings& settings) {
  return is_listed(to_lower(settings.show("check_function_bodies")), "false off");
}

std::optional<std::string> ignored_statement(std::string_view sql) {
  constexpr size_t words_needed = 8;
  const Tokens head(sql, words_needed);
  const Token& first = head[0];
  if (first.is("\\")) return concat("the psql command \\", head[1].text);
  if (first.is_any("grant revoke") || head.match(0, "comment on")) return to_upper(first.text);
  if (first.is("do") && sql.contains("pg_settings") && sql.contains("'yb_")) return "DO";
  if (first.is("select")) {
    size_t call = head.match(1, "* from") ? 3 : 1;
    if (head.match(call, "pg_catalog .")) call += 2;
    const std::string name = head[call].value();
    const bool is_dump_call =
        name == "setval" || name.starts_with("binary_upgrade_") || name.starts_with("pg_restore_");
    return is_dump_call && head[call + 1].is("(") ? std::optional(name) : std::nullopt;
  }
  if (!first.is_any("create alter drop")) return std::nullopt;
  if (head[1].is_any("sequence extension role user group tablegroup tablespace language procedural "
                     "statistics")) {
    return to_upper(concat(first.text, ' ', head[1].text));
  }
  if (head.match(0, "alter default privileges")) return "ALTER DEFAULT PRIVILEGES";
  if (!first.is("alter")) return std::nullopt;
  // A dump also gives owners to sequences and partitions, which are not created here.
  const Tokens all(sql);
  if (all.size() > 3 && all.match(all.size() - 3, "owner to") && all.find(0, ",") == all.size()) {
    return "OWNER TO";
  }
  return std::nullopt;
}

}  // namespace hotshard::sql
