// What the binder and the planner call in their rewrites. No SQL name starts with "$".
#include <algorithm>
#include <cmath>
#include <string>

#include "base/error.h"
#include "base/hash.h"
#include "functions/definition.h"
#include "functions/native.h"
#include "types/numeric/numeric.h"
#include "types/numeric/percentile.h"
#include "types/output.h"
#include "types/text/ascii.h"

namespace hotshard {
namespace {

SqlValue single_row(const FunctionCall& call) {
  call.emitter.fail_if(call.arguments[0].value > 1, "21000",
                       "more than one row returned by a subquery used as an expression");
  return make_value({TypeId::boolean}, call.emitter.i32(1));
}

bool fail_with(std::string_view code, std::string_view message) { fail(code, message); }

bool fail_with_hint(std::string_view code, std::string_view message, std::string_view hint) {
  throw SqlError{
      .code = std::string(code), .message = std::string(message), .hint = std::string(hint)};
}

/// The same only for numerics that are written alike. It may be an exact sum.
std::string spelling(Bytes numeric) {
  std::string text;
  append_numeric(text, load<Numeric>(numeric.data()));
  for (const char byte : numeric.view().substr(sizeof(Numeric))) {
    ascii::append_digits(text += ' ', static_cast<uint8_t>(byte));
  }
  return text;
}

/// Infinity less infinity bounds nothing, so it is the far end of the side that the bound is on.
double float_bound(double key, double distance, bool is_upper) {
  const double bound = key + distance;
  return std::isnan(bound) && !std::isnan(key) ? (is_upper ? HUGE_VAL : -HUGE_VAL) : bound;
}

double percentile_fraction(double fraction) {
  if (!(fraction >= 0 && fraction <= 1)) {
    std::string message = "percentile value ";
    append_float(message, fraction, TypeId::float8);
    fail("22003", message + " is not between 0 and 1");
  }
  return fraction;
}

double sample_share(double percent) {
  if (!(percent >= 0 && percent <= 100)) {
    fail("2202H", "sample percentage must be between 0 and 100");
  }
  return percent / 100;
}

void check_step(bool is_zero) {
  if (is_zero) {
    fail("22023", "step size cannot equal zero");
  }
}

int64_t last_number_index(Numeric start, Numeric stop, Numeric step) {
  for (const auto& [name, value] :
       {std::pair{"start value", start}, {"stop value", stop}, {"step size", step}}) {
    if (!value.is_finite()) {
      fail("22023", concat(name, " cannot be ", value.is_nan() ? "NaN" : "infinity"));
    }
  }
  check_step(step.coefficient == 0);
  if (compare_numerics(start, stop) == compare_numerics(step, {})) {
    return -1;
  }
  const auto index = to_scaled(whole_quotient(subtract_numerics(stop, start), step), 0);
  if (!index) {
    fail("54000", "series has too many values");
  }
  return *index;
}

Numeric number_at(Numeric start, Numeric step, int64_t index) {
  return index == 0 ? start : add_numerics(start, multiply_numerics(step, {index, 0}));
}

/// Of the text, and a NULL of the type to read it as.
SqlValue input_error(const FunctionCall& call) {
  constexpr auto error_of = [](Item text, Type type) -> std::optional<std::string> {
    if (text.is_null) return std::nullopt;
    SqlError error;
    try {
      parse_value(text.text(), type);
    } catch (const SqlError& caught) {
      if (caught.code[0] != '2' && caught.code != "54000") throw;
      error = caught;
    }
    const auto item = [](const std::string& part) {
      return part.empty() ? Item::null(TypeId::text) : Item(TypeId::text, part);
    };
    return make_record(
        {item(error.message), item(error.detail), item(error.hint), item(error.code)});
  };
  return call_native<error_of>(
      "input_error", {{call.arguments[0], type_argument(call.emitter, call.arguments[1].type)}},
      call.result);
}

/// The others are there for their errors.
SqlValue first_argument(const FunctionCall& call) {
  SqlValue first = call.arguments[0];
  first.type = call.result;
  return first;
}

bool tally(FunctionContext& context, int32_t first, int32_t index, int32_t amount) {
  context.tallies[first + index] += amount;
  return true;
}

/// Round-robin, for a worker that has every `stride`th row from `first` on. It jumps now and then,
/// as a load from several files does, so that no period of the data meets that of the slices.
int32_t deal(FunctionContext& context, int32_t counter, int32_t slices, int32_t stride,
             int32_t first) {
  constexpr uint64_t rounds_per_jump = 16;
  const uint64_t turn = context.tallies[counter]++;
  const uint64_t jump = hash_word(turn / slices / rounds_per_jump) >> 32U;
  return static_cast<int32_t>((((turn + jump) * stride) + first) % slices);
}

int32_t value_bytes(Item value) {
  return value.is_null ? 0 : static_cast<int32_t>(value.bytes().size());
}

constexpr FunctionDefinition definitions[] = {
    {"$input_error(text, any...) (message text, detail text, hint text, sql_error_code text)",
     input_error, sees_null},
    {"$first(any...) any", first_argument, sees_null},
    {"$single_row(int8) boolean", single_row},
    {"$fail(text, text) boolean", native<fail_with>},
    {"$fail(text, text, text) boolean", native<fail_with_hint>},
    {"$spelling(numeric) text", native<spelling>, never_fails},
    {"$range_bound(float8, float8, boolean) float8", native<float_bound>, never_fails},
    {"$sample_share(float8) float8", native<sample_share>},
    {"$percentile_fraction(float8) float8", native<percentile_fraction>},
    {"$percentile_cont(bytea, float8, boolean) float8", native<continuous_percentile>, never_fails},
    {"$percentile_disc(bytea, float8, boolean) float8", native<discrete_percentile>, never_fails},
    {"$whole_percentile(bytea, float8, boolean) int8", native<whole_percentile>, never_fails},
    {"$date_percentile(bytea, float8, boolean) date", native<whole_percentile>, never_fails},
    {"$timestamp_percentile(bytea, float8, boolean) timestamp", native<whole_percentile>,
     never_fails},
    {"$instant_percentile(bytea, float8, boolean) timestamptz", native<whole_percentile>,
     never_fails},
    {"$series_last(numeric, numeric, numeric) int8", native<last_number_index>},
    {"$series_value(numeric, numeric, int8) numeric", native<number_at>},
    // For plan/rehearsal/.
    {"$tally(int4, int4, int4) boolean", native<tally>, is_volatile | never_fails},
    {"$deal(int4, int4, int4, int4) int4", native<deal>, is_volatile | never_fails},
    {"$bytes(anyelement) int4", native<value_bytes>, sees_null | never_fails},
};

}  // namespace

FunctionDefinitions internal_functions() { return definitions; }

}  // namespace hotshard
