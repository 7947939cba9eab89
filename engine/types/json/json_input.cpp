#include "types/json/json_input.h"

#include "base/abridge.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "types/text/ascii.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

constexpr std::string_view escape_letters = "\"\\/bfnrt";
constexpr std::string_view escaped_characters = "\"\\/\b\f\n\r\t";
constexpr size_t unicode_digits = 4;

/// The detail is the three parts together.
[[noreturn, gnu::noinline, gnu::cold]] void fail_json(const char* before,
                                                      std::string_view token = "",
                                                      const char* after = "") {
  constexpr size_t shown_bytes = 200;
  throw SqlError{"22P02", "invalid input syntax for type json",
                 concat(before, abridged(token, shown_bytes), after)};
}

bool is_word_character(char c) {
  return ascii::is_letter(c) || ascii::is_digit(c) || c == '_' || static_cast<uint8_t>(c) >= 0x80;
}

class Parser {
 public:
  /// Without a builder it only checks. With `skips_scalars` the builder gets null for each.
  Parser(std::string_view text, JsonbBuilder* builder, bool skips_scalars = false,
         bool takes_nul = false)
      : at_(text.data()),
        end_(text.data() + text.size()),
        builder_(builder),
        skips_scalars_(skips_scalars),
        takes_nul_(takes_nul) {}

  /// Tells whether the builder found all keys unique.
  bool run() {
    advance();
    value(0);
    if (!token_.empty()) fail_expected("end of input");
    return is_unique_;
  }

 private:
  [[nodiscard]] char first() const { return token_.empty() ? '\0' : token_[0]; }

  [[noreturn, gnu::noinline, gnu::cold]] void fail_expected(const char* what) const {
    if (token_.empty()) fail_json("The input string ended unexpectedly.");
    fail_json(concat("Expected ", what, ", but found \"").c_str(), token_, "\".");
  }

  [[noreturn, gnu::noinline, gnu::cold]] void fail_token(const char* start) const {
    fail_json("Token \"", {start, at_}, "\" is invalid.");
  }

  bool take(char c) {
    const bool found = at_ != end_ && *at_ == c;
    at_ += found ? 1 : 0;
    return found;
  }

  bool take_digits() {
    const char* start = at_;
    while (at_ != end_ && ascii::is_digit(*at_)) ++at_;
    return at_ != start;
  }

  bool take_word() {
    const char* start = at_;
    while (at_ != end_ && is_word_character(*at_)) ++at_;
    return at_ != start;
  }

  bool take_number() {
    take('-');
    bool is_valid = take('0') || take_digits();
    if (take('.')) is_valid = take_digits() && is_valid;
    if (take('e') || take('E')) {
      if (!take('+')) take('-');
      is_valid = take_digits() && is_valid;
    }
    return !take_word() && is_valid;
  }

  [[gnu::noinline]] void take_escape(const char* start) {
    has_escapes_ = true;
    if (take('u')) {
      for (size_t i = 0; i < unicode_digits; ++i, ++at_) {
        if (at_ == end_) fail_token(start);
        if (ascii::digit_value(*at_) == 16) {
          fail_json(R"("\u" must be followed by four hexadecimal digits.)");
        }
      }
      return;
    }
    if (at_ == end_) fail_token(start);
    if (!escape_letters.contains(*at_)) {
      const std::string_view rest(at_, end_);
      fail_json("Escape sequence \"\\", rest.substr(0, skip_characters(rest, 1)), "\" is invalid.");
    }
    ++at_;
  }

  void take_string() {
    const char* start = at_++;
    has_escapes_ = false;
    while (true) {
      if (at_ == end_) fail_token(start);
      const auto c = static_cast<uint8_t>(*at_++);
      if (c == '"') return;
      if (c == '\\') take_escape(start);
      if (c < ' ') {
        const char digits[] = {ascii::hex_digits[c / 16], ascii::hex_digits[c % 16]};
        fail_json("Character with value 0x", {digits, 2}, " must be escaped.");
      }
    }
  }

  /// Reads the next token, which is empty at the end.
  [[gnu::noinline]] void advance() {
    const char* before = at_;
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\t' || *at_ == '\r')) ++at_;
    const char* start = at_;
    if (at_ == end_) {
      token_ = {};
      return;
    }
    const char c = *at_;
    if (c == '"') {
      take_string();
    } else if (c == ',' || c == ':' || c == '[' || c == ']' || c == '{' || c == '}') {
      ++at_;
    } else if (c == '-' || ascii::is_digit(c)) {
      if (!take_number()) fail_token(start);
    } else {
      if (!take_word()) ++at_;
      const std::string_view word(start, at_);
      if (word != "true" && word != "false" && word != "null") fail_token(start);
    }
    token_ = {start, at_};
    count_work(at_ - before);
  }

  bool accept(char punctuation) {
    if (first() != punctuation) return false;
    advance();
    return true;
  }

