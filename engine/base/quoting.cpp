#include "base/quoting.h"

extern "C" {
#include <postgres.h>
// The order matters: every PostgreSQL header needs postgres.h before it.
#include <common/keywords.h>
#include <common/kwlookup.h>
}

namespace hotshard {
namespace {

std::string enclose(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) result.append(c == quote ? 2 : 1, c);
  return result + quote;
}

}  // namespace

std::string quote_identifier(std::string_view name) {
  const std::string text(name);
  const int keyword = ScanKeywordLookup(text.c_str(), &ScanKeywords);
  const bool is_plain =
      !name.empty() && (name[0] < '0' || name[0] > '9') &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos &&
      (keyword < 0 || ScanKeywordCategories[keyword] == UNRESERVED_KEYWORD);
  return is_plain ? text : always_quote(name);
}

std::string always_quote(std::string_view name) { return enclose(name, '"'); }

std::string quote_literal(std::string_view text) { return enclose(text, '\''); }

}  // namespace hotshard
