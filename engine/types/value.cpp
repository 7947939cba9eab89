#include "types/value.h"

#include <cmath>

#include "base/error.h"
#include "base/hash.h"
#include "types/numeric/numeric.h"

namespace hotshard {
namespace {

Datum datum_of(const Value& value, TypeId type) {
  const Form form = facts_of(type).form;
  if (const auto* word = std::get_if<int64_t>(&value)) {
    ensure(form == Form::i32 || form == Form::i64, "an integer only in a type that has them");
    return *word;
  }
  if (const auto* number = std::get_if<double>(&value)) {
    ensure(is_float(type), "a float only in a type that has them");
    return std::bit_cast<Datum>(*number);
  }
  ensure(form == Form::bytes, "bytes only in a type that has them");
  return std::bit_cast<Datum>(Bytes(std::get<std::string>(value)));
}

}  // namespace

uint64_t hash_float(double value) {
  // Adding zero turns -0 into 0. The fold brings down the high bits, where round numbers differ.
  const auto bits = std::bit_cast<uint64_t>(std::isnan(value) ? double{NAN} : value + 0.0);
  return hash_word(bits ^ (bits >> 32U));
}

uint64_t hash_decimal(int64_t scaled, int32_t scale) {
  for (; scale > 0 && scaled % 10 == 0; --scale) {
    scaled /= 10;
  }
  return hash_wide(scaled, scale);
}

uint64_t hash_wide(__int128 value, int32_t scale) {
  const auto low = static_cast<int64_t>(value);
  const uint64_t rest = static_cast<uint64_t>(value >> 64) - (low >> 63) + (uint64_t(scale) << 48U);
  return hash_word(low + (rest * hash_finisher));
}

ValueView::ValueView(const Value& value, TypeId type)
    : type_(type), datum_(datum_of(value, type)) {}

void ValueView::append_text(std::string& out) const {
  if (is_scaled_) return append_numeric(out, {static_cast<int64_t>(datum_), scale_});
  facts_of(type_).print(out, datum_, type_);
}

Value ValueView::copy() const {
  const auto word = static_cast<int64_t>(datum_);
  if (is_scaled_) return box_value(Numeric{word, scale_});
  if (is_float(type_)) return std::bit_cast<double>(datum_);
  if (facts_of(type_).form != Form::bytes) return word;
  return std::string(std::bit_cast<Bytes>(datum_).view());
}

std::string format_value(const Value& value, Type type) {
  std::string out;
  ValueView(value, type.id).append_text(out);
  return out;
}

int compare_values(const Value& a, const Value& b, TypeId type) {
  return facts_of(type).compare(datum_of(a, type), datum_of(b, type));
}

uint64_t hash_value(const Value& value, TypeId type) {
  return is_null(value) ? 0 : ValueView(value, type).hash();
}

}  // namespace hotshard
