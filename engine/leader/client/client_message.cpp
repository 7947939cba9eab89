#include "leader/client/client_message.h"

#include <array>
#include <charconv>
#include <utility>

#include "base/named.h"
#include "catalog/key_rules.h"
#include "profile/profile_json.h"
#include "types/json/json_input.h"

namespace hotshard {
namespace {

constexpr Named<RequestType> request_types[] = {
    {RequestType::open, "open"},         {RequestType::session, "session"},
    {RequestType::clone, "clone"},       {RequestType::resize, "resize"},
    {RequestType::reset, "reset"},       {RequestType::close, "close"},
    {RequestType::query, "query"},       {RequestType::answer, "answer"},
    {RequestType::more, "more"},         {RequestType::cancel, "cancel"},
    {RequestType::lost, "lost"},         {RequestType::revived, "revived"},
    {RequestType::examine, "examine"},   {RequestType::save, "save"},
    {RequestType::dump, "dump"},         {RequestType::cluster, "cluster"},
    {RequestType::takeover, "takeover"}, {RequestType::resume, "resume"},
    {RequestType::login, "login"},       {RequestType::abort, "abort"},
    {RequestType::forget, "forget"},     {RequestType::release, "release"},
    {RequestType::stage, "stage"},       {RequestType::advise, "advise"}};

std::string text_of(Jsonb object, const char* name) {
  const auto value = object.field(name);
  return std::string(value && value->is(JsonKind::string) ? value->text() : "");
}

int64_t integer_of(Jsonb object, const char* name) {
  const auto value = object.field(name);
  if (!value || !value->is(JsonKind::number) || value->text().contains('.')) return 0;
  int64_t number = 0;
  std::from_chars(std::to_address(value->text().begin()), std::to_address(value->text().end()),
                  number);
  return number;
}

uint32_t count_of(Jsonb object, const char* name) { return integer_of(object, name); }

bool flag_of(Jsonb object, const char* name) {
  const auto value = object.field(name);
  return value && value->is(JsonKind::boolean) && value->has_flag();
}

std::vector<Jsonb> list_of(Jsonb object, const char* name) {
  std::vector<Jsonb> items;
  const auto list = object.field(name);
  for (uint32_t i = 0; list && i < list->size(); ++i) items.push_back((*list)[i]);
  return items;
}

/// What is no JSON, as the start of a waiting message is not, has no members.
std::string parsed(std::span<const std::byte> message) {
  try {
    return parse_message({reinterpret_cast<const char*>(message.data()), message.size()});
  } catch (const SqlError& error) {
    if (error.code.starts_with("57")) throw;
    return std::string(Jsonb::null().bytes());
  }
}

Parameter parameter_of(Jsonb json) {
  if (!json.is(JsonKind::object)) return {};
  Parameter parameter{.declared_oid = count_of(json, "oid")};
  if (json.field("text")) parameter.text = text_of(json, "text");
  const std::string name = text_of(json, "type");
  for (const TypeId id : {TypeId::boolean, TypeId::int4, TypeId::int8, TypeId::numeric,
                          TypeId::float8, TypeId::bytea, TypeId::jsonb}) {
    if (name == standard_name(id)) parameter.type = id;
  }
  if (json.field("json")) parameter.json = text_of(json, "json");
  return parameter;
}

ListedFile listed_file_of(Jsonb json) {
  ListedFile file{text_of(json, "name")};
  for (const Jsonb key : list_of(json, "keys")) {
    FolderKey& added = file.keys.emplace_back(FolderKey{text_of(key, "name")});
    if (const auto value = key.field("value"); value && value->is(JsonKind::string))
      added.value = text_of(key, "value");
  }
  return file;
}

void read_socket_members(Jsonb json, Request& request) {
  request.is_socket = true;
  request.only_describes = flag_of(json, "describe");
  request.syncs = flag_of(json, "sync");
  request.name = text_of(json, "name");
  request.limit = integer_of(json, "limit");
  if (json.field("columns")) {
    request.expected_types.emplace();
    for (const Jsonb column : list_of(json, "columns")) {
      request.expected_types->push_back(count_of(column, "oid"));
      request.binary.push_back(flag_of(column, "binary"));
    }
  }
  if (json.field("databases")) {
    request.databases.emplace();
    for (const Jsonb each : list_of(json, "databases"))
      request.databases->push_back(text_of(each, "name"));
  }
  if (json.field("settings")) {
    request.login = {text_of(json, "user"), text_of(json, "database"), true, flag_of(json, "files"),
                     count_of(json, "server")};
    for (const Jsonb each : list_of(json, "settings"))
      request.settings.push_back({text_of(each, "name"), text_of(each, "value")});
  }
}

ImaginedTable imagined_table_of(Jsonb json) {
  ImaginedTable table{.oid = count_of(json, "oid"),
                      .distribution = find_named(distribution_names, text_of(json, "kind")),
                      .rows = integer_of(json, "rows")};
  for (const Jsonb column : list_of(json, "key")) table.key.push_back(text_of(column, "name"));
  for (const Jsonb column : list_of(json, "columns"))
    table.distinct.emplace_back(text_of(column, "name"), integer_of(column, "distinct"));
  return table;
}

Advising advising_of(Jsonb json) {
  Advising advising{.action = text_of(json, "action"), .slices = count_of(json, "slices")};
  advising.warehouse = find_warehouse(text_of(json, "warehouse")).value_or(Warehouse::hotshard);
  for (const Jsonb table : list_of(json, "tables"))
    advising.tables.push_back(imagined_table_of(table));
  return advising;
}

std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

}  // namespace

Request parse_request(std::span<const std::byte> message) {
  const std::string bytes = parsed(message);
  const Jsonb json(bytes);
  Request request{
      .id = integer_of(json, "id"),
      .type = find_named(request_types, text_of(json, "type")).value_or(RequestType::unknown),
      .session = count_of(json, "session"),
      .nodes = integer_of(json, "nodes"),
      .warehouse = text_of(json, "warehouse"),
      .node = static_cast<Address>(integer_of(json, "node")),
      .sql = text_of(json, "sql"),
      .script = flag_of(json, "script"),
      .stream = flag_of(json, "stream"),
      .text_values = flag_of(json, "textValues"),
      .progress = flag_of(json, "progress"),
      .file = text_of(json, "file"),
      .notice = text_of(json, "notice"),
      .replicas = integer_of(json, "replicas"),
      .volume = count_of(json, "volume"),
      .source = count_of(json, "source"),
      .after = static_cast<uint64_t>(integer_of(json, "after")),
      .generation = count_of(json, "generation"),
      .last_id = count_of(json, "lastId"),
      .pool_nodes = count_of(json, "poolNodes"),
      .is_repeat = flag_of(json, "repeat"),
      .skip = count_of(json, "skip"),
      .has_streamed = flag_of(json, "streamed")};
  if (flag_of(json, "socket")) read_socket_members(json, request);
  if (const auto advising = json.field("advising")) request.advising = advising_of(*advising);
  for (const Jsonb space : list_of(json, "spaces")) request.spaces.push_back(count_of(space, "id"));
  for (const Jsonb each : list_of(json, "sessions"))
    request.sessions.push_back({count_of(each, "id"), text_of(each, "state")});
  for (const Jsonb file : list_of(json, "files")) request.files.push_back(listed_file_of(file));
  for (const Jsonb parameter : list_of(json, "params"))
    request.parameters.push_back(parameter_of(parameter));
  if (const auto error = json.field("error")) {
    request.error = {text_of(*error, "code"), text_of(*error, "message"), text_of(*error, "detail"),
                     text_of(*error, "hint")};
  }
  return request;
}

void write_error(JsonWriter& json, const SqlError& error) {
  json.string("code", error.code);
  json.string("message", error.message);
  if (!error.detail.empty()) json.string("detail", error.detail);
  if (!error.hint.empty()) json.string("hint", error.hint);
  for (const ErrorField& field : error.fields) json.string(field.name, field.value);
}

std::string Replies::compose(std::string_view type, const Members& members) const {
  JsonWriter json;
  {
    const auto object = json.object();
    json.integer("id", id_);
    json.string("type", type);
    if (members) members(json);
  }
  return std::move(json.text);
}

void Replies::send(std::string_view type, const Members& members) {
  const std::string text = compose(type, members);
  host_.send(client_address, std::array{bytes_of(text)});
}

void Replies::send_rows(std::string_view rows) {
  const std::string head = concat(R"({"id":)", id_, R"(,"type":"rows","rows":[)");
  host_.send(client_address, std::array{bytes_of(head), bytes_of(rows), bytes_of("]}")});
}

void Replies::send_frames(std::string_view frames) {
  // No JSON starts with a zero byte.
  const std::array<double, 2> head{0, static_cast<double>(id_)};
  host_.send(client_address,
             std::array{std::as_bytes(std::span<const double>(head)), bytes_of(frames)});
}

void Replies::post(std::string_view type, const Members& members) {
  const std::string text = compose(type, members);
  mailer_.send_surely(client_address, std::array{bytes_of(text)});
}

void Replies::post_error(const SqlError& error, std::string_view sql, const Profile* profile) {
  post("error", [&](JsonWriter& json) {
    write_error(json, error);
    if (error.position >= 0) json.integer("position", character_position(sql, error.position));
    if (profile != nullptr) write_profile(json, *profile);
  });
}

}  // namespace hotshard
