#include "types/uuid.h"

#include "types/parse.h"
#include "types/text/ascii.h"

namespace hotshard {

Uuid parse_uuid(std::string_view text) {
  std::string_view rest = text;
  const bool has_braces = ascii::consume(rest, '{');
  Uuid uuid;
  for (size_t at = 0; at < uuid.bytes.size(); ++at) {
    if (at > 0 && at % 2 == 0) {
      ascii::consume(rest, '-');
    }
    if (rest.size() < 2 || ascii::digit_value(rest[0]) > 15 || ascii::digit_value(rest[1]) > 15) {
      fail_syntax(text, TypeId::uuid);
    }
    uuid.bytes[at] = (ascii::digit_value(rest[0]) * 16) + ascii::digit_value(rest[1]);
    rest.remove_prefix(2);
  }
  if (rest != (has_braces ? "}" : "")) {
    fail_syntax(text, TypeId::uuid);
  }
  return uuid;
}

void append_uuid(std::string& out, const Uuid& uuid) {
  for (size_t at = 0; at < uuid.bytes.size(); ++at) {
    out += at == 4 || at == 6 || at == 8 || at == 10 ? "-" : "";
    out += ascii::hex_digits[uuid.bytes[at] / 16];
    out += ascii::hex_digits[uuid.bytes[at] % 16];
  }
}

}  // namespace hotshard
