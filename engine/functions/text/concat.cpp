// Joining values of any type into text: ||, concat, concat_ws, format and the quoting functions.
#include <string>

#include <utility>
#include "base/error.h"
#include "base/quoting.h"
#include "functions/casts.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "types/text/ascii.h"
#include "types/text/strings.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

/// One argument of a function that sees NULL.
struct Piece {
  Bytes text;
  bool is_null;
};

/// The arguments, in scratch memory, which is not aligned.
class Pieces {
 public:
  explicit Pieces(Bytes array) : array_(array) {}
  [[nodiscard]] size_t size() const { return array_.size() / sizeof(Piece); }
  Piece operator[](size_t index) const {
    // Each member as it was stored, since a wider load would have to wait for both stores.
    const char* piece = array_.data() + (index * sizeof(Piece));
    return {load<Bytes>(piece), load<bool>(piece + offsetof(Piece, is_null))};
  }

 private:
  Bytes array_;
};

char* allocate(FunctionContext& context, uint32_t size) { return context.allocate(size); }

SqlValue emit_pieces(const FunctionCall& call) {
  Emitter& emitter = call.emitter;
  const Scalar size = emitter.i32(call.arguments.size() * sizeof(Piece));
  const Scalar array = emitter.call("allocate", allocate, emitter.context(), size);
  uint32_t offset = 0;
  for (SqlValue argument : call.arguments) {
    const Scalar null = argument.null.value_or(emitter.i32(0));
    argument.null.reset();
    emitter.store(array, offset + offsetof(Piece, is_null), null, 1);
    emitter.store(array, offset, emitter.i64(0));
    emitter.when(!null, [&] { emitter.store(array, offset, emit_output(argument).value); });
    offset += sizeof(Piece);
  }
  return make_value({TypeId::text}, make_bytes(array, size));
}

template <auto function>
SqlValue of_pieces(const FunctionCall& call) {
  constexpr auto on_array = [](FunctionContext& context, Bytes array) {
    return function(context, Pieces(array));
  };
  return call_native<on_array>(call.function.name, {{emit_pieces(call)}}, {TypeId::text});
}

SqlValue join_two(const FunctionCall& call) {
  const Type text{TypeId::text};
  return call_native<concatenate>(
      "concatenate",
      {{emit_cast(call.arguments[0], text, true), emit_cast(call.arguments[1], text, true)}}, text);
}

Bytes join(FunctionContext& context, Pieces pieces, size_t first, std::string_view separator) {
  return join_pieces(context, [&](auto add) {
    std::string_view before;
    for (size_t i = first; i < pieces.size(); ++i) {
      if (pieces[i].is_null) continue;
      add(std::exchange(before, separator));
      add(pieces[i].text.view());
    }
  });
}

Bytes join_all(FunctionContext& context, Pieces pieces) { return join(context, pieces, 0, ""); }

std::optional<Bytes> join_with_separator(FunctionContext& context, Pieces pieces) {
  if (pieces[0].is_null) return std::nullopt;
  return join(context, pieces, 1, pieces[0].text.view());
}

std::string escaped_literal(std::string_view text) {
  std::string quoted = text.contains('\\') ? "E'" : "'";
  for (const char c : text) {
    quoted.append(c == '\'' || c == '\\' ? 2 : 1, c);
  }
  check_text_size(quoted.size());
  return quoted + '\'';
}

std::string quote_nullable(Piece piece) {
  return piece.is_null ? "NULL" : escaped_literal(piece.text.view());
}

/// Reads `number$`, if that comes next, as the number of the next argument.
void read_position(std::string_view& rest, size_t& next) {
  std::string_view after = rest;
  const std::string_view digits = ascii::take_while(after, ascii::is_digit);
  if (digits.empty() || !ascii::consume(after, '$')) return;
  if (ascii::value_of(digits) > INT32_MAX) fail("22003", "number is out of range");
  next = ascii::value_of(digits);
  if (next == 0) fail("22023", "format specifies argument 0, but arguments are numbered from 1");
  rest = after;
}

Piece take_argument(Pieces pieces, size_t& next) {
  if (next >= pieces.size()) fail("22023", "too few arguments for format()");
  return pieces[next++];
}

