// Binds a relation of pg_catalog or information_schema, as the SQL that relation_specs.h declares.
// The rows of the base relations are made while the statement is bound, from its own snapshot.
#pragma once

#include <optional>

#include "sql/query/relations.h"

namespace hotshard::sql {

/// Nothing if there is none of that name.
std::optional<BoundSource> bind_catalog_relation(Binder& binder, const QualifiedName& written,
                                                 const Scope& scope);

/// Clients read joins of catalogs with no ORDER BY, and count on the order of PostgreSQL's nested
/// loops: drizzle-kit takes a key's columns from it. For an outermost SELECT over such a join, this
/// gives the keys that sort its rows so. For any other it gives none.
ExpressionIds customary_order(const Scope& scope);

/// While it lasts, the binder reads the catalog's own SQL, in which no name means a user's object.
class InCatalogSql {
 public:
  explicit InCatalogSql(Binder& binder);

 private:
  Override<const View*> view_;
  Override<std::vector<ViewSource>*> sources_;
  Override<const Inlining*> inlining_;
  Override<Warehouse> dialect_;
};

bool is_in_catalog_sql(const Binder& binder);

}  // namespace hotshard::sql
