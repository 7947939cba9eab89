#include "types/output.h"

#include <array>
#include <charconv>
#include <cmath>

#include "types/numeric/numeric.h"
#include "types/text/ascii.h"
#include "types/time/datetime.h"
#include "types/time/interval.h"
#include "types/uuid.h"

namespace hotshard {

void append_word(std::string& out, int64_t value, TypeId type) {
  switch (type) {
    case TypeId::boolean: out += value != 0 ? 't' : 'f'; break;
    case TypeId::date: append_date(out, static_cast<int32_t>(value)); break;
    case TypeId::time: append_time(out, value); break;
    case TypeId::timestamp:
    case TypeId::timestamptz: append_timestamp(out, value, type); break;
    default:
      if (value < 0) {
        out += '-';
      }
      ascii::append_digits(out, value < 0 ? -static_cast<uint64_t>(value) : value);
  }
}

void append_float(std::string& out, double value, TypeId type) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    return;
  }
  const bool is_real = type == TypeId::float4;
  const double magnitude = std::abs(value);
  const bool is_plain = magnitude == 0 || (magnitude >= (is_real ? 1e-4F : 1e-4) &&
                                           magnitude < (is_real ? 1e6 : 1e15));
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> text;
  char* end = text.data() + text.size();
  out.append(text.data(),
             is_real ? std::to_chars(text.data(), end, static_cast<float>(value), format).ptr
                     : std::to_chars(text.data(), end, value, format).ptr);
}

void append_boxed(std::string& out, Bytes value, TypeId type) {
  switch (type) {
    case TypeId::numeric: append_numeric(out, load<Numeric>(value.data())); break;
    case TypeId::interval: append_interval(out, load<Interval>(value.data())); break;
    case TypeId::uuid: append_uuid(out, load<Uuid>(value.data())); break;
    default: out += value.view();
  }
}

}  // namespace hotshard
