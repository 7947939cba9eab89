// Statements that change the catalog. Each works on the statement's own copy of it.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sql/binder.h"
#include "sql/warehouse/dialect.h"

namespace hotshard::sql {

struct Definer {
  Definer(const BindContext& bind_context, const Dialect& read, BoundStatement& result)
      : context(bind_context),
        dialect(read),
        statement(result),
        command(result.command.emplace<DefineCommand>(bind_context.catalog)),
        catalog(command.catalog) {}

  [[nodiscard]] SearchPath search_path() const { return {catalog, context}; }
  /// Each text is given once.
  void notice(std::string text) const;
  void note_no_effect(std::string_view clause) const {
    notice(concat(clause, " has no effect here"));
  }
  std::shared_ptr<const Table> store(Table table) const;
  /// False, with a notice, when the name is taken and `if_not_exists` allows that.
  [[nodiscard]] bool claim(const QualifiedName& name, bool if_not_exists, int32_t position) const;

  const BindContext& context;
  const Dialect& dialect;
  BoundStatement& statement;
  DefineCommand& command;
  Catalog& catalog;
};

}  // namespace hotshard::sql
