#include "sql/parse/tokens.h"

#include <algorithm>

#include "types/text/ascii.h"

namespace hotshard::sql {
namespace {

using ascii::is_digit;

bool starts_word(char c) {
  return ascii::is_letter(c) || c == '_' || static_cast<uint8_t>(c) >= 0x80;
}

Spelling spelling_of(TokenKind kind, std::string_view text) {
  if (kind == TokenKind::symbol) return text[0];
  const std::optional<Keyword> keyword =
      kind == TokenKind::word ? find_keyword(text) : std::nullopt;
  return keyword ? *keyword : Spelling();
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = ascii::to_lower(c);
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = ascii::to_upper(c);
  return result;
}

bool Token::is_any(Spellings wanted) const { return std::ranges::contains(wanted, spelling); }

std::string Token::value() const {
  if (kind != TokenKind::quoted_name && kind != TokenKind::string) return to_lower(text);
  const size_t open = text.find_first_of("'\"");
  if (open == std::string_view::npos) return std::string(text);
  std::string result;
  for (size_t i = open + 1; i + 1 < text.size(); ++i) {
    result += text[i];
    if (text[i] == text[open]) ++i;
  }
  return result;
}

size_t Lexer::skip_line() {
  at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
  return at_;
}

bool Lexer::skip_block_comment() {
  int depth = 0;
  while (at_ < text_.size()) {
    if (peek() == '/' && peek(1) == '*') {
      ++depth;
      at_ += 2;
    } else if (peek() == '*' && peek(1) == '/') {
      at_ += 2;
      if (--depth == 0) return true;
    } else {
      ++at_;
    }
  }
  return false;
}

void Lexer::skip_quoted(bool backslash_escapes) {
  const char quote = text_[at_++];
  while (at_ < text_.size()) {
    const char c = text_[at_++];
    if (c == quote && peek() != quote) return;
    if (c == quote || (c == '\\' && backslash_escapes)) ++at_;
  }
  at_ = text_.size();
}

bool Lexer::skip_dollar_quoted() {
  size_t length = 1;
  while (starts_word(peek(length)) || (length > 1 && is_digit(peek(length)))) ++length;
  if (peek(length) != '$') return false;
  const std::string_view tag = text_.substr(at_, length + 1);
  const size_t close = text_.find(tag, at_ + tag.size());
  at_ = close == std::string_view::npos ? text_.size() : close + tag.size();
  return true;
}

TokenKind Lexer::skip_token() {
  const char c = peek();
  if (c == '\'' || c == '"') {
    skip_quoted(false);
    return c == '"' ? TokenKind::quoted_name : TokenKind::string;
  }
  if (ascii::to_lower(c) == 'e' && peek(1) == '\'') {
    ++at_;
    skip_quoted(true);
    return TokenKind::string;
  }
  if (c == '$' && skip_dollar_quoted()) return TokenKind::string;
  ++at_;
  if (is_digit(c)) {
    while (is_digit(peek())) ++at_;
    return TokenKind::number;
  }
  if (!starts_word(c)) return TokenKind::symbol;
  while (starts_word(peek()) || is_digit(peek()) || peek() == '$') ++at_;
  return TokenKind::word;
}

Token Lexer::next() {
  while (at_ < text_.size()) {
    const uint32_t start = at_;
    const char c = peek();
    if (ascii::is_space(c)) {
      ++at_;
    } else if (c == '-' && peek(1) == '-') {
      skip_line();
    } else if (c == '/' && peek(1) == '*') {
      if (!skip_block_comment()) return {TokenKind::symbol, {}, text_.substr(start), start};
    } else {
      const TokenKind kind = skip_token();
      const std::string_view text = text_.substr(start, at_ - start);
      return {kind, spelling_of(kind, text), text, start};
    }
  }
  return {.offset = static_cast<uint32_t>(text_.size())};
}

Tokens::Tokens(std::string_view text, size_t limit) {
  Lexer lexer(text);
  do {
    tokens_.push_back(tokens_.size() < limit ? lexer.next() : Token{});
  } while (tokens_.back().kind != TokenKind::end);
}

bool Tokens::match(size_t index, Spellings phrase) const {
  for (const Spelling next : phrase) {
    if (!(*this)[index++].is(next)) return false;
  }
  return true;
}

size_t Tokens::skip(size_t index) const {
  int depth = 0;
  do {
    const Token& token = (*this)[index++];
    if (token.is('(') || token.is('[')) ++depth;
    if (token.is(')') || token.is(']')) --depth;
  } while (depth > 0 && index < size());
  return index;
}

size_t Tokens::skip_name(size_t index) const {
  while ((*this)[index + 1].is('.')) index += 2;
  return index + 1;
}

size_t Tokens::find(size_t index, Spellings wanted) const {
  while (index < size() && !tokens_[index].is_any(wanted)) index = skip(index);
  return std::min(index, size());
}

size_t Tokens::at_offset(uint32_t offset) const {
  return std::partition_point(tokens_.begin(), tokens_.end() - 1,
                              [&](const Token& token) { return token.offset < offset; }) -
         tokens_.begin();
}

}  // namespace hotshard::sql
