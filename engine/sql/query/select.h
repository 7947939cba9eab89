// Binds one SELECT. Its operators, from the bottom: FROM, WHERE, the groups, HAVING, windows, a
// series, the select list, DISTINCT, ORDER BY and LIMIT.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "sql/binder.h"

namespace hotshard::sql {

/// A select list with no aggregate or window, as in RETURNING.
NamedValues bind_plain_items(Binder& binder, const List* targets, Scope& scope);
BoundQuery bind_select(Binder& binder, const SelectStmt& syntax, const Scope& outer,
                       bool keeps_untyped);
/// The item that ORDER BY or the like means by a number or a bare name, if it does.
std::optional<size_t> find_item(Binder& binder, const Node* node, std::span<const SelectItem> items,
                                std::string_view clause);
/// The item that is written like the node, where binding both would give two different nodes.
std::optional<size_t> find_same_syntax(const Binder& binder, const Node* node,
                                       std::span<const SelectItem> items);

}  // namespace hotshard::sql
