// Words and punctuation, for what has to happen before PostgreSQL's grammar sees a statement:
// splitting a script, and reading the warehouses' own clauses. It accepts any text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "sql/parse/keywords.h"

namespace hotshard::sql {

enum class TokenKind : uint8_t { end, word, quoted_name, string, number, symbol };

/// A keyword, or a symbol of one character.
class Spelling {
 public:
  constexpr Spelling() = default;
  constexpr Spelling(char symbol) : code_(static_cast<uint8_t>(symbol)) {}
  constexpr Spelling(Keyword keyword) : code_(first_keyword + static_cast<uint16_t>(keyword)) {}

  bool operator==(const Spelling&) const = default;

 private:
  static constexpr uint16_t first_keyword = 256;

  uint16_t code_ = 0;
};

using Spellings = std::initializer_list<Spelling>;

struct Token {
  TokenKind kind = TokenKind::end;
  Spelling spelling{};  ///< none for a literal, or a word that is no Keyword
  std::string_view text{};
  uint32_t offset = 0;

  [[nodiscard]] bool is(Spelling wanted) const { return spelling == wanted; }
  [[nodiscard]] bool is_any(Spellings wanted) const;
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
  /// Goes on from a byte offset.
  void seek(size_t offset) { at_ = offset; }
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
  /// Whether these follow one another from `index`.
  [[nodiscard]] bool match(size_t index, Spellings phrase) const;
  /// The index after the token, or after the whole bracketed group that it opens.
  [[nodiscard]] size_t skip(size_t index) const;
  /// The index after a name with dots in it.
  [[nodiscard]] size_t skip_name(size_t index) const;
  /// The first of these from `index` on outside brackets, or size().
  [[nodiscard]] size_t find(size_t index, Spellings wanted) const;
  /// The first token that starts at or after a byte offset.
  [[nodiscard]] size_t at_offset(uint32_t offset) const;

 private:
  std::vector<Token> tokens_;
};

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

}  // namespace hotshard::sql
