// What nextval and its kin are bound to. plan/sequence_calls.h tells of their first argument.
#include "base/error.h"
#include "catalog/sequence.h"
#include "functions/definition.h"
#include "functions/native.h"

namespace hotshard {
namespace {

SequenceAccess& sequences_of(const FunctionContext& context) {
  ensure(context.sequences != nullptr, "a sequence's function to run on the leader");
  return *context.sequences;
}

int64_t open_call(FunctionContext& context) { return sequences_of(context).open_call(); }

int64_t next_value(FunctionContext& context, int64_t call, int64_t oid) {
  return sequences_of(context).draw_once(call, oid);
}

int64_t set_value(FunctionContext& context, int64_t /*call*/, int64_t oid, int64_t value,
                  bool is_called) {
  sequences_of(context).set(oid, value, is_called);
  return value;
}

int64_t current_value(FunctionContext& context, int64_t /*call*/, int64_t oid) {
  return sequences_of(context).current(oid);
}

int64_t last_value(FunctionContext& context, int64_t /*call*/) {
  return sequences_of(context).last();
}

int64_t sequence_named(FunctionContext& context, int64_t /*call*/, std::string_view name) {
  return sequences_of(context).oid_named(name);
}

constexpr FunctionDefinition definitions[] = {
    {"$sequence_call() int8", native<open_call>, is_volatile | never_fails},
    {"$nextval(int8, int8) int8", native<next_value>},
    {"$setval(int8, int8, int8, boolean) int8", native<set_value>},
    {"$currval(int8, int8) int8", native<current_value>},
    {"$lastval(int8) int8", native<last_value>},
    {"$sequence_named(int8, text) int8", native<sequence_named>},
};

}  // namespace

FunctionDefinitions sequence_functions() { return definitions; }

}  // namespace hotshard
