// Words and punctuation, for what has to happen before PostgreSQL's grammar sees a statement:
// splitting a script, and reading the warehouses' own clauses. It accepts any text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace hotshard::sql {

enum class TokenKind : uint8_t { end, word, quoted_name, string, number, symbol };

struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text{};
  uint32_t offset = 0;

  /// Whether it is this symbol, or this keyword, which is given in lower case.
  [[nodiscard]] bool is(std::string_view spelling) const;
  /// Whether it is one of these, which spaces separate.
  [[nodiscard]] bool is_any(std::string_view spellings) const;
  [[nodiscard]] bool is_name() const {
    return kind == TokenKind::word || kind == TokenKind::quoted_name;
  }
  /// A word in lower case, or what stands between the quotes.
  [[nodiscard]] std::string value() const;
  [[nodiscard]] uint32_t end() const { return offset + text.size(); }
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  /// Skips blanks and comments. An unclosed quote or comment is a token to the end of the text.
  Token next();
  /// Returns the offset of the line's end.
  size_t skip_line();

 private:
  [[nodiscard]] char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool skip_block_comment();
  void skip_quoted(bool backslash_escapes);
  bool skip_dollar_quoted();
  TokenKind skip_token();

  std::string_view text_;
  size_t at_ = 0;
};

/// A statement's tokens. Every index past the last gives an `end` token.
class Tokens {
 public:
  explicit Tokens(std::string_view text, size_t limit = SIZE_MAX);

  const Token& operator[](size_t index) const {
    return tokens_[index < tokens_.size() ? index : tokens_.size() - 1];
  }
  [[nodiscard]] size_t size() const { return tokens_.size() - 1; }
  /// Whether these spellings, which spaces separate, follow one another from `index`.
  [[nodiscard]] bool match(size_t index, std::string_view phrase) const;
  /// The index after the token, or after the whole bracketed group that it opens.
  [[nodiscard]] size_t skip(size_t index) const;
  /// The index after a name with dots in it.
  [[nodiscard]] size_t skip_name(size_t index) const;
  /// The first of these spellings from `index` on outside brackets, or size().
  [[nodiscard]] size_t find(size_t index, std::string_view spellings) const;
  /// The first token that starts at or after a byte offset.
  [[nodiscard]] size_t at_offset(uint32_t offset) const;

 private:
  std::vector<Token> tokens_;
};

/// Whether `word` is in a list that spaces separate.
bool is_listed(std::string_view word, std::string_view list);
std::vector<std::string_view> split_words(std::string_view list);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

}  // namespace hotshard::sql
