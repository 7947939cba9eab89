// Where a script's statements end. wasm/client/split.ts follows the same rule for the shell and the
// playground, which must know before the engine does; tests/node/split.test.mjs compares the two.
//
// As in psql, a semicolon ends a statement unless it is in quotes, a comment or parentheses, and a
// statement that starts with a backslash ends with its line.
#include "sql/parse/tokens.h"
#include "sql/statement.h"

namespace hotshard {
namespace {

/// The bytes of the byte order mark or Unicode space that the text starts with, or 0. Editors and
/// web pages leave them between statements. Inside one, the grammar takes them for letters.
size_t wide_blank_size(std::string_view text) {
  for (const std::string_view blank :
       {"\u00A0", "\u1680", "\u2028", "\u2029", "\u202F", "\u205F", "\u3000", "\uFEFF"}) {
    if (text.starts_with(blank)) return blank.size();
  }
  const std::string_view first = text.substr(0, 3);
  return first >= "\u2000" && first <= "\u200A" ? first.size() : 0;
}

}  // namespace

std::vector<StatementText> split_script(std::string_view script) {
  std::vector<StatementText> statements;
  sql::Lexer lexer(script);
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    const uint32_t start = token.offset;
    size_t end = start;
    if (const size_t blank = wide_blank_size(token.text)) {
      lexer.seek(start + blank);
    } else if (token.is('\\')) {
      end = lexer.skip_line();
    } else {
      for (size_t depth = 0; token.kind != sql::TokenKind::end && (depth > 0 || !token.is(';'));
           token = lexer.next()) {
        if (token.is('(')) ++depth;
        if (token.is(')') && depth > 0) --depth;
        end = token.end();
      }
    }
    if (end > start) statements.push_back({script.substr(start, end - start), start});
  }
  return statements;
}

}  // namespace hotshard
