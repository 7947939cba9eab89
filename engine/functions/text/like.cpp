// LIKE and ILIKE. A constant pattern of plain pieces between % signs becomes word comparisons at
// the two ends and substring searches between them.
#include <string>
#include <vector>

#include "functions/definition.h"
#include "functions/native.h"
#include "types/text/search.h"
#include "types/text/strings.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

/// A longer pattern goes to the general matcher, so that the code stays small.
constexpr size_t max_inline_pattern_bytes = 128;

/// The pieces between the % signs, or none if the pattern needs the general matcher.
std::vector<std::string> split_pattern(std::string_view pattern) {
  if (pattern.size() > max_inline_pattern_bytes) {
    return {};
  }
  std::vector<std::string> pieces(1);
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '%') {
      pieces.emplace_back();
    } else if (pattern[at] == '_' || (pattern[at] == '\\' && ++at == pattern.size())) {
      return {};
    } else {
      pieces.back() += pattern[at];
    }
  }
  return pieces;
}

void jump_unless_equal(Scalar address, std::string_view piece, Label differs) {
  Emitter& emitter = *address.emitter;
  for (size_t at = 0; at < piece.size(); at += 8) {
    uint64_t wanted = 0;
    const size_t size = piece.copy(reinterpret_cast<char*>(&wanted), sizeof wanted, at);
    const Scalar word = emitter.load(WasmType::i64, address, at);
    emitter.jump_if((word & (UINT64_MAX >> (64 - (8 * size)))) != wanted, differs);
  }
}

void match_pieces(Scalar text, std::span<const std::string> pieces, Label differs) {
  Emitter& emitter = *text.emitter;
  const Scalar size = size_of(text);
  const Scalar start = address_of(text);
  size_t least = 0;
  for (const std::string& piece : pieces) {
    least += piece.size();
  }
  emitter.jump_if(pieces.size() == 1 ? size != least : below(size, least), differs);
  jump_unless_equal(start, pieces.front(), differs);
  if (pieces.size() == 1) {
    return;
  }
  const Scalar end = start + size - pieces.back().size();
  jump_unless_equal(end, pieces.back(), differs);
  Scalar next = start + pieces.front().size();
  for (const std::string& piece : pieces.subspan(1, pieces.size() - 2)) {
    if (!piece.empty()) {
      next = emitter.call("skip_past", skip_past, next, end, emitter.bytes(piece));
      emitter.jump_if(!next, differs);
    }
  }
}

std::string in_lower_case(std::string_view text) {
  std::string lower;
  for (size_t at = 0; at < text.size();)
    append_character(lower, lower_case(next_character(text, at)));
  return lower;
}

template <bool ignores_case>
SqlValue like(const FunctionCall& call) {
  const auto* pattern = std::get_if<std::string>(call.constants[1]);
  const auto pieces = pattern != nullptr
                          ? split_pattern(ignores_case ? in_lower_case(*pattern) : *pattern)
                          : std::vector<std::string>{};
  if (pieces.empty()) {
    return ignores_case ? native<ilike_matches>(call) : native<like_matches>(call);
  }
  const SqlValue text =
      ignores_case ? call_native<text_to_lower>("lower", call.arguments.first(1), {TypeId::text})
                   : call.arguments[0];
  Emitter& emitter = call.emitter;
  const Scalar result = emitter.variable(emitter.i32(0));
  emitter.block([&](Label differs) {
    match_pieces(text.value, pieces, differs);
    emitter.set(result, emitter.i32(1));
  });
  return make_value({TypeId::boolean}, result);
}

// A pattern that ends in its escape character does fail, but is wrong for any row.
constexpr FunctionDefinition definitions[] = {
    {"~~(text, text) boolean", like<false>, never_fails},
    {"~~(bpchar, text) boolean", like<false>, never_fails},
    {"!~~(text, text) boolean", opposite<like<false>>, never_fails},
    {"!~~(bpchar, text) boolean", opposite<like<false>>, never_fails},
    {"~~*(text, text) boolean", like<true>, never_fails},
    {"~~*(bpchar, text) boolean", like<true>, never_fails},
    {"!~~*(text, text) boolean", opposite<like<true>>, never_fails},
    {"!~~*(bpchar, text) boolean", opposite<like<true>>, never_fails},
    {"like_escape(text, text) text", native<like_escape>},
};

}  // namespace

FunctionDefinitions like_functions() { return definitions; }

}  // namespace hotshard