  /// Of the string that is the token.
  [[gnu::noinline]] std::string_view characters() {
    const std::string_view inside(token_.data() + 1, token_.size() - 2);
    if (!has_escapes_) return inside;
    unescaped_.clear();
    append_unescaped(unescaped_, inside, takes_nul_);
    return unescaped_;
  }

  void scalar() {
    const char c = first();
    if (c == '\0' || c == ',' || c == ':' || c == ']' || c == '}') fail_expected("JSON value");
    if (builder_ == nullptr) return;
    if (c == 'n' || skips_scalars_) {
      builder_->add(Jsonb::null());
    } else if (c == '"') {
      builder_->add_string(characters());
    } else if (c == 't' || c == 'f') {
      builder_->add(Jsonb::boolean(c == 't'));
    } else {
      builder_->add_number(token_);
    }
  }

  void value(uint32_t depth) {
    const bool is_object = first() == '{';
    if (!is_object && first() != '[') {
      scalar();
      advance();
      return;
    }
    if (depth >= max_json_depth) fail_json_depth();
    if (builder_ != nullptr) builder_->open(is_object ? JsonKind::object : JsonKind::array);
    advance();
    const char closer = is_object ? '}' : ']';
    for (bool is_first = true; is_first ? first() != closer : accept(','); is_first = false) {
      if (is_object) {
        if (first() != '"') fail_expected(is_first ? "string or \"}\"" : "string");
        if (builder_ != nullptr) builder_->add_key(characters());
        advance();
        if (!accept(':')) fail_expected("\":\"");
      }
      value(depth + 1);
    }
    if (!accept(closer)) fail_expected(is_object ? R"("," or "}")" : R"("," or "]")");
    if (builder_ != nullptr && !builder_->close()) is_unique_ = false;
  }

  const char* at_;
  const char* end_;
  JsonbBuilder* builder_;
  bool skips_scalars_;
  bool takes_nul_;
  std::string_view token_;
  bool has_escapes_ = false;
  bool is_unique_ = true;
  std::string unescaped_;
};

/// Removes \uXXXX from the front.
char32_t take_code_unit(std::string_view& text) {
  char32_t unit = 0;
  for (const char digit : text.substr(2, unicode_digits)) {
    unit = (unit * 16) + ascii::digit_value(digit);
  }
  text.remove_prefix(2 + unicode_digits);
  return unit;
}

char32_t take_unicode_escape(std::string_view& text, bool takes_nul) {
  const auto is_high = [](char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; };
  const auto is_low = [](char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; };
  const char32_t unit = take_code_unit(text);
  if (unit == 0 && !takes_nul) {
    throw SqlError{"22P05", "unsupported Unicode escape sequence",
                   "\\u0000 cannot be converted to text."};
  }
  if (!is_high(unit) && !is_low(unit)) return unit;
  const char32_t next = is_high(unit) && text.starts_with("\\u") ? take_code_unit(text) : 0;
  if (is_high(next)) fail_json("Unicode high surrogate must not follow a high surrogate.");
  if (!is_low(next)) fail_json("Unicode low surrogate must follow a high surrogate.");
  return 0x10000 + ((unit - 0xD800) << 10U) + (next - 0xDC00);
}

[[gnu::noinline]] std::string parse_binary(std::string_view text, bool is_super) {
  JsonbBuilder builder(is_super);
  parse_json(text, builder);
  return builder.finish();
}

}  // namespace

void append_unescaped(std::string& out, std::string_view escaped, bool takes_nul) {
  while (true) {
    const size_t backslash = escaped.find('\\');
    out += escaped.substr(0, backslash);
    if (backslash == std::string_view::npos) return;
    escaped.remove_prefix(backslash);
    if (escaped[1] == 'u') {
      append_character(out, take_unicode_escape(escaped, takes_nul));
    } else {
      out += escaped_characters[escape_letters.find(escaped[1])];
      escaped.remove_prefix(2);
    }
  }
}

[[gnu::noinline]] void check_json(std::string_view text) { Parser(text, nullptr).run(); }

bool is_json(std::string_view text) {
  try {
    check_json(text);
    return true;
  } catch (const SqlError& error) {
    if (error.code != "22P02") throw;
    return false;
  }
}

bool has_unique_keys(std::string_view text) {
  JsonbBuilder builder;
  return Parser(text, &builder, true).run();
}

[[gnu::noinline]] void parse_json(std::string_view text, JsonbBuilder& into) {
  Parser(text, &into).run();
}

std::string parse_jsonb(std::string_view text) { return parse_binary(text, false); }
std::string parse_super(std::string_view text) { return parse_binary(text, true); }

std::string parse_message(std::string_view text) {
  JsonbBuilder builder(false, false);
  Parser(text, &builder, false, true).run();
  return builder.finish();
}

}  // namespace hotshard
