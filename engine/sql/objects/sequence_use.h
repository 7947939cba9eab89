// Sequences in a query: nextval and its kin, and a sequence in FROM.
#pragma once

#include <optional>

#include "sql/binder.h"

namespace hotshard::sql {

/// Nothing for a function of another kind.
std::optional<ExpressionId> bind_sequence_function(Binder& binder, std::string_view name,
                                                   const List* arguments, const Scope& scope);
/// Of the function `$name`, which gets the number of the call before these arguments.
ExpressionId call_on_leader(Builder& build, std::string_view name, ExpressionIds arguments);
ExpressionId next_value(Builder& build, uint32_t sequence);
/// The one row that shows a sequence's counter. Nothing if the name is no sequence's.
std::optional<BoundQuery> read_sequence(Binder& binder, const QualifiedName& written);

}  // namespace hotshard::sql
