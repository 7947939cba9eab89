// The regular-expression operators and functions, and SIMILAR TO, which is rewritten to them.
#include <algorithm>
#include <string>

#include "base/error.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "types/array/array.h"
#include "types/text/ascii.h"
#include "types/text/regex_cache.h"
#include "types/text/strings.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

using Text = std::string_view;

/// Only a function that has no `name` here takes the flag `g`.
Matches search(FunctionContext& context, Text text, Text pattern, Text flags, RegexUse use,
               const char* name = nullptr) {
  const Text bad = flags.substr(std::min(flags.find_first_not_of("bcegimnpqstwx"), flags.size()));
  if (!bad.empty()) {
    fail("22023", concat("invalid regular expression option: \"",
                         bad.substr(0, skip_characters(bad, 1)), '"'));
  }
  if (name != nullptr && flags.contains('g')) {
    fail("22023", concat(name, "() does not support the \"global\" option"));
  }
  return context.regexes->search(text, pattern, flags, use);
}

void check_parameter(const char* name, int32_t value, int32_t least, int32_t most = INT32_MAX) {
  if (value < least || value > most) {
    fail("22023", concat("invalid value for parameter \"", name, "\": ", value));
  }
}

bool is_like(FunctionContext& context, Text text, Text pattern, Text flags) {
  return search(context, text, pattern, flags, RegexUse::test, "regexp_like").next();
}

template <bool ignore_case>
bool has_match(FunctionContext& context, Text text, Text pattern) {
  return context.regexes->search(text, pattern, ignore_case ? "i" : "", RegexUse::test).next();
}

/// A constant pattern of plain characters is found far sooner as a substring.
SqlValue match_operator(const FunctionCall& call) {
  constexpr auto contains = [](Text text, Text part) {
    return find_text(text, part) != Text::npos;
  };
  const auto* pattern = std::get_if<std::string>(call.constants[1]);
  return pattern != nullptr && pattern->find_first_of(R"(\^$.|?*+()[]{})") == Text::npos
             ? native<contains>(call)
             : native<has_match<false>>(call);
}

int32_t count_matches(FunctionContext& context, Text text, Text pattern, int32_t start,
                      Text flags) {
  check_parameter("start", start, 1);
  Matches matches = search(context, text, pattern, flags, RegexUse::locate, "regexp_count");
  int32_t count = 0;
  for (matches.skip_to(start - 1); matches.next();) ++count;
  return count;
}

/// A pattern with no groups has the whole match as its first.
std::optional<Text> group_of(Matches& matches, uint32_t group) {
  return matches.group(group == 1 && matches.group_count() == 0 ? 0 : group);
}

/// One group of the nth match from a character on.
std::optional<Text> nth_match(FunctionContext& context, Text text, Text pattern, int32_t start,
                              int32_t n, Text flags, int32_t group, const char* name) {
  check_parameter("start", start, 1);
  check_parameter("n", n, 1);
  check_parameter("subexpr", group, 0);
  Matches matches =
      search(context, text, pattern, flags, group == 0 ? RegexUse::locate : RegexUse::groups, name);
  for (matches.skip_to(start - 1); n > 0; --n) {
    if (!matches.next()) return std::nullopt;
  }
  return group_of(matches, group);
}

std::optional<Text> match_text(FunctionContext& context, Text text, Text pattern, int32_t start,
                               int32_t n, Text flags, int32_t group) {
  return nth_match(context, text, pattern, start, n, flags, group, "regexp_substr");
}

int32_t match_position(FunctionContext& context, Text text, Text pattern, int32_t start, int32_t n,
                       int32_t gives_end, Text flags, int32_t group) {
  check_parameter("endoption", gives_end, 0, 1);
  const auto found = nth_match(context, text, pattern, start, n, flags, group, "regexp_instr");
  if (!found) return 0;
  const size_t offset = found->data() - text.data() + (gives_end * found->size());
  return count_characters(text.substr(0, offset)) + 1;
}

