// How a SQL function is defined: one line in its family's table, with a signature and an emitter.
#pragma once

#include <cstdint>
#include <span>

#include "codegen/sql_value.h"

namespace hotshard {

/// Departures from the usual function, which is strict and can fail.
enum Trait : uint8_t {
  never_fails = 1,
  branch_free = 2 | never_fails,
  sees_null = 4,
  is_volatile = 8,
};

struct Definition {
  /// "name alias(type, type='default', type...) result", with the types named as in TypeId, or
  /// `any`. Each of anyint, anyfloat and anystamp makes one overload per type of its kind.
  const char* signature = nullptr;
  SqlValue (*emit)(const FunctionCall& call) = nullptr;
  uint8_t traits = 0;
};

using Definitions = std::span<const Definition>;

Definitions integer_functions();
Definitions float_functions();
Definitions numeric_functions();
Definitions numeric_math_functions();
Definitions string_functions();
Definitions concat_functions();
Definitions like_functions();
Definitions regex_functions();
Definitions date_functions();
Definitions date_field_functions();
Definitions date_printing_functions();
Definitions date_reading_functions();
Definitions number_format_functions();
Definitions digest_functions();
Definitions random_functions();
Definitions internal_functions();

}  // namespace hotshard
