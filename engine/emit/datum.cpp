#include "emit/datum.h"

#include <optional>

#include "types/numeric/numeric.h"

namespace hotshard {
namespace {

/// The least of a few that holds the number, so that nearby values share a module.
int64_t coarse_limit(int64_t number) {
  for (const int64_t limit : {int64_t{INT16_MAX}, int64_t{INT32_MAX}}) {
    if (number >= -limit && number <= limit) return limit;
  }
  return INT64_MAX;
}

std::optional<Numeric> narrow_numeric(const Value& value, Type type) {
  if (type.id != TypeId::numeric) return std::nullopt;
  const auto numeric = unbox_value<Numeric>(value);
  const bool fits = numeric.scale >= 0 && numeric.scale <= max_narrow_precision &&
                    numeric.coefficient > INT64_MIN && numeric.coefficient <= INT64_MAX;
  return fits ? std::optional(numeric) : std::nullopt;
}

}  // namespace

DatumForm datum_form(const Value& value, Type type) {
  if (const auto* number = std::get_if<int64_t>(&value))
    return {.form = form_of(type), .limit = coarse_limit(*number)};
  if (std::holds_alternative<double>(value)) return {form_of(type)};
  const std::optional<Numeric> narrow = narrow_numeric(value, type);
  if (!narrow) return {};
  return {Form::i64, narrow->scale, coarse_limit(static_cast<int64_t>(narrow->coefficient))};
}

void write_datum(std::vector<std::byte>& constants, uint32_t offset, const Value& value,
                 Type type) {
  uint64_t word = 0;
  if (const auto* number = std::get_if<int64_t>(&value)) {
    word = *number;
  } else if (const auto* real = std::get_if<double>(&value)) {
    word = std::bit_cast<uint64_t>(*real);
  } else if (const std::optional<Numeric> narrow = narrow_numeric(value, type)) {
    word = static_cast<uint64_t>(narrow->coefficient);
  } else {
    const std::span bytes = std::as_bytes(std::span(std::get<std::string>(value)));
    word = constants.size() | (uint64_t{bytes.size()} << 32U);
    constants.append_range(bytes);
    constants.resize((constants.size() + 7) / 8 * 8);
  }
  store(constants.data() + offset, word);
}

}  // namespace hotshard