std::optional<Text> first_group(FunctionContext& context, Text text, Text pattern) {
  return match_text(context, text, pattern, 1, 1, "", 1);
}

bool is_group_number(char c) { return c >= '1' && c <= '9'; }

bool names_groups(Text replacement) {
  for (size_t at = 0; at + 1 < replacement.size(); ++at) {
    if (replacement[at] == '\\' && is_group_number(replacement[++at])) return true;
  }
  return false;
}

void append_replacement(std::string& out, Text replacement, Matches& matches) {
  count_work(replacement.size());
  for (size_t at = 0; at < replacement.size(); ++at) {
    const char next =
        replacement[at] == '\\' && at + 1 < replacement.size() ? replacement[at + 1] : 0;
    if (next == '&' || is_group_number(next)) {
      append_short(out, matches.group(next == '&' ? 0 : next - '0').value_or(""));
      check_text_size(out.size());
      ++at;
    } else {
      out += replacement[at];
      at += next == '\\' ? 1 : 0;
    }
  }
}

/// Replaces the nth match, or all for 0.
Bytes replace_nth(FunctionContext& context, Text text, Text pattern, Text replacement,
                  int32_t start, int32_t n, Text flags) {
  check_parameter("start", start, 1);
  check_parameter("n", n, 0);
  Matches matches = search(context, text, pattern, flags,
                           names_groups(replacement) ? RegexUse::groups : RegexUse::locate);
  matches.skip_to(start - 1);
  std::string& result = context.start_draft();
  size_t copied = 0;
  for (int32_t number = 1; (n == 0 || number <= n) && matches.next(); ++number) {
    if (n == 0 || number == n) {
      append_short(result, text.substr(copied, matches.start() - copied));
      append_replacement(result, replacement, matches);
      copied = matches.end();
      check_text_size(result.size() + text.size() - copied);
    }
  }
  append_short(result, text.substr(copied));
  return context.keep(result);
}

Bytes replace(FunctionContext& context, Text text, Text pattern, Text replacement, Text flags) {
  return replace_nth(context, text, pattern, replacement, 1, flags.contains('g') ? 0 : 1, flags);
}

std::string array_of_groups(Matches& matches) {
  ArrayBuilder groups(TypeId::text);
  for (uint32_t group = 1; group <= std::max(matches.group_count(), 1U); ++group) {
    const std::optional<Text> text = group_of(matches, group);
    text ? groups.add(*text) : groups.add_null();
  }
  return groups.finish();
}

std::optional<std::string> first_match(FunctionContext& context, Text text, Text pattern,
                                       Text flags) {
  Matches matches = search(context, text, pattern, flags, RegexUse::groups, "regexp_match");
  return matches.next() ? std::optional(array_of_groups(matches)) : std::nullopt;
}

/// An array cannot hold arrays, so each is the one field of a row.
std::string all_matches(FunctionContext& context, Text text, Text pattern, Text flags) {
  Matches matches = search(context, text, pattern, flags, RegexUse::groups);
  ArrayBuilder rows(TypeId::record);
  while ((rows.size() == 0 || flags.contains('g')) && matches.next()) {
    rows.add(make_record({Item(TypeId::array, array_of_groups(matches))}));
  }
  return rows.finish();
}

/// An empty match at either end, or just after another match, separates nothing.
template <bool to_table>
std::string split(FunctionContext& context, Text text, Text pattern, Text flags) {
  Matches matches = search(context, text, pattern, flags, RegexUse::locate,
                           to_table ? "regexp_split_to_table" : "regexp_split_to_array");
  ArrayBuilder parts(TypeId::text);
  size_t start = 0;
  while (matches.next()) {
    if (matches.start() < text.size() && matches.end() > start) {
      parts.add(text.substr(start, matches.start() - start));
      start = matches.end();
    }
  }
  parts.add(text.substr(start));
  return parts.finish();
}

