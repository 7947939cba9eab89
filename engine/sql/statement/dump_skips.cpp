#include "sql/statement/dump_skips.h"

#include <algorithm>

#include "sql/parse/tokens.h"
#include "sql/statement/schema_objects.h"

namespace hotshard::sql {
namespace {

constexpr std::string_view missing_feature_or_object[] = {"0A000", "42883", "42P01", "42704"};

constexpr std::string_view derived_statements[] = {"COMMENT",
                                                   "CREATE VIEW",
                                                   "CREATE INDEX",
                                                   "CREATE FUNCTION",
                                                   "ALTER FUNCTION",
                                                   "CREATE MATERIALIZED VIEW",
                                                   "ALTER MATERIALIZED VIEW",
                                                   "REFRESH MATERIALIZED VIEW"};

/// Nothing marks a dump's end, so a statement with one of these is the user's own, and changes
/// rows.
constexpr std::string_view row_changing_words[] = {
    "append", "attach", "detach", "drop", "expression", "inherit", "restart", "truncate", "type"};

bool changes_rows(std::string_view sql) {
  const Tokens tokens(sql);
  for (size_t at = 0; at < tokens.size(); at = tokens.skip(at)) {
    if (tokens[at].kind == TokenKind::word && !tokens[at - 1].is('.') &&
        std::ranges::contains(row_changing_words, tokens[at].value())) {
      return true;
    }
  }
  return false;
}

/// Whether a dump's tables are whole without the statement, which failed for want of a feature or
/// of something that was skipped before it.
bool is_dispensable(std::string_view sql, std::string_view tag, const SqlError& error) {
  if (std::ranges::contains(derived_statements, tag))
    return std::ranges::contains(missing_feature_or_object, error.code);
  if (error.code != "0A000" || tag == "CREATE TABLE") return false;
  if (tag.ends_with(" TABLE") && !tag.contains("EXTERNAL") && !tag.contains("FOREIGN"))
    return !changes_rows(sql);
  return tag.starts_with("CREATE ") || tag.starts_with("ALTER ") || tag.starts_with("DROP ") ||
         tag.starts_with("REFRESH ");
}

/// Older dumps start with an empty table, and turn it into a view with a rule.
const RangeVar* view_defined_by(const Node* node) {
  if (tag_of(node) == T_ViewStmt && as<ViewStmt>(node).replace) return as<ViewStmt>(node).view;
  if (tag_of(node) == T_RuleStmt && as<RuleStmt>(node).event == CMD_SELECT)
    return as<RuleStmt>(node).relation;
  return nullptr;
}

bool is_stand_in(const Catalog& catalog, const QualifiedName& name) {
  if (catalog.tables.contains(name)) return catalog.tables.at(name)->row_count() == 0;
  const View& view = *catalog.views.at(name);
  return view.sources.empty() && Tokens(view.sql)[1].value() == "null";
}

}  // namespace

std::optional<std::string> skip_notice(std::string_view sql, std::string_view tag,
                                       const SqlError& error, const Settings& settings) {
  if (!is_restoring_dump(settings) || !is_dispensable(sql, tag, error)) return std::nullopt;
  return concat("skipping the dump's ", tag, ": ", error.message);
}

bool drop_stand_in(const Node* skipped, const BindContext& context, BoundStatement& statement) {
  const RangeVar* view = view_defined_by(skipped);
  if (view == nullptr) return true;
  const Catalog& catalog = context.catalog;
  const std::optional<QualifiedName> name =
      SearchPath(catalog, context).find(written_name(context, *view));
  if (!name) return true;
  if ((tag_of(skipped) == T_ViewStmt && !catalog.views.contains(*name)) ||
      !is_stand_in(catalog, *name))
    return false;
  const Dialect none;
  Definer definer(context, none, statement);
  drop_relations(definer, {*name}, "view", DROP_CASCADE);
  return true;
}

}  // namespace hotshard::sql
