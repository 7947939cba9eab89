#include "sql/session/session_functions.h"

#include <algorithm>

#include "base/named.h"
#include "catalog/session_access.h"
#include "sql/objects/sequence_use.h"

namespace hotshard::sql {
namespace {

using enum TypeId;

constexpr Named<LockAction> lock_functions[] = {
    {LockAction::wait, "pg_advisory_lock"},
    {LockAction::wait, "pg_advisory_lock_shared"},
    {LockAction::wait, "pg_advisory_xact_lock"},
    {LockAction::wait, "pg_advisory_xact_lock_shared"},
    {LockAction::attempt, "pg_try_advisory_lock"},
    {LockAction::attempt, "pg_try_advisory_lock_shared"},
    {LockAction::attempt, "pg_try_advisory_xact_lock"},
    {LockAction::attempt, "pg_try_advisory_xact_lock_shared"},
    {LockAction::release, "pg_advisory_unlock"},
    {LockAction::release, "pg_advisory_unlock_shared"},
    {LockAction::release_all, "pg_advisory_unlock_all"}};

constexpr std::string_view other_functions[] = {"current_setting",   "set_config",
                                                "pg_backend_pid",    "pg_sleep",
                                                "pg_cancel_backend", "pg_terminate_backend"};

/// Casts them, and fails if they do not fit.
void require_types(Builder& build, std::string_view name, ExpressionIds& arguments,
                   std::initializer_list<TypeId> types) {
  if (!std::ranges::equal(arguments, types, [&](ExpressionId argument, TypeId type) {
        return casts_implicitly(build.type_id(argument), type);
      }))
    build.fail_no_overload(name, arguments);
  const TypeId* type = types.begin();
  for (ExpressionId& argument : arguments) argument = build.convert(argument, *type++);
}

ExpressionId bind_lock(Builder& build, std::string_view name, LockAction action,
                       ExpressionIds keys) {
  const bool is_pair = keys.size() == 2;
  if (action == LockAction::release_all) {
    require_types(build, name, keys, {});
  } else if (is_pair) {
    require_types(build, name, keys, {int4, int4});
  } else {
    require_types(build, name, keys, {int8});
  }
  while (keys.size() < 2) keys.insert(keys.begin(), build.integer(0));
  const ExpressionId call = call_on_leader(
      build, "advisory",
      {build.integer(static_cast<int32_t>(action)), build.boolean(name.ends_with("_shared")),
       build.boolean(name.contains("_xact_")), build.boolean(is_pair), keys[0], keys[1]});
  const bool is_void = action == LockAction::wait || action == LockAction::release_all;
  return is_void ? build.case_when({call, build.text(""), build.null()}) : call;
}

/// A literal name is looked up now, so that the nodes can test rows against its value.
ExpressionId bind_current_setting(Binder& binder, std::string_view name, ExpressionIds arguments) {
  Builder& build = binder.build;
  if (arguments.size() == 1) arguments.push_back(build.boolean(false));
  require_types(build, name, arguments, {text, boolean});
  if (binder.changes_settings || !build.is_literal(arguments[0]) ||
      build[arguments[1]].kind != ExpressionKind::constant)
    return call_on_leader(build, name, std::move(arguments));
  const Literal& setting = build[arguments[0]].value;
  if (is_null(setting)) return build.null({text});
  binder.reads_live_state = true;
  try {
    return build.text(binder.context.settings.show(std::get<std::string>(*setting)));
  } catch (const SqlError&) {
    if (arguments[1] == build.boolean(false)) throw;
    return build.null({text});
  }
}

}  // namespace

bool is_session_function(std::string_view name) {
  return find_named(lock_functions, name) || std::ranges::contains(other_functions, name);
}

ExpressionId bind_session_call(Binder& binder, std::string_view name, ExpressionIds arguments) {
  Builder& build = binder.build;
  if (const auto action = find_named(lock_functions, name))
    return bind_lock(build, name, *action, std::move(arguments));
  if (name == "current_setting") return bind_current_setting(binder, name, std::move(arguments));
  if (name == "set_config") {
    require_types(build, name, arguments, {text, text, boolean});
    binder.changes_settings = true;
    return call_on_leader(
        build, name,
        {arguments[0], build.is_null(arguments[1]), build.coalesce({arguments[1], build.text("")}),
         build.coalesce({arguments[2], build.boolean(false)})});
  }
  if (name == "pg_sleep") {
    require_types(build, name, arguments, {float8});
    return call_on_leader(build, "sleep", std::move(arguments));
  }
  if (name == "pg_backend_pid") {
    require_types(build, name, arguments, {});
    return call_on_leader(build, "process_id", {});
  }
  require_types(build, name, arguments, {int4});
  return call_on_leader(build, "signal_backend",
                        {arguments[0], build.boolean(name == "pg_terminate_backend")});
}

}  // namespace hotshard::sql
