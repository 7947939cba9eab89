// Statements that dumps hold and that have no effect here. They are known by their first words,
// since each warehouse has its own syntax for the rest.
#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "sql/parse/tokens.h"
#include "sql/warehouse/dialect.h"

namespace hotshard::sql {

namespace {

/// By which Citus, Hologres and dumps manage what only a real cluster has.
constexpr std::string_view cluster_calls[] = {"master_add_node",
                                              "master_create_worker_shards",
                                              "rebalance_table_shards",
                                              "truncate_local_data_after_distributing_table",
                                              "update_distributed_table_colocation",
                                              "create_distributed_function",
                                              "alter_table_set_access_method",
                                              "hg_create_table_group",
                                              "hg_set_default_table_group",
                                              "hg_drop_table_group",
                                              "citus_add_node",
                                              "citus_set_coordinator_host",
                                              "citus_set_node_property",
                                              "citus_add_local_table_to_metadata",
                                              "citus_schema_distribute",
                                              "citus_rebalance_start"};

bool is_cluster_call(std::string_view name) {
  return std::ranges::contains(cluster_calls, name) || name.starts_with("binary_upgrade_") ||
         name.starts_with("pg_restore_");
}

/// psql's commands that run or skip a statement, run a program, or write a file, between bars.
constexpr std::string_view acting_commands =
    "|!|bind|bind_named|copy|crosstabview|g|gdesc|gexec|gset|gx|i|include|include_relative|ir"
    "|lo_export|lo_import|lo_unlink|o|out|parse|q|quit|r|reset|w|watch|write|";

/// What COMMENT ON can name here.
constexpr std::string_view commented_kinds[] = {"table",    "column", "view",       "materialized",
                                                "sequence", "index",  "constraint", "schema",
                                                "type",     "domain", "function"};

constexpr std::string_view own_roles[] = {"all", "current_role", "current_user", "session_user",
                                          "hotshard"};

/// A sample's script starts so. Any database but this one is missing.
bool drops_other_database(const Tokens& head) {
  return head.match(2, {Keyword::if_, Keyword::exists}) && head[4].value() != "hotshard";
}

bool is_acting_command(std::string_view line, const Tokens& tokens) {
  const std::string name = tokens[1].value();
  // YugabyteDB's dumps put their roles and tablespaces under conditions, and neither has an effect.
  if (name == "if" || name == "elif") return !line.contains("role") && !line.contains("tablespace");
  return acting_commands.contains(concat('|', name, '|'));
}

}  // namespace

bool is_restoring_dump(const Settings& settings) {
  const std::string checks = to_lower(settings.show("check_function_bodies"));
  return checks == "false" || checks == "off";
}

void refuse_if_it_matters(std::string_view sql, const Settings& settings) {
  const Tokens tokens(sql);
  const std::string second = tokens[1].value();
  if (tokens[0].is('\\') && is_acting_command(sql, tokens)) {
    throw SqlError{"0A000", concat("the psql command \\", second, " is not supported here"), "",
                   R"(The hotshard command runs \i and \copy.)", 0};
  }
  if (tokens[0].is('\\') && tokens[2].text == "AUTOCOMMIT" && second.ends_with("set") &&
      tokens[3].value() != "on")
    unsupported("turning psql's AUTOCOMMIT off", 0);
  if (settings.login.is_remote && tokens.match(0, {Keyword::alter, Keyword::database}) &&
      tokens[3].is(Keyword::rename))
    unsupported("ALTER DATABASE ... RENAME", 0);
  if (!tokens[0].is(Keyword::alter) || is_restoring_dump(settings)) return;
  const bool is_ours =
      tokens[1].is(Keyword::database) || (tokens[1].is_any({Keyword::role, Keyword::user}) &&
                                          std::ranges::contains(own_roles, tokens[2].value()));
  if (is_ours && tokens.find(2, {Keyword::set}) < tokens.size())
    unsupported(concat("ALTER ", to_upper(second), " ... SET"), 0);
}

std::optional<std::string> ignored_statement(std::string_view sql) {
  constexpr size_t words_needed = 8;
  const Tokens head(sql, words_needed);
  const Token& first = head[0];
  const std::string two_words = to_upper(concat(first.text, ' ', head[1].text));
  if (first.is('\\')) return concat("the psql command \\", head[1].text);
  if (first.is_any(
          {Keyword::grant, Keyword::revoke, Keyword::cluster, Keyword::reindex, Keyword::yflush}) ||
      (head.match(0, {Keyword::comment, Keyword::on}) &&
       !std::ranges::contains(commented_kinds, head[2].value())))
    return to_upper(first.text);
  if (head.match(0, {Keyword::security, Keyword::label}) ||
      (head.match(0, {Keyword::analyze, Keyword::compression}) && head[2].is_name()) ||
      (first.is(Keyword::vacuum) &&
       (head[1].is_any({Keyword::reindex, Keyword::recluster}) || head[2].is(Keyword::only)))) {
    return two_words;
  }
  if (first.is(Keyword::do_) && sql.contains("pg_settings") && sql.contains("'yb_")) return "DO";
  if (first.is_any({Keyword::select, Keyword::call})) {
    size_t call = head.match(1, {'*', Keyword::from}) ? 3 : 1;
    if (head.match(call, {Keyword::pg_catalog, '.'})) call += 2;
    const std::string name = head[call].value();
    return is_cluster_call(name) && head[call + 1].is('(') ? std::optional(name) : std::nullopt;
  }
  if (!first.is_any({Keyword::create, Keyword::alter, Keyword::drop})) return std::nullopt;
  if (head[1].is_any({Keyword::extension, Keyword::role, Keyword::user, Keyword::group,
                      Keyword::tablegroup, Keyword::tablespace, Keyword::language,
                      Keyword::procedural, Keyword::statistics, Keyword::policy,
                      Keyword::publication, Keyword::resource, Keyword::profile}) ||
      (head[1].is(Keyword::database) && (!first.is(Keyword::drop) || drops_other_database(head))) ||
      (head.match(0, {Keyword::alter, Keyword::index}) &&
       head.find(2, {Keyword::rename}) == head.size())) {
    return two_words;
  }
  // None of these can exist.
  const size_t kind = head[1].is_any({Keyword::external, Keyword::foreign}) ? 2 : 1;
  if (first.is(Keyword::drop) && head.match(kind + 1, {Keyword::if_, Keyword::exists}) &&
      (kind == 2 ||
       head[1].is_any({Keyword::procedure, Keyword::trigger, Keyword::rule, Keyword::aggregate}))) {
    return two_words;
  }
  if (head.match(0, {Keyword::alter, Keyword::default_, Keyword::privileges}))
    return "ALTER DEFAULT PRIVILEGES";
  if (!first.is(Keyword::alter)) return std::nullopt;
  // A dump also gives owners to what it has had to skip.
  const Tokens all(sql);
  if (all.size() > 3 && all.match(all.size() - 3, {Keyword::owner, Keyword::to}) &&
      all.find(0, {',', Keyword::rename}) == all.size()) {
    return "OWNER TO";
  }
  return std::nullopt;
}

}  // namespace hotshard::sql
