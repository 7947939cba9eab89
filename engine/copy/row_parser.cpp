#include "copy/row_parser.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/json_writer.h"
#include "copy/escapes.h"
#include "copy/json_cells.h"
#include "copy/spellings.h"
#include "types/numeric/numeric.h"
#include "types/parse.h"

namespace hotshard {
namespace {

template <class Stored, class Parsed>
bool store_parsed(std::byte* at, std::optional<Parsed> value) {
  if (value) store(at, static_cast<Stored>(*value));
  return value.has_value();
}

/// The value of 1 to 8 digits, or a negative number. With no loop, their count is no branch to
/// mispredict. It reads a whole word.
int64_t short_digits(const char* text, uint32_t size) {
  if (size - 1 >= sizeof(uint64_t)) return -1;
  uint64_t digits = (load<uint64_t>(text) ^ 0x3030303030303030) << (64 - (8 * size));
  if ((((digits + 0x7676767676767676) | digits) & 0x8080808080808080) != 0) return -1;
  digits = ((digits * 10) + (digits >> 8U)) & 0x00FF00FF00FF00FF;
  digits = ((digits * 100) + (digits >> 16U)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>((digits * 10000) + (digits >> 32U));
}

/// Takes most cells of most files: text, and short numbers with no sign and the column's scale.
[[gnu::always_inline]] inline bool parse_commonest(const Field& field, const Cell& cell,
                                                   std::byte* at) {
  const Type& type = field.type;
  if (type.id == TypeId::text || type.id == TypeId::varchar) {
    store(at, Bytes(cell.data, cell.size));
    return cell.size <= static_cast<uint32_t>(type.length);
  }
  if (type.id == TypeId::int4 || type.id == TypeId::int8) {
    const int64_t value = short_digits(cell.data, cell.size);
    type.id == TypeId::int4 ? store(at, static_cast<int32_t>(value)) : store(at, value);
    return value >= 0;
  }
  if (type.id != TypeId::numeric || field.form != Form::i64) return false;
  const uint32_t scale = type.scale;
  const bool has_point = cell.size > scale && cell.data[cell.size - scale - 1] == '.';
  const uint32_t whole_size = has_point ? cell.size - scale - 1 : cell.size;
  const int64_t whole = short_digits(cell.data, whole_size);
  const int64_t fraction = has_point ? short_digits(cell.data + whole_size + 1, scale) : 0;
  if ((whole | fraction) < 0 ||
      whole >= powers_of_ten[type.length > type.scale ? type.length - type.scale : 0])
    return false;
  const int64_t value = (whole * powers_of_ten[scale]) + fraction;
  store(at, value);
  return value < powers_of_ten[type.length];
}

/// False leaves the value to parse_value, which allocates, and words the errors.
bool parse_quickly(const Field& field, std::string_view text, std::byte* at) {
  const Type& type = field.type;
  switch (type.id) {
    case TypeId::boolean: return store_parsed<int32_t>(at, parse_boolean(text));
    case TypeId::int2:
    case TypeId::int4: return store_parsed<int32_t>(at, parse_integer(text, type.id));
    case TypeId::int8: return store_parsed<int64_t>(at, parse_integer(text, type.id));
    case TypeId::numeric:
      return field.form == Form::i64 &&
             store_parsed<int64_t>(at, parse_decimal(text, type.length, type.scale));
    case TypeId::float4: return store_parsed<float>(at, parse_float4(text));
    case TypeId::float8: return store_parsed<double>(at, parse_float8(text));
    case TypeId::date: return store_parsed<int32_t>(at, parse_date(text));
    case TypeId::time: return type.length < 0 && store_parsed<int64_t>(at, parse_time(text));
    case TypeId::timestamp:
    case TypeId::timestamptz:
      return type.length < 0 && store_parsed<int64_t>(at, parse_timestamp(text, type.id));
    default: return false;
  }
}

/// 12.0 and 1e3 are whole numbers. Any other stays as it is, for the error.
void respell_as_whole(std::string& number) {
  if (number.find_first_of(".eE") == number.npos) return;
  const std::optional<Numeric> value = try_parse_numeric(number);
  if (!value || trim_numeric(*value).scale > 0) return;
  number.clear();
  append_numeric(number, trim_numeric(*value));
}

Value parse_folder_value(const FolderValue& value, Type type) {
  try {
    return parse_value(value.text, type);
  } catch (SqlError& error) {
    error.message = concat("column ", value.name, ", from the folder's name: ", error.message);
    throw;
  }
}

/// NA is a good label or bytea, and null is good JSON.
bool is_value_of(std::string_view text, Type type) {
  if (!is_document(type.id) && type.id != TypeId::bytea && type.id != TypeId::enumeration)
    return false;
  try {
    parse_value(text, type);
    return true;
  } catch (const SqlError& error) {
    if (!error.code.starts_with("22")) throw;
    return false;
  }
}

}  // namespace

RowParser::RowParser(const CopyPart& part, std::string_view table_name, const RowLayout& layout,
                     MemoryTracker& memory)
    : part_(&part),
      table_name_(table_name),
      blank_row_(layout.stride),
      folder_values_(memory),
      arena_(memory) {
  std::vector<bool> in_file(layout.fields.size());
  for (const FileColumn& column : part.columns) {
    Target& target = targets_.emplace_back(Target{.column = &column});
    if (column.field == FileColumn::skipped) continue;
    target.field = layout.fields[column.field];
    target.plain = !column.force_null && !column.spelling.decimal_comma;
    target.needs_iso_date = column.spelling.date_order != DateOrder::unknown;
    in_file[column.field] = true;
  }
  for (const FolderValue& value : part.folder_values) {
    const Field& field = layout.fields[value.field];
    write_field(field, blank_row_.data(), parse_folder_value(value, field.type), folder_values_);
    in_file[value.field] = true;
  }
  for (size_t i = 0; i < in_file.size(); ++i) {
    if (!in_file[i]) blank_row_[layout.fields[i].null_offset] = std::byte{1};
  }
}

void RowParser::start_row(std::byte* row) const {
  for (size_t at = 0; at < blank_row_.size(); at += sizeof(uint64_t)) {
    store(row + at, load<uint64_t>(blank_row_.data() + at));
  }
}

[[gnu::always_inline]] inline void RowParser::store_cell(const Target& target, const Cell& cell,
                                                         std::byte* row) {
  std::byte* at = row + target.field.offset;
  const bool done =
      target.plain && !cell.null && (!target.needs_iso_date || has_iso_date(cell.text())) &&
      (parse_commonest(target.field, cell, at) || parse_quickly(target.field, cell.text(), at));
  if (!done) parse_unusual(target, cell, row);
}

void RowParser::parse(std::span<const Cell> cells, std::byte* row) {
  const Dialect& dialect = part_->lines.dialect;
  if (dialect.format == FileFormat::json && !dialect.whole_objects) cells = by_key(cells);
  if (cells.size() != targets_.size()) cells = fit_count(cells);
  start_row(row);
  const Cell* cell = cells.data();
  for (const Target& target : targets_) store_cell(target, *cell++, row);
}

void RowParser::parse_cell(size_t column, const Cell& cell, std::byte* row) {
  store_cell(targets_[column], cell, row);
}

std::span<const Cell> RowParser::fit_count(std::span<const Cell> cells) {
  const Dialect& dialect = part_->lines.dialect;
  const auto refuse = [&](std::string message, std::string_view hint) {
    throw SqlError{"22P04", std::move(message),
                   concat("The line has ", cells.size(), cells.size() == 1 ? " field" : " fields",
                          ", and needs ", targets_.size(), '.'),
                   std::string(hint)};
  };
  if (cells.size() < targets_.size()) {
    if (!dialect.fills_short_lines) {
      refuse(
          concat("missing data for column \"", targets_[cells.size()].column->name, '"'),
          concat(
              "If lines leave out their trailing empty cells, ",
              dialect.lenient ? "the option" : "FORMAT auto with",
              " FILL_MISSING_FIELDS true (fillMissingFields in importFile) reads them as NULL."));
    }
    arranged_cells_.assign(cells.begin(), cells.end());
    arranged_cells_.resize(targets_.size(), {.null = true});
    return arranged_cells_;
  }
  for (const Cell& extra : cells.subspan(targets_.size())) {
    if (extra.size == 0 && (dialect.lenient || targets_.empty())) continue;
    refuse(concat("extra data after last expected column: \"", excerpt(extra.text()), '"'),
           dialect.lenient ? "A value that holds the delimiter needs quotes, and the header a cell "
                             "for each column. DELIMITER '' reads each line as one value."
                           : "");
  }
  return cells;
}

std::span<const Cell> RowParser::by_key(std::span<const Cell> keys_and_values) {
  arranged_cells_.assign(targets_.size(), {.null = true});
  // Objects mostly have their keys in one order, so each search starts where the last one ended.
  size_t index = 0;
  for (size_t i = 0; i < keys_and_values.size(); i += 2, ++index) {
    const std::string_view key = keys_and_values[i].text();
    for (size_t tried = 0;; ++tried, ++index) {
      if (tried == targets_.size()) fail("58030", "the file changed while it was read");
      if (index == targets_.size()) index = 0;
      if (targets_[index].column->json_key == key) break;
    }
    arranged_cells_[index] = keys_and_values[i + 1];
  }
  return arranged_cells_;
}

std::string_view RowParser::respelled(const Target& target, std::string_view text) {
  const TypeId type = target.field.type.id;
  const Spelling spelling = target.column->spelling;
  if (is_integer(type) || is_float(type) || type == TypeId::numeric) {
    if (respell_number(text, spelling.decimal_comma, respelled_)) {
      if (is_integer(type)) respell_as_whole(respelled_);
      return respelled_;
    }
    if (spelling.decimal_comma) fail("22P02", "not a number with a decimal comma");
  } else if (type == TypeId::date || type == TypeId::timestamp || type == TypeId::timestamptz) {
    if (respell_date(text, spelling.date_order, respelled_, spelling.first_year)) return respelled_;
    if (spelling.date_order == DateOrder::day_first) fail("22007", "not a date with the day first");
    if (spelling.date_order == DateOrder::year_first)
      fail("22007", "not a date with the year first");
  } else if (type == TypeId::time && respell_time(text, respelled_)) {
    return respelled_;
  }
  return text;
}

/// From the spelling of a JSON file, or of a list in Parquet or Arrow, to that of the column's
/// type.
std::string_view RowParser::from_json(const Target& target, const Cell& cell) {
  const Type& type = target.field.type;
  const std::string_view text = cell.text();
  respelled_.clear();
  if (type.id == TypeId::array) {
    append_json_as_array(respelled_, text, element_of(type).id);
  } else if (cell.quoted && !cell.nested) {
    append_json_string(respelled_, text);
  } else {
    append_strict_json(respelled_, text);
  }
  return respelled_;
}

void RowParser::parse_unusual(const Target& target, const Cell& cell, std::byte* row) {
  const FileColumn& column = *target.column;
  if (column.field == FileColumn::skipped) return;
  const Dialect& dialect = part_->lines.dialect;
  const Field& field = target.field;
  std::string_view text = cell.text();
  failing_target_ = &target;
  failing_value_ = cell.null ? "" : text;

  const TypeId type = field.type.id;
  const bool is_json = type == TypeId::array
                           ? column.takes_json_array && is_json_array(text)
                           : is_document(type) && dialect.format == FileFormat::json;
  // Blanks are part of these, as of a string.
  const bool is_verbatim =
      type == TypeId::bytea || type == TypeId::enumeration || type == TypeId::json;
  const bool respelt = dialect.lenient && !is_string(type) && !is_json;
  if (respelt && !is_verbatim) text = trimmed(text);
  const bool null = cell.null
                        ? !column.force_not_null
                        : (column.force_null && text == dialect.null_text) ||
                              (respelt && means_missing(text) && !is_value_of(text, field.type));
  if (null) {
    if (column.not_null) {
      fail("23502", concat("null value in column \"", column.name, "\" of relation \"", table_name_,
                           "\" violates not-null constraint"));
    }
    row[field.null_offset] = std::byte{1};
  } else {
    if (respelt) text = respelled(target, text);
    if (is_json) text = from_json(target, cell);
    if (!parse_quickly(field, text, row + field.offset))
      write_field(field, row, parse_value(text, field.type), arena_);
  }
  failing_target_ = nullptr;
}

SqlError RowParser::locate(SqlError error, uint64_t line) {
  const Target* target = std::exchange(failing_target_, nullptr);
  if (target == nullptr) return at_line(std::move(error), table_name_, line);
  if (error.hint.empty() && failing_value_.starts_with("\uFEFF")) {
    error.hint = "The file starts with a byte-order mark, which COPY without options skips.";
  } else if (error.hint.empty() && line == 1 &&
             part_->lines.dialect.format != FileFormat::columns && error.code.starts_with("22")) {
    error.hint = "If this line names the columns, add the option HEADER true.";
  }
  return at_line(std::move(error), table_name_, line, target->column->name, failing_value_);
}

}  // namespace hotshard
