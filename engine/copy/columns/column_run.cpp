#include "copy/columns/column_run.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "base/bytes.h"
#include "types/numeric/numeric.h"
#include "types/text/utf8.h"
#include "types/time/datetime.h"

namespace hotshard {
namespace {

/// As a cell's.
constexpr uint32_t padding_bytes = 8;
constexpr int32_t most_shift = 18;
constexpr int32_t microsecond_digits = 6;
/// Dates that are further from 1970, the infinities among them, are left to the parser.
constexpr int64_t plain_days = 2'000'000;

/// How a field stores the numbers of its meaning: in units of 10^-digits, from `least` to `most`,
/// and then moved by `origin`.
struct Scale {
  RunMeaning meaning = RunMeaning::text;
  int32_t digits = 0;
  int64_t least = 0;
  int64_t most = 0;
  int64_t origin = 0;
};

template <class Integer>
constexpr Scale scale_of_integer{RunMeaning::exact, 0, std::numeric_limits<Integer>::min(),
                                 std::numeric_limits<Integer>::max()};

Scale scale_of(const Field& field) {
  const Type& type = field.type;
  switch (type.id) {
    case TypeId::boolean: return {RunMeaning::boolean, 0, 0, 1};
    case TypeId::int2: return scale_of_integer<int16_t>;
    case TypeId::int4: return scale_of_integer<int32_t>;
    case TypeId::int8: return scale_of_integer<int64_t>;
    case TypeId::float4: return {RunMeaning::float4};
    case TypeId::float8: return {RunMeaning::float8};
    case TypeId::date: return {RunMeaning::date, 0, -plain_days, plain_days, unix_epoch_date};
    case TypeId::numeric: {
      if (field.form != Form::i64) return {};
      const int64_t most = powers_of_ten[type.length] - 1;
      return {RunMeaning::exact, type.scale, -most, most};
    }
    case TypeId::time:
      if (type.length >= 0) return {};
      return {RunMeaning::time, microsecond_digits, 0, microseconds_per_day};
    case TypeId::timestamp:
    case TypeId::timestamptz:
      if (type.length >= 0) return {};
      return {type.id == TypeId::timestamp ? RunMeaning::timestamp : RunMeaning::timestamptz,
              microsecond_digits, -plain_days * microseconds_per_day,
              plain_days * microseconds_per_day, unix_epoch_date * microseconds_per_day};
    default: return {};
  }
}

/// From the back, since they lie at the start of the same memory.
void widen(std::span<int64_t> numbers, bool is_unsigned) {
  const auto* narrow = reinterpret_cast<const std::byte*>(numbers.data());
  for (size_t i = numbers.size(); i-- > 0;) {
    const auto number = load<int32_t>(narrow + (i * sizeof(int32_t)));
    numbers[i] = is_unsigned ? int64_t{static_cast<uint32_t>(number)} : number;
  }
}

/// A file may have any of the many NaNs, and the engine has one.
template <class Float, class Bits>
void unify_nans(std::span<int64_t> numbers) {
  for (int64_t& number : numbers) {
    if (std::isnan(std::bit_cast<Float>(static_cast<Bits>(number))))
      number = std::bit_cast<Bits>(std::numeric_limits<Float>::quiet_NaN());
  }
}

/// False if a digit would be lost.
bool rescale(std::span<int64_t> numbers, int32_t shift) {
  if (std::abs(shift) > most_shift) return false;
  const int64_t factor = powers_of_ten[std::abs(shift)];
  const int64_t most = std::numeric_limits<int64_t>::max() / factor;
  for (int64_t& number : numbers) {
    if (shift > 0 ? number > most || number < -most : number % factor != 0) return false;
    number = shift > 0 ? number * factor : number / factor;
  }
  return true;
}

}  // namespace

void ColumnRun::reserve(Block& block, uint64_t bytes) {
  if (bytes > std::numeric_limits<int32_t>::max())
    fail("54000", "the file has a part that is too large to unpack");
  if (block.size() >= bytes) return;
  block = {};
  block = Block(*memory_, bytes);
}

void ColumnRun::take(const RunHead& head) {
  rows_ = head.rows;
  at_ = 0;
  has_indexes_ = head.has_indexes != 0;
  if (has_indexes_) reserve(indexes_, uint64_t{head.rows} * sizeof(int32_t));
  reserve(values_, uint64_t{head.count} * sizeof(int64_t));
  reserve(text_, uint64_t{head.text_bytes} + padding_bytes);
  file_->copy(indexes_.data(), values_.data(), text_.data());
  int32_t least = 0;
  for (const int32_t index : std::span(indexes(), has_indexes_ ? rows_ : 0))
    least = std::min(least, index);
  has_nulls_ = least < 0;
  if (head.form != RunForm::kept) is_text_ = head.form == RunForm::text;
}

uint32_t ColumnRun::fill() {
  if (at_ < rows_) return rows_ - at_;
  const RunHead head = file_->next(column_, scale_of(field_).meaning);
  take(head);
  if (head.form == RunForm::kept) return rows_;
  is_suspect_ = is_text_ ? !has_clean_text(head) : !convert(head);
  if (is_suspect_) {
    take(file_->print(column_));
  } else if (is_text_ && stores_text(head)) {
    for (int32_t i = 0; std::cmp_less(i, head.count); ++i)
      numbers()[i] = std::bit_cast<int64_t>(Bytes(cell(i).data, cell(i).size));
    is_text_ = false;
  }
  return rows_;
}

bool ColumnRun::has_clean_text(const RunHead& head) const {
  const std::span bytes(reinterpret_cast<const int8_t*>(text_.data()), head.text_bytes);
  int8_t least = 1;
  for (const int8_t byte : bytes) least = std::min(least, byte);
  if (least > 0 && bytes.size() <= max_line_bytes) return true;
  for (int32_t i = 0; std::cmp_less(i, head.count); ++i) {
    const std::string_view text = cell(i).text();
    if (text.size() > max_line_bytes || valid_utf8_prefix(text) < text.size()) return false;
  }
  return true;
}

bool ColumnRun::stores_text(const RunHead& head) const {
  if (field_.type.id != TypeId::text && field_.type.id != TypeId::varchar) return false;
  uint32_t longest = 0;
  for (int32_t i = 0; std::cmp_less(i, head.count); ++i) longest = std::max(longest, cell(i).size);
  return longest <= static_cast<uint32_t>(field_.type.length);
}

void ColumnRun::spread(std::byte* field, uint32_t stride, uint32_t count) const {
  const auto copy_all = [&]<class Stored>(Stored) {
    const int64_t* all = numbers();
    if (!has_indexes_) {
      for (const int64_t number : std::span(all + at_, count))
        store(std::exchange(field, field + stride), static_cast<Stored>(number));
      return;
    }
    for (const int32_t index : std::span(indexes() + at_, count)) {
      if (index >= 0) store(field, static_cast<Stored>(all[index]));
      field += stride;
    }
  };
  size_of(field_.form) == sizeof(int64_t) ? copy_all(int64_t{}) : copy_all(int32_t{});
}

bool ColumnRun::convert(const RunHead& head) {
  const std::span all(numbers(), head.count);
  const Scale scale = scale_of(field_);
  const bool is_narrow = head.form == RunForm::narrow;
  if (is_narrow) widen(all, head.is_unsigned != 0);
  if (is_float(field_.type.id)) {
    is_narrow ? unify_nans<float, int32_t>(all) : unify_nans<double, int64_t>(all);
    return is_narrow == (scale.meaning == RunMeaning::float4);
  }
  // An integer's input takes no fraction, not even of zeros.
  if (is_integer(field_.type.id) && head.digits != 0) return false;
  if (head.digits != scale.digits && !rescale(all, scale.digits - head.digits)) return false;
  const int64_t least = head.is_unsigned != 0 ? 0 : scale.least;
  bool fits = true;
  for (int64_t& number : all) {
    fits &= number >= least && number <= scale.most;
    number = static_cast<int64_t>(static_cast<uint64_t>(number) + scale.origin);
  }
  return fits;
}

}  // namespace hotshard
