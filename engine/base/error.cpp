#include "base/error.h"

namespace hotshard {

void fail(std::string_view code, std::string_view message, int32_t position) {
  throw SqlError{.code = std::string(code), .message = std::string(message), .position = position};
}

void unsupported(std::string_view feature, int32_t position) {
  fail("0A000", concat(feature, " is not supported"), position);
}

void broken(const char* invariant) {
  fail("XX000", concat("internal error: expected ", invariant));
}

}  // namespace hotshard
