#include "leader/socket/socket_replies.h"

#include <utility>

#include "sql/parse/tokens.h"

namespace hotshard {
namespace {

constexpr std::string_view reported_settings[] = {
    "application_name",  "client_encoding",
    "DateStyle",         "default_transaction_read_only",
    "integer_datetimes", "IntervalStyle",
    "is_superuser",      "server_encoding",
    "server_version",    "standard_conforming_strings",
    "TimeZone"};

/// Of all notices, PostgreSQL gives a code only to those of IF NOT EXISTS.
std::string notice_code(std::string_view message) {
  if (!message.ends_with("already exists, skipping")) return "00000";
  if (message.starts_with("relation")) return "42P07";
  if (message.starts_with("schema")) return "42P06";
  return message.starts_with("column") ? "42701" : "42710";
}

void write_notices(JsonWriter& json, const RunningStatement& statement) {
  const auto list = json.array("notices");
  const auto write = [&](std::string_view severity, const SqlError& notice) {
    const auto object = json.object();
    json.string("severity", severity);
    write_error(json, notice);
  };
  if (statement.notices.empty() && statement.warnings.empty()) return;
  const std::string least = sql::to_lower(statement.settings.show("client_min_messages"));
  if (least == "error") return;
  for (const SqlError& warning : statement.warnings) write("WARNING", warning);
  if (least == "warning") return;
  for (const std::string& message : statement.notices)
    write("NOTICE", {notice_code(message), message});
}

}  // namespace

std::string reported_name(std::string_view name) {
  for (const std::string_view reported : reported_settings) {
    if (sql::to_lower(reported) == name) return std::string(reported);
  }
  return std::string(name);
}

void write_database_command(JsonWriter& json, const DatabaseCommand& command) {
  const auto object = json.object("database");
  json.string("name", command.name);
  json.string("action", command.drops ? "drop" : "create");
  json.string("template", command.model);
  json.raw("mayBeMissing", command.may_be_missing ? "true" : "false");
  json.raw("force", command.forces ? "true" : "false");
}

void post_socket_result(const RunningStatement& statement) {
  statement.replies.post("result", [&](JsonWriter& json) {
    json.string("command", statement.tag);
    json.integer("affectedRows", statement.affected_rows);
    json.integer("rowCount", static_cast<int64_t>(statement.result.row_count()));
    write_notices(json, statement);
    if (statement.tag == "ROLLBACK" || statement.tag.starts_with("CLOSE")) {
      const auto open = json.array("cursors");
      for (const auto& [name, entry] : statement.session.cursors.all()) json.string({}, name);
    }
    if (statement.for_server) statement.for_server(json);
  });
}

void post_status(Session& session, Replies& replies) {
  Session::Remote& told = session.remote;
  const char status = !session.in_block()           ? 'I'
                      : session.in_implicit_block() ? 'i'
                      : session.has_failed()        ? 'E'
                                                    : 'T';
  Settings settings = session.settings();
  if (std::exchange(told.status, status) == status && told.settings == settings) return;
  replies.post("status", [&](JsonWriter& json) {
    json.string("status", {&status, 1});
    const auto changed = json.object("settings");
    for (const std::string_view name : reported_settings) {
      const std::string value = settings.show(name);
      if (!told.settings || value != told.settings->show(name)) json.string(name, value);
    }
  });
  told.settings = std::move(settings);
}

void post_state(Session& session, Replies& replies) {
  if (!session.database().is_saved()) return;
  if (const std::optional<std::string> state = session.take_state())
    replies.post("state", [&](JsonWriter& json) { json.string("state", *state); });
}

}  // namespace hotshard
