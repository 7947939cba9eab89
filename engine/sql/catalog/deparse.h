// Stored expressions as PostgreSQL prints them, with its brackets and casts, and with the names
// that things have now.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sql/binder.h"
#include "sql/catalog/inventory.h"
#include "sql/parse/parse_tree.h"

namespace hotshard::sql {

/// What stored SQL could name when it was written.
struct Surroundings {
  std::span<const Column> columns{};
  std::span<const NamedColumn> reads{};  ///< a column that is not here still has its name
  const std::vector<ViewSource>* sources = nullptr;
  QualifiedName table{};
};

struct Deparsed {
  /// It has both of PostgreSQL's layouts: see `lay_out`.
  std::string text;
  Type type{TypeId::text};
  bool is_call = false;  ///< and so needs no brackets in an index or a partition key
};

/// `target` is the type that its value is stored as. Syntax that this cannot print stays as it was
/// written, in `sql`.
Deparsed deparse(Inventory& inventory, const Surroundings& around, std::string_view sql,
                 Type target = {});

/// The name to print for each column that an expression may read.
using ColumnNames = std::map<ExpressionId, std::string>;
/// Marked, of an expression that the binder can bind in that scope. Fails with 0A000 on syntax that
/// it cannot print.
Deparsed deparse(Inventory& inventory, Binder& binder, const Scope& scope, const ColumnNames& names,
                 const Node* node, Type target = {});

/// A cancel or a timeout, which is no fault of the text.
inline bool is_interruption(const SqlError& error) { return error.code.starts_with("57"); }

/// Marks text that only the plain layout has, and the pretty one leaves out.
std::string unless_pretty(std::string_view text);
std::string lay_out(std::string_view marked, bool is_pretty);
/// A pg_node_tree: the text of an array of both layouts, the plain one first.
std::string node_tree(std::string_view marked);
std::string array_text(std::span<const std::string> items);

}  // namespace hotshard::sql