/// Expands what follows a % in format(): [position$][-][width or *[position$]], then s, I or L.
void append_specifier(std::string& out, std::string_view& rest, Pieces pieces, size_t& next) {
  size_t position = 0;
  read_position(rest, position);
  bool aligns_left = !ascii::take_while(rest, [](char32_t c) { return c == '-'; }).empty();
  uint64_t width = 0;
  if (ascii::consume(rest, '*')) {
    read_position(rest, next);
    const Piece given = take_argument(pieces, next);
    const int64_t signed_width =
        given.is_null ? 0 : std::get<int64_t>(parse_value(given.text.view(), {TypeId::int4}));
    aligns_left = aligns_left || signed_width < 0;
    width = std::abs(signed_width);
  } else {
    width = ascii::value_of(ascii::take_while(rest, ascii::is_digit));
  }
  if (width > INT32_MAX) fail("22003", "number is out of range");
  const bool is_literal = ascii::consume(rest, 'L');
  const bool is_name = !is_literal && ascii::consume(rest, 'I');
  if (!is_literal && !is_name && !ascii::consume(rest, 's')) {
    fail("22023", rest.empty() ? "unterminated format() type specifier"
                               : concat("unrecognized format() type specifier \"",
                                        rest.substr(0, skip_characters(rest, 1)), '"'));
  }
  if (position != 0) next = position;
  const Piece piece = take_argument(pieces, next);
  if (is_name && piece.is_null) {
    fail("22004", "null values cannot be formatted as an SQL identifier");
  }
  const std::string text = is_literal ? quote_nullable(piece)
                           : is_name  ? quote_identifier(piece.text.view())
                                      : std::string(piece.text.view());
  check_text_size(out.size() + text.size() + width);
  const std::string padding(width - std::min<uint64_t>(width, count_characters(text)), ' ');
  out += aligns_left ? text + padding : padding + text;
}

std::optional<Bytes> format(FunctionContext& context, Pieces pieces) {
  if (pieces[0].is_null) {
    return std::nullopt;
  }
  std::string& result = context.start_draft();
  size_t next = 1;
  for (std::string_view rest = pieces[0].text.view(); !rest.empty();) {
    if (ascii::consume(rest, '%') && !rest.starts_with('%')) {
      append_specifier(result, rest, pieces, next);
    } else {
      result += rest[0];
      rest.remove_prefix(1);
    }
  }
  return context.keep(result);
}

SqlValue quoted(const FunctionCall& call) {
  return call_native<escaped_literal>(
      "quote_literal", {{emit_cast(call.arguments[0], {TypeId::text}, true)}}, {TypeId::text});
}

/// f(…, VARIADIC array), where the array's elements are the last arguments.
template <auto function>
std::optional<Bytes> spread(FunctionContext& context, Items arguments) {
  const ArrayView array(arguments.back().bytes());
  std::vector<std::string> texts(array.size());
  std::vector<Piece> pieces;
  for (const Item each : arguments.first(arguments.size() - 1))
    pieces.push_back({each.bytes(), each.is_null});
  for (uint32_t i = 0; i < array.size(); ++i) {
    if (!array[i].is_null) array[i].append_text(texts[i]);
    pieces.push_back({Bytes(texts[i]), array[i].is_null});
  }
  return function(context, Pieces(Bytes(pieces.data(), pieces.size() * sizeof(Piece))));
}

constexpr FunctionDefinition definitions[] = {
    {"$variadic_concat(anyarray) text", native<spread<join_all>>, never_fails},
    {"$variadic_concat_ws(text, anyarray) text", native<spread<join_with_separator>>, never_fails},
    {"$variadic_format(text, anyarray) text", native<spread<format>>, sees_null},
    {"||(text, text) text", join_two, never_fails},
    {"||(text, any) text", join_two, never_fails},
    {"||(any, text) text", join_two, never_fails},
    {"concat(any...) text", of_pieces<join_all>, sees_null | never_fails},
    {"concat_ws(text, any...) text", of_pieces<join_with_separator>, sees_null | never_fails},
    {"format(text) text", of_pieces<format>, sees_null},
    {"format(text, any...) text", of_pieces<format>, sees_null},
    {"quote_ident(text) text", native<quote_identifier>, never_fails},
    {"quote_literal(any) text", quoted, never_fails},
    {"quote_nullable(text) text",
     of_pieces<[](FunctionContext&, Pieces all) { return quote_nullable(all[0]); }>,
     sees_null | never_fails},
};

}  // namespace

FunctionDefinitions concat_functions() { return definitions; }

}  // namespace hotshard
