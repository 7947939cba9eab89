// What the functions of sql/session/session_functions.h are bound to. They take a call's number
// first, as those of sequences do.
#include "base/error.h"
#include "catalog/sequence.h"
#include "catalog/session_access.h"
#include "functions/definition.h"
#include "functions/native.h"

namespace hotshard {
namespace {

SessionAccess& session_of(const FunctionContext& context) {
  ensure(context.sequences != nullptr, "a session's function to run on the leader");
  return context.sequences->session();
}

bool advisory(FunctionContext& context, int64_t call, int32_t action, bool is_shared,
              bool ends_with_transaction, bool is_pair, int64_t high, int64_t low) {
  const auto key = static_cast<int64_t>(
      is_pair ? (static_cast<uint64_t>(high) << 32U) | static_cast<uint32_t>(low) : low);
  return session_of(context).lock(call, static_cast<LockAction>(action),
                                  {key, is_pair, is_shared, ends_with_transaction});
}

std::string sleep_for(FunctionContext& context, int64_t call, double seconds) {
  session_of(context).sleep(call, seconds);
  return "";
}

std::string set_config(FunctionContext& context, int64_t /*call*/, std::string_view name,
                       bool resets, std::string_view value, bool is_local) {
  return session_of(context).set(name, resets ? std::nullopt : std::optional(value), is_local);
}

std::optional<std::string> current_setting(FunctionContext& context, int64_t /*call*/,
                                           std::string_view name, bool may_be_missing) {
  try {
    return session_of(context).show(name);
  } catch (const SqlError&) {
    if (!may_be_missing) throw;
    return std::nullopt;
  }
}

int32_t process_id(FunctionContext& context, int64_t /*call*/) {
  return session_of(context).process_id();
}

bool signal_backend(FunctionContext& context, int64_t /*call*/, int32_t id, bool terminates) {
  return session_of(context).signal(id, terminates);
}

constexpr FunctionDefinition definitions[] = {
    {"$advisory(int8, int4, boolean, boolean, boolean, int8, int8) boolean", native<advisory>},
    {"$sleep(int8, float8) text", native<sleep_for>},
    {"$set_config(int8, text, boolean, text, boolean) text", native<set_config>},
    {"$current_setting(int8, text, boolean) text", native<current_setting>},
    {"$process_id(int8) int4", native<process_id>},
    {"$signal_backend(int8, int4, boolean) boolean", native<signal_backend>},
};

}  // namespace

FunctionDefinitions session_functions() { return definitions; }

}  // namespace hotshard
