#include "sql/session/cursors.h"

#include <climits>

namespace hotshard::sql {

DeclareCommand bind_declare(const DeclareCursorStmt& syntax, Command selected) {
  const auto has = [&](unsigned option) {
    return (static_cast<unsigned>(syntax.options) & option) != 0;
  };
  if (has(CURSOR_OPT_BINARY)) unsupported("a BINARY cursor");
  if (has(CURSOR_OPT_SCROLL) && has(CURSOR_OPT_NO_SCROLL))
    fail("42P11", "cannot specify both SCROLL and NO SCROLL");
  auto* query = std::get_if<QueryCommand>(&selected);
  if (query == nullptr || writes(selected))
    fail("0A000", "DECLARE CURSOR must not contain a statement that changes data");
  return {.name = syntax.portalname,
          .query = std::move(*query),
          .scrolling = has(CURSOR_OPT_SCROLL)      ? Scrolling::always
                       : has(CURSOR_OPT_NO_SCROLL) ? Scrolling::never
                                                   : Scrolling::unstated,
          .outlasts_transaction = has(CURSOR_OPT_HOLD)};
}

FetchCommand bind_fetch(const FetchStmt& syntax) {
  using enum FetchCommand::Direction;
  FetchCommand fetch{.name = syntax.portalname,
                     .count = syntax.howMany == FETCH_ALL ? INT64_MAX : syntax.howMany,
                     .only_moves = syntax.ismove};
  if (syntax.direction == FETCH_ABSOLUTE || syntax.direction == FETCH_RELATIVE) {
    fetch.direction = syntax.direction == FETCH_ABSOLUTE ? absolute : relative;
  } else if (fetch.count == 0) {
    fetch.direction = relative;
  } else {
    fetch.direction = (syntax.direction == FETCH_FORWARD) == (fetch.count > 0) ? forward : backward;
    fetch.count = std::abs(fetch.count);
  }
  return fetch;
}

}  // namespace hotshard::sql
