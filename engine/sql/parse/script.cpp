// What can be told of a script and its statements from their words alone.
#include "sql/parse/tokens.h"
#include "sql/statement.h"

namespace hotshard {

using sql::Lexer;
using sql::Token;
using sql::TokenKind;

std::vector<StatementText> split_script(std::string_view script) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const uint32_t base = script.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  script.remove_prefix(base);

  std::vector<StatementText> statements;
  Lexer lexer(script);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    const uint32_t start = token.offset;
    size_t end = start;
    if (token.is("\\")) {
      end = lexer.skip_line();  // a psql command in a dump ends with its line
    } else {
      for (; token.kind != TokenKind::end && !token.is(";"); token = lexer.next()) {
        end = token.end();
      }
    }
    if (end > start) statements.push_back({script.substr(start, end - start), base + start});
  }
  return statements;
}

bool statement_writes(std::string_view sql) {
  Lexer lexer(sql);
  Token token = lexer.next();
  if (token.is_any("insert update delete create drop alter truncate")) return true;
  if (token.is("call")) return !lexer.next().is("create_resource_group");
  if (token.is("copy")) {
    const sql::Tokens tokens(sql);
    return tokens[tokens.find(0, "from to")].is("from");
  }
  if (token.is("explain")) {
    const sql::Tokens tokens(sql);
    const size_t inner = tokens.find(1, "select values table with insert update delete create");
    bool runs = false;
    for (size_t i = 1; i < inner; ++i) runs = runs || tokens[i].is_any("analyze analyse");
    return runs && statement_writes(sql.substr(tokens[inner].offset));
  }
  if (!token.is_any("select with (")) return false;
  // A write's keyword follows the bracket that closes the last WITH query.
  for (bool after_bracket = false; token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind == TokenKind::word &&
        ((after_bracket && token.is_any("update delete")) ||
         token.is_any("into create_distributed_table create_reference_table undistribute_table "
                      "alter_distributed_table create_distributed_table_concurrently "
                      "set_table_property"))) {
      return true;
    }
    after_bracket = token.is(")");
  }
  return false;
}

bool statement_ends_transaction(std::string_view sql) {
  return Lexer(sql).next().is_any("commit end rollback abort");
}

}  // namespace hotshard
