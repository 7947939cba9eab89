// Narrows down, value by value, what a file's column holds and how it is spelled.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "copy/spellings.h"
#include "program/copy_spec.h"
#include "types/type.h"

namespace hotshard {

enum class ValueKind : uint8_t { none, boolean, number, date, time, text };

/// A value that shows something, for a message.
struct Example {
  uint64_t line = 0;  ///< 0 for none
  std::string text{};
};

/// Two ways to read a column's values: a decimal point or comma; the month or the day first.
struct Readings {
  /// The reading that all values allow and some need, if there is just one.
  [[nodiscard]] bool proves(bool second) const { return possible[second] && !possible[!second]; }
  [[nodiscard]] bool ambiguous() const { return possible[0] && possible[1] && differing.line != 0; }

  std::array<bool, 2> possible{true, true};
  Example differing;  ///< the first value that they read differently
};

class ColumnGuess {
 public:
  /// With a declared type only the spelling is guessed, and a value that does not fit is passed
  /// over, for the load to report.
  explicit ColumnGuess(Type declared = {}, bool year_first = false);

  /// A JSON string is never a number or a boolean.
  void add(std::string_view text, uint64_t line, bool json_string = false);

  [[nodiscard]] ValueKind kind() const { return kind_; }
  [[nodiscard]] bool saw_anything() const { return saw_anything_; }
  [[nodiscard]] Type type(Spelling spelling) const;
  [[nodiscard]] uint32_t scale(Spelling spelling) const {
    return numbers_[spelling.decimal_comma].scale;
  }
  [[nodiscard]] DateShape dates() const { return dates_; }
  /// The first mark such as NA.
  [[nodiscard]] const Example& first_missing() const { return first_missing_; }
  /// The value that made a column of numbers, dates or the like into text.
  [[nodiscard]] const Example& widened_by() const { return widened_by_; }

  Readings readings;

 private:
  [[nodiscard]] bool is_nothing_new(std::string_view text) const;
  bool add_as(ValueKind kind, std::string_view text, uint64_t line);
  bool add_boolean(std::string_view text);
  bool add_number(std::string_view text, uint64_t line);
  bool add_date(std::string_view text, uint64_t line);
  bool narrow(std::array<bool, 2> fits, bool differs, std::string_view text, uint64_t line);
  [[nodiscard]] Type number_type(bool decimal_comma) const;

  Type declared_;
  bool year_first_;
  ValueKind kind_ = ValueKind::none;
  bool saw_anything_ = false;
  bool saw_true_ = false;
  bool saw_false_ = false;
  std::array<NumberShape, 2> numbers_{};  ///< the widest so far, by reading
  TypeId integer_type_ = TypeId::int4;
  uint32_t most_digits_ = 0;
  DateShape dates_;
  Example widened_by_;
  Example first_missing_;
  std::string respelled_;
};

/// What one value looks like by itself.
ValueKind kind_of(std::string_view text);

}  // namespace hotshard
