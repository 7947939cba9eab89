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

  void code(Codec& codec) {
    codec(statement.name, statement.sql, statement.parameters, statement.added_bytes);
  }
};

struct CurrentValue {
  uint32_t sequence = 0;
  int64_t value = 0;

  void code(Codec& codec) { codec(sequence, value); }
};

struct HeldLock {
  AdvisoryLock lock;

  void code(Codec& codec) { codec(lock.key, lock.is_pair, lock.is_shared); }
};

/// As they differ from the defaults.
struct SavedSettings {
  static SavedSettings of(const Settings& settings) {
    const Settings defaults;
    SavedSettings saved{.search_path = settings.search_path, .login = settings.login};
    for (const auto& [name, description] : describe_settings()) {
      std::string value = settings.show(name);
      if (value != defaults.show(name))
        saved.changed.push_back({std::string(name), std::move(value)});
    }
    for (const auto& [name, value] : settings.inert) saved.changed.push_back({name, value});
    return saved;
  }

  [[nodiscard]] Settings restored() const {
    Settings settings{.login = login};
    for (const auto& [name, value] : changed) settings.set(name, value);
    settings.search_path = search_path;
    return settings;
  }

  void code(Codec& codec) {
    codec(changed, search_path, login.user, login.database, login.is_remote, login.may_use_files,
          login.server);
  }

  std::vector<Setting> changed{};
  std::vector<std::string> search_path{};
  Login login{};
};

std::string encode_lasting(const Settings& initial, const Settings& settings,
                           const PreparedStatements& prepared) {
  std::vector<Prepared> statements;
  for (const auto& [name, statement] : prepared) statements.push_back({*statement});
  return encode(SavedSettings::of(initial), SavedSettings::of(settings), statements);
}

}  // namespace

std::optional<std::string> Session::take_state() {
  const Settings& lasting = block_ ? block_->after_rollback : settings_;
  const bool has_same_lasting =
      !lasting_state_.empty() && lasting == told_settings_ && prepared == told_prepared_;
  if (!has_same_lasting) {
    told_settings_ = lasting;
    told_prepared_ = prepared;
    lasting_state_ = encode_lasting(initial_, lasting, prepared);
  }
  std::vector<CurrentValue> values;
  for (const auto [sequence, value] : current_values) values.push_back({sequence, value});
  const uint64_t limit = database_->limit_set_by == id ? database_->node_memory_limit_bytes : 0;
  std::vector<HeldLock> locks;
  for (const auto& [key, grant] : database_->advisory_locks.grants()) {
    if (grant.session == id && !grant.lock.ends_with_transaction) locks.push_back({grant.lock});
  }
  const bool has_temporary = has_temporary_objects(*database_->catalog()) ||
                             database_->lost_schemas.contains(temporary_schema);
  std::string passing =
      encode(in_block(), in_implicit_block(), has_temporary, limit, last_sequence, values, locks);
  if (has_same_lasting && passing == passing_state_) return std::nullopt;
  passing_state_ = std::move(passing);
  std::string text;
  append_hex(text, lasting_state_ + passing_state_);
  return text;
}

void Session::restore(std::string_view state, bool has_lost_temporary) {
  remote.status = 0;
  if (state.empty()) return;
  const std::string bytes = parse_hex(state);
  SavedSettings initial;
  SavedSettings current;
  std::vector<Prepared> statements;
  std::vector<HeldLock> locks;
  bool was_in_block = false;
  bool was_implicit = false;
  bool had_temporary = false;
  uint64_t limit = 0;
  std::vector<CurrentValue> values;
  Codec{bytes}(initial, current, statements, was_in_block, was_implicit, had_temporary, limit,
               last_sequence, values, locks);
  // A zone's rules are read as it is set.
  const TimeScope time(TimeSettings(), 0, &database_->cluster.host);
  initial_ = initial.restored();
  settings_ = current.restored();
  for (const auto& [lock] : locks) database_->advisory_locks.try_acquire(id, lock);
  for (const auto& [statement] : statements)
    prepared[statement.name] = std::make_shared<PreparedStatement>(statement);
  for (const auto [sequence, value] : values) current_values[sequence] = value;
  if (limit != 0) {
    database_->node_memory_limit_bytes = limit;
    database_->limit_set_by = id;
  }
  if (had_temporary && has_lost_temporary) database_->lost_schemas.insert(temporary_schema);
  if (!was_in_block) return;
  begin(database_->cluster.host.wall_ms(), was_implicit);
  block_->timeout = lost_changes_error();
  abandon();
}

}  // namespace hotshard
