// What a session is apart from its transaction. The client holds it, so that it outlasts the
// leader.
#include <utility>

#include "catalog/object_codec.h"
#include "leader/session/session.h"
#include "node/errors.h"
#include "sql/objects/prepared.h"
#include "types/bytea.h"
#include "types/time/time_scope.h"

namespace hotshard {
namespace {

struct Setting {
  std::string name;
  std::string value;

  void code(Codec& codec) { codec(name, value); }
};

struct Prepared {
  PreparedStatement statement;

  void code(Codec& codec) { codec(statement.name, statement.sql, statement.parameters); }
};

struct CurrentValue {
  uint32_t sequence = 0;
  int64_t value = 0;

  void code(Codec& codec) { codec(sequence, value); }
};

std::string encode_lasting(const Settings& settings, const PreparedStatements& prepared) {
  const Settings initial;
  std::vector<Setting> changed;
  for (const auto& [name, description] : describe_settings()) {
    std::string value = settings.show(name);
    if (value != initial.show(name)) changed.push_back({std::string(name), std::move(value)});
  }
  for (const auto& [name, value] : settings.inert) changed.push_back({name, value});
  std::vector<Prepared> statements;
  for (const auto& [name, statement] : prepared) statements.push_back({*statement});
  return encode(changed, settings.search_path, statements);
}

}  // namespace

std::optional<std::string> Session::take_state() {
  const Settings& lasting = block_ ? block_->after_rollback : settings_;
  const bool has_same_lasting =
      !lasting_state_.empty() && lasting == told_settings_ && prepared == told_prepared_;
  if (!has_same_lasting) {
    told_settings_ = lasting;
    told_prepared_ = prepared;
    lasting_state_ = encode_lasting(lasting, prepared);
  }
  std::vector<CurrentValue> values;
  for (const auto [sequence, value] : current_values) values.push_back({sequence, value});
  const uint64_t limit = database_->limit_set_by == id ? database_->node_memory_limit_bytes : 0;
  std::string passing = encode(
      in_block(), has_temporary_objects() || database_->lost_schemas.contains(temporary_schema),
      limit, last_sequence, values);
  if (has_same_lasting && passing == passing_state_) return std::nullopt;
  passing_state_ = std::move(passing);
  std::string text;
  append_hex(text, lasting_state_ + passing_state_);
  return text;
}

void Session::restore(std::string_view state, bool has_lost_temporary) {
  if (state.empty()) return;
  const std::string bytes = parse_hex(state);
  std::vector<Setting> changed;
  std::vector<std::string> search_path;
  std::vector<Prepared> statements;
  bool was_in_block = false;
  bool had_temporary = false;
  uint64_t limit = 0;
  std::vector<CurrentValue> values;
  Codec{bytes}(changed, search_path, statements, was_in_block, had_temporary, limit, last_sequence,
               values);
  settings_ = {};
  // A zone's rules are read as it is set.
  const TimeScope time(TimeSettings(), 0, &database_->cluster.host);
  for (const auto& [name, value] : changed) settings_.set(name, value);
  settings_.search_path = std::move(search_path);
  for (const auto& [statement] : statements)
    prepared[statement.name] = std::make_shared<PreparedStatement>(statement);
  for (const auto [sequence, value] : values) current_values[sequence] = value;
  if (limit != 0) {
    database_->node_memory_limit_bytes = limit;
    database_->limit_set_by = id;
  }
  if (had_temporary && has_lost_temporary) database_->lost_schemas.insert(temporary_schema);
  if (!was_in_block) return;
  begin(database_->cluster.host.wall_ms());
  block_->timeout = lost_changes_error();
  abandon();
}

}  // namespace hotshard
