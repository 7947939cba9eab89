// The second layer: a SQL value in generated code, with what is known of it while generating.
#pragma once

#include <optional>
#include <span>

#include "emit/emitter.h"
#include "plan/expression.h"
#include "types/type.h"
#include "types/value.h"

namespace hotshard {

struct SqlValue {
  Type type;  ///< with its modifier, so a char(n) has been padded to n
  Form form = Form::i32;
  /// A boolean is 0 or 1. Under NULL it is unspecified, but for the bytes form, where it is 0.
  Scalar value;
  std::optional<Scalar> null{};  ///< 0 or 1; absent when it is never NULL
  int32_t scale = 0;             ///< of a numeric in i64 form, from 0 to 18; not the type's
  Bounds bounds{};               ///< for the i32 and i64 forms, unless it is NULL
};

WasmType wasm_type(Form form);

/// A value that is not NULL, in the form and with the bounds that its type alone gives.
SqlValue make_value(Type type, Scalar value);

/// Reads the halves of a Bytes word.
Scalar address_of(Scalar bytes);
Scalar size_of(Scalar bytes);
Scalar make_bytes(Scalar address, Scalar size);

/// Gives a numeric in bytes form, and any other value as it is. NULL stays NULL.
SqlValue boxed(const SqlValue& value);

// Both sides are typed as for ExpressionKind::equal. The result is unspecified if one is NULL.
Scalar emit_equal(const SqlValue& a, const SqlValue& b);
Scalar emit_less(const SqlValue& a, const SqlValue& b);

/// What a Function's emitter is given.
struct FunctionCall {
  Emitter& emitter;
  const Function& function;
  std::span<const SqlValue> arguments;
  /// Per argument: its value if it is a constant, and otherwise null.
  std::span<const Value* const> constants;
  Type result{};
};

}  // namespace hotshard
