#include "leader/socket/socket_requests.h"

#include <algorithm>
#include <utility>

#include "base/quoting.h"
#include "leader/cursors/fetch.h"
#include "leader/jobs/jobs.h"
#include "leader/socket/socket_replies.h"
#include "sql/objects/prepared.h"
#include "sql/parse/statement_size.h"
#include "sql/parse/tokens.h"
#include "sql/statement/session_commands.h"
#include "types/time/time_scope.h"

namespace hotshard {
namespace {

void log_in(Host& host, Session& session, const Request& request) {
  // A zone's rules are read as it is set.
  const TimeScope time(TimeSettings(), 0, &host);
  session.log_in(request.login);
  // Clients count on the default of what they take it for.
  if (session.settings().warehouse != Warehouse::redshift)
    session.set("default_transaction_isolation", "read committed", false);
  for (const auto& [name, value] : request.settings) {
    BoundStatement bound;
    sql::bind_setting({sql::to_lower(name), value}, session.settings(), bound);
    if (const auto* command = std::get_if<SetCommand>(&bound.command))
      session.set(command->name, command->value, false);
  }
  session.log_in(request.login);
}

void prepare(Session& session, const std::string& name, std::string_view text,
             std::span<const ResultField> parameters) {
  auto prepared = std::make_shared<PreparedStatement>(
      name, concat("PREPARE ", quote_identifier(name), " AS ", text));
  prepared->added_bytes = prepared->sql.size() - text.size();
  for (const auto& [label, type] : parameters)
    prepared->parameters.push_back({.name = label, .type = type});
  if (!session.prepared.emplace(name, std::move(prepared)).second)
    fail("42P05", concat("prepared statement \"", name, "\" already exists"));
}

}  // namespace

void serve_socket(Host& host, Session& session, const Request& request, Replies& replies) {
  switch (request.type) {
    case RequestType::login: log_in(host, session, request); break;
    case RequestType::forget: session.prepared.erase(request.name); break;
    case RequestType::release: session.cursors.close(request.name); break;
    default: session.in_implicit_block() ? session.rollback() : session.fail_statement();
  }
  post_state(session, replies);
  post_status(session, replies);
  replies.post("done");
}

void check_syntax(std::span<const StatementText> texts, const Settings& settings) {
  const auto starts_with = [](const StatementText& text, std::string_view word) {
    return sql::Tokens(text.sql, 1)[0].value() == word;
  };
  if (texts.size() < 2 ||
      std::ranges::none_of(texts.first(texts.size() - 1), [&](const auto& text) {
        return starts_with(text, "commit") || starts_with(text, "end");
      }))
    return;
  for (const StatementText& text : texts) {
    // What follows may be in another dialect.
    const std::string lower = starts_with(text, "set") ? sql::to_lower(text.sql) : "";
    if (lower.contains("warehouse") || lower.contains("standard_conforming_strings")) return;
    try {
      check_statement_size(text.sql);
      const ParsedStatement parsed(text.sql, settings);
    } catch (SqlError& error) {
      if (error.code != "42601") continue;
      if (error.position >= 0) error.position += static_cast<int32_t>(text.offset);
      throw;
    }
  }
}

void describe(RunningStatement& statement, const ParsedStatement* parsed) {
  const Request& request = statement.request;
  Description description{std::vector<Type>(request.parameters.size())};
  if (parsed != nullptr)
    description = parsed->describe(statement.bind_context(*statement.catalog), statement.sql);
  std::vector<ResultField> parameters;
  for (const Type type : description.parameters) {
    parameters.push_back({concat('$', parameters.size() + 1),
                          type.id == TypeId::unknown ? Type{TypeId::text} : type});
  }
  const std::optional<std::vector<ResultField>> fields = fields_of(statement, description.command);
  if (!request.name.empty()) prepare(statement.session, request.name, statement.sql, parameters);
  statement.for_server = [parameters, fields](JsonWriter& json) {
    write_fields(json, parameters, true, "parameters");
    if (fields) write_fields(json, *fields, true);
  };
}

void open_portal(RunningStatement& statement, BoundStatement& bound) {
  auto* query = std::get_if<QueryCommand>(&bound.command);
  if (query == nullptr || !std::holds_alternative<ToClient>(query->destination) ||
      writes(bound.command))
    return;
  declare_cursor(statement, {statement.request.name, std::move(*query), Scrolling::never});
  bound.command = continue_portal(statement).command;
}

BoundStatement continue_portal(RunningStatement& statement) {
  const Request& request = statement.request;
  statement.for_server = [](JsonWriter& json) { json.raw("isCursor", "true"); };
  return {.tag = "SELECT",
          .command = FetchCommand{.name = request.name,
                                  .count = request.limit > 0 ? request.limit : INT64_MAX}};
}

void ask_for_upload(RunningStatement& statement, const ParsedStatement& parsed) {
  if (statement.session.is_read_only())
    fail("25006", "cannot execute COPY FROM in a read-only transaction");
  const BoundStatement bound = parsed.bind(statement.bind_context(*statement.catalog));
  const auto& copy = std::get<CopyFromCommand>(bound.command);
  std::vector<ResultField> fields;
  for (const uint32_t index : copy.columns)
    fields.push_back({copy.table->columns[index].name, copy.table->columns[index].type});
  statement.replies.send("copyIn", [&](JsonWriter& json) {
    write_fields(json, fields, true);
    json.raw("binary", copy.is_binary ? "true" : "false");
  });
}

bool take_upload(RunningStatement& statement) {
  if (!statement.answer) return false;
  Request answer = *std::exchange(statement.answer, std::nullopt);
  if (answer.error) throw std::move(*answer.error);
  statement.upload = std::move(answer.file);
  return true;
}

}  // namespace hotshard
