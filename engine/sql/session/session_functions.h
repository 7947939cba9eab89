// Advisory locks, pg_sleep, set_config and the other functions that act on a session.
#pragma once

#include <string_view>

#include "sql/binder.h"

namespace hotshard::sql {

bool is_session_function(std::string_view name);
ExpressionId bind_session_call(Binder& binder, std::string_view name, ExpressionIds arguments);

}  // namespace hotshard::sql
