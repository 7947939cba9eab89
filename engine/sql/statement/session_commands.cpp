#include "sql/statement/session_commands.h"

#include <algorithm>

#include "base/quoting.h"
#include "sql/parse/tokens.h"
#include "sql/warehouse/dialect.h"

namespace hotshard::sql {
namespace {

constexpr std::string_view vendor_settings[] = {"default_tablespace",
                                                "default_table_access_method",
                                                "default_with_oids",
                                                "escape_string_warning",
                                                "query_group",
                                                "enable_case_sensitive_identifier",
                                                "role",
                                                "session_authorization",
                                                "allow_system_table_mods",
                                                "optimizer",
                                                "jit",
                                                "statement_mem",
                                                "default_toast_compression",
                                                "default_statistics_target",
                                                "temp_buffers",
                                                "effective_cache_size",
                                                "geqo",
                                                "plan_cache_mode",
                                                "constraint_exclusion",
                                                "join_collapse_limit",
                                                "from_collapse_limit",
                                                "hash_mem_multiplier"};

constexpr std::string_view vendor_setting_prefixes[] = {
    "gp_",     "yb_",        "ybd_",          "citus.", "hg_",
    "enable_", "optimizer_", "max_parallel_", "log_",   "wlm_"};

/// One that PostgreSQL or a warehouse has, and that changes no answer. A name that is nearly one of
/// Hotshard's is taken for a mistake.
bool is_vendor_setting(std::string_view name) {
  if (std::ranges::contains(vendor_settings, name)) {
    return true;
  }
  if (!name.ends_with("_cost") &&
      std::ranges::none_of(vendor_setting_prefixes,
                           [&](std::string_view prefix) { return name.starts_with(prefix); })) {
    return false;
  }
  try {
    static_cast<void>(Settings().show(name));
    return false;
  } catch (const SqlError& error) {
    return error.hint.empty();
  }
}

/// Those of the vendors' settings that would change an answer or a privilege, with the values
/// under which they would not, between bars.
struct BindingSetting {
  std::string_view name;
  std::string_view harmless;
};

constexpr BindingSetting binding_settings[] = {{"role", "|none|hotshard|"},
                                               {"session_authorization", "|hotshard|"},
                                               {"default_with_oids", "|false|off|"},
                                               {"enable_numeric_rounding", "|true|on|"},
                                               {"gp_select_invisible", "|false|off|"},
                                               {"yb_read_time", "|0|"}};

void refuse_binding_setting(const SetCommand& command) {
  for (const auto& [name, harmless] : binding_settings) {
    if (name == command.name && command.value &&
        !harmless.contains(concat('|', to_lower(*command.value), '|'))) {
      unsupported(concat("SET ", name, " = ", *command.value));
    }
  }
}

/// The grammar names each mode after its setting.
std::vector<SetCommand> modes_of(const List* options, std::string_view prefix = "") {
  std::vector<SetCommand> modes;
  for (const DefElem* option : Items<DefElem>(options))
    modes.push_back({concat(prefix, option->defname), literal_text(option->arg)});
  return modes;
}

// PostgreSQL's numbers for the modes of LOCK TABLE, which grow with their strength.
constexpr int row_exclusive_mode = 3;
constexpr int share_mode = 5;

}  // namespace

void bind_setting(SetCommand command, const Settings& settings, BoundStatement& statement) {
  // A dump starts so, and the queries that follow it in the session should still find its tables.
  // Its call of set_config comes before anything else tells that it is a dump.
  if (command.name == "search_path" && command.value == "" && !settings.login.is_remote &&
      (command.answers || is_restoring_dump(settings))) {
    statement.notices.emplace_back("an empty search_path has no effect here");
    return;
  }
  if (!is_vendor_setting(command.name)) {
    statement.command = std::move(command);
    return;
  }
  if (!is_restoring_dump(settings)) refuse_binding_setting(command);
  statement.notices.push_back(concat("the setting ", command.name, " has no effect here"));
}

void bind_set(const VariableSetStmt& syntax, const Settings& settings, BoundStatement& statement) {
  using Kind = TransactionCommand::Kind;
  if (syntax.kind == VAR_SET_CURRENT) unsupported("SET FROM CURRENT");
  if (syntax.kind == VAR_SET_MULTI) {
    if (view_of(syntax.name) == "TRANSACTION SNAPSHOT") unsupported("SET TRANSACTION SNAPSHOT");
    const bool is_default = view_of(syntax.name) != "TRANSACTION";
    TransactionCommand command{.kind = is_default ? Kind::set_default_modes : Kind::set_modes,
                               .modes = modes_of(syntax.args, is_default ? "default_" : "")};
    for (SetCommand& mode : command.modes) mode.local = syntax.is_local;
    statement.command = std::move(command);
    return;
  }
  SetCommand command{.name = syntax.kind == VAR_RESET_ALL ? "all" : to_lower(syntax.name),
                     .local = syntax.is_local};
  if (syntax.kind == VAR_SET_VALUE) {
    std::vector<std::string> values = names_of(syntax.args);
    for (std::string& value : values) {
      if (command.name == "search_path" && value != to_lower(value))
        value = quote_identifier(value);
    }
    command.value = join(values, ", ");
    // SET TIME ZONE INTERVAL '+02:00' counts eastwards, and the bare string westwards.
    if (command.name == "timezone" && tag_of(Items(syntax.args)[0]) == T_TypeCast)
      command.value = concat("INTERVAL '", *command.value, '\'');
  }
  bind_setting(std::move(command), settings, statement);
}

void bind_transaction(const TransactionStmt& syntax, BoundStatement& statement) {
  using Kind = TransactionCommand::Kind;
  if (syntax.chain) unsupported("AND CHAIN");
  switch (syntax.kind) {
    case TRANS_STMT_BEGIN:
    case TRANS_STMT_START:
      statement.tag = "BEGIN";
      statement.command =
          TransactionCommand{.kind = Kind::begin, .modes = modes_of(syntax.options)};
      return;
    case TRANS_STMT_COMMIT:
      statement.tag = "COMMIT";
      statement.command = TransactionCommand{Kind::commit};
      return;
    case TRANS_STMT_ROLLBACK:
      statement.tag = "ROLLBACK";
      statement.command = TransactionCommand{Kind::rollback};
      return;
    case TRANS_STMT_SAVEPOINT:
      statement.command = TransactionCommand{Kind::save, syntax.savepoint_name};
      return;
    case TRANS_STMT_RELEASE:
      statement.command = TransactionCommand{Kind::release, syntax.savepoint_name};
      return;
    case TRANS_STMT_ROLLBACK_TO:
      statement.command = TransactionCommand{Kind::rollback_to, syntax.savepoint_name};
      return;
    default: unsupported("a prepared transaction");
  }
}

LockRequest lock_request(const LockStmt& syntax) {
  // The weaker modes only keep a table from vanishing under a reader, and the snapshot does that.
  if (syntax.mode < row_exclusive_mode) return LockRequest::none;
  return syntax.nowait ? LockRequest::at_once : LockRequest::in_turn;
}

void bind_lock(const Binder& binder, const LockStmt& syntax, BoundStatement& statement) {
  LockCommand lock;
  for (const RangeVar* relation : Items<RangeVar>(syntax.relations)) {
    const std::optional<QualifiedName> name =
        binder.search_path().find(written_name(binder.context, *relation));
    if (!name)
      binder.search_path().fail_missing(written_name(binder.context, *relation),
                                        relation->location);
    if (syntax.mode >= share_mode) lock.guarded.push_back(*name);
  }
  statement.tag = "LOCK TABLE";
  statement.command = std::move(lock);
}

}  // namespace hotshard::sql
