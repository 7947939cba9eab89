#include "types/catalog_types.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "types/array/array.h"
#include "types/enumeration.h"
#include "types/parse.h"
#include "types/text/ascii.h"
#include "types/text/utf8.h"
#include "types/time/interval.h"

namespace hotshard {
namespace {

/// PostgreSQL counts a length word in the modifiers of strings and numerics.
constexpr int32_t length_word = 4;
constexpr int32_t any_precision = 0xFFFF;
constexpr int32_t scale_mask = 0x7FF;

}  // namespace

std::string_view fit_catalog_text(std::string_view text, TypeId type) {
  constexpr size_t max_name_bytes = 63;
  if (type == TypeId::single_char) return text.substr(0, skip_characters(text, 1));
  size_t size = max_name_bytes;
  while (size < text.size() && is_continuation(text[size])) --size;
  return text.substr(0, size);
}

int64_t oid_in(std::string_view object_name) {
  return std::byteswap(load<int64_t>(object_name.data()));
}

std::string comparable_name(std::string_view written, TypeId type) {
  std::string name;
  bool is_quoted = false;
  for (size_t at = 0; at < written.size(); ++at) {
    const char c = written[at];
    if (c == '"') {
      if (!is_quoted && at > 0 && written[at - 1] == '"') name += c;
      is_quoted = !is_quoted;
    } else if (is_quoted) {
      name += c;
    } else if (c == '(' && type == TypeId::regtype) {
      at = std::min(written.find(')', at), written.size());
    } else if (c != ' ') {
      name += c == '.' ? '\0' : ascii::to_lower(c);
    }
  }
  // Without its quotes it is another type.
  return type == TypeId::regtype && written.ends_with("\"char\"") ? name + '"' : name;
}

std::optional<int64_t> written_oid(std::string_view text) {
  if (text == "-") return 0;
  if (text.empty() || !std::ranges::all_of(text, ascii::is_digit)) return std::nullopt;
  return std::get<int64_t>(parse_oid(text, {TypeId::oid}));
}

void fail_no_object(std::string_view written, TypeId type) {
  const auto missing = [&](std::string_view code, std::string_view kind) {
    std::string name(written);
    std::erase(name, '"');
    fail(code, concat(kind, " \"", name, "\" does not exist"));
  };
  if (type == TypeId::regclass) missing("42P01", "relation");
  if (type == TypeId::regtype) missing("42704", "type");
  if (type == TypeId::regnamespace) missing("3F000", "schema");
  if (type == TypeId::regrole) missing("42704", "role");
  missing("42883", "function");
  std::unreachable();
}

int32_t catalog_typmod(Type type) {
  if (type.id == TypeId::array) type = element_of(type);
  if (type.id == TypeId::interval && (type.length >= 0 || type.scale != 0))
    return (interval_masks[type.scale] << 16) | (type.length & any_precision);
  if (type.length < 0) return -1;
  if (type.id == TypeId::numeric)
    return ((type.length << 16) | (type.scale & scale_mask)) + length_word;
  return is_string(type.id) ? type.length + length_word : type.length;
}

std::string with_typmod(std::string_view name, int32_t typmod) {
  if (name.ends_with("[]")) return with_typmod(name.substr(0, name.size() - 2), typmod) + "[]";
  // Plain `character` and `bit` would mean a length of 1.
  if (typmod < 0) return name == "character" ? "bpchar" : name == "bit" ? "\"bit\"" : concat(name);
  constexpr std::string_view unmodified[] = {"boolean", "smallint", "integer",
                                             "bigint",  "real",     "double precision"};
  if (std::ranges::contains(unmodified, name)) return concat(name);
  if (name == "interval") {
    const auto fields = std::ranges::find(interval_masks, typmod >> 16) - interval_masks;
    if (fields == std::ssize(interval_masks)) fail("22023", "invalid INTERVAL typmod");
    const int32_t digits = typmod & any_precision;
    return type_name(
        {TypeId::interval, digits == any_precision ? -1 : digits, static_cast<int32_t>(fields)});
  }
  if (name == "numeric") {
    constexpr int32_t sign = 0x400;
    typmod -= length_word;
    return concat(name, '(', typmod >> 16, ',', ((typmod & scale_mask) ^ sign) - sign, ')');
  }
  const size_t end = std::min(name.find(" with"), name.size());
  return concat(name.substr(0, end), '(', typmod - (name.starts_with("char") ? length_word : 0),
                ')', name.substr(end));
}

Value parse_oid(std::string_view text, Type type) {
  const std::optional<int64_t> value = parse_integer(text, TypeId::int8);
  if (!value || *value < INT32_MIN || *value > UINT32_MAX) fail_input(text, type.id);
  return int64_t{static_cast<uint32_t>(*value)};
}

Value parse_catalog_text(std::string_view text, Type type) {
  return std::string(fit_catalog_text(text, type.id));
}

Value parse_vector(std::string_view text, Type type) {
  const TypeId element = array_of_vector(type.id).element;
  ArrayBuilder items(element);
  for (text = ascii::trim(text); !text.empty();) {
    const std::string_view word = text.substr(0, text.find(' '));
    items.add(Item::of(element, parse_value(word, {element})));
    text = ascii::trim(text.substr(word.size()));
  }
  const Dimension from_zero{static_cast<int32_t>(items.size()), 0};
  return items.size() == 0 ? items.finish() : items.finish({&from_zero, 1});
}

Value parse_object_name(std::string_view text, Type type) {
  const std::optional<int64_t> oid = written_oid(text);
  if (!oid) unsupported(concat("reading a ", standard_name(type.id), " by its name here"));
  return enum_value({std::string(text), static_cast<uint64_t>(*oid)});
}

void print_vector(std::string& out, Datum value, TypeId /*type*/) {
  const ArrayView items(std::bit_cast<Bytes>(value));
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (i > 0) out += ' ';
    items[i].append_text(out);
  }
}

}  // namespace hotshard