/// Copies a bracket expression, in which no character is a wildcard. `rest` is past its "[".
void copy_bracket(std::string& out, Text& rest, Text escape) {
  int32_t depth = 1;
  for (size_t at = 0; depth > 0 && !rest.empty(); rest.remove_prefix(1), ++at) {
    if (!escape.empty() && rest.size() > escape.size() && rest.starts_with(escape)) {
      rest.remove_prefix(escape.size());
      out += concat('\\', rest[0]);
      continue;
    }
    const bool is_first = at == 0 || (at == 1 && out.back() == '^');
    depth += rest[0] == '[' ? 1 : rest[0] == ']' && !is_first ? -1 : 0;
    out.append(rest[0] == '\\' ? 2 : 1, rest[0]);
  }
}

/// An escaped double quote marks each end of the part that substring() returns.
std::string similar_to_regex(Text rest, Text escape) {
  if (count_characters(escape) > 1) {
    fail("22025", "invalid escape string");
  }
  std::string out = "^(?:";
  int32_t quotes = 0;
  while (!rest.empty()) {
    if (!escape.empty() && rest.starts_with(escape)) {
      rest.remove_prefix(escape.size());
      if (ascii::consume(rest, '"')) {
        if (++quotes > 2) {
          fail("2200C",
               "SQL regular expression may not contain more than two escape-double-quote "
               "separators");
        }
        out += quotes == 1 ? "){1,1}?(" : "){1,1}(?:";
      } else if (!rest.empty()) {
        out += concat('\\', rest[0]);
        rest.remove_prefix(1);
      }
      continue;
    }
    const char next = rest[0];
    rest.remove_prefix(1);
    out += Text("\\.^$").contains(next) ? "\\" : "";
    out += next == '%' ? ".*" : next == '_' ? "." : next == '(' ? "(?:" : Text(&next, 1);
    if (next == '[') {
      copy_bracket(out, rest, escape);
    }
  }
  return out + ")$";
}

std::optional<Text> similar_part(FunctionContext& context, Text text, Text pattern, Text escape) {
  return first_group(context, text, similar_to_regex(pattern, escape));
}

// clang-format off
constexpr FunctionDefinition definitions[] = {
    {"~(text, text) boolean", match_operator},
    {"~(bpchar, text) boolean", match_operator},
    {"~*(text, text) boolean", native<has_match<true>>},
    {"~*(bpchar, text) boolean", native<has_match<true>>},
    {"!~(text, text) boolean", opposite<match_operator>},
    {"!~(bpchar, text) boolean", opposite<match_operator>},
    {"!~*(text, text) boolean", opposite<native<has_match<true>>>},
    {"!~*(bpchar, text) boolean", opposite<native<has_match<true>>>},
    {"regexp_like(text, text, text='') boolean", native<is_like>},
    {"regexp_count(text, text, int4='1', text='') int4", native<count_matches>},
    {"regexp_substr(text, text, int4='1', int4='1', text='', int4='0') text", native<match_text>},
    {"regexp_instr(text, text, int4='1', int4='1', int4='0', text='', int4='0') int4", native<match_position>},
    {"regexp_replace(text, text, text, text='') text", native<replace>},
    {"regexp_replace(text, text, text, int4, int4='1', text='') text", native<replace_nth>},
    {"substring(text, text) text", native<first_group>},
    {"substring(text, text, text) text", native<similar_part>},
    {"regexp_match(text, text, text='') text[]", native<first_match>},
    {"regexp_matches(text, text, text='') (regexp_matches text[])[]", native<all_matches>, returns_set},
    {"regexp_split_to_array(text, text, text='') text[]", native<split<false>>},
    {"regexp_split_to_table(text, text, text='') text[]", native<split<true>>, returns_set},
    {"similar_to_escape(text, text='\\') text", native<similar_to_regex>},
};
// clang-format on

}  // namespace

FunctionDefinitions regex_functions() { return definitions; }

}  // namespace hotshard
