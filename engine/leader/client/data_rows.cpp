#include "leader/client/data_rows.h"

#include <bit>
#include <optional>

#include "base/bytes.h"
#include "types/field.h"
#include "types/time/time_scope.h"

namespace hotshard {
namespace {

template <class Integer>
void append_big_endian(std::string& out, Integer value) {
  const Integer swapped = std::byteswap(value);
  out.append(reinterpret_cast<const char*>(&swapped), sizeof swapped);
}

/// Gives where it starts, for `close_length`.
size_t open_length(std::string& out) {
  append_big_endian(out, int32_t{0});
  return out.size() - sizeof(int32_t);
}

/// A message's length counts itself, and a value's does not.
void close_length(std::string& out, size_t at, bool counts_itself) {
  const size_t size = out.size() - at - (counts_itself ? 0 : sizeof(int32_t));
  store(out.data() + at, std::byteswap(static_cast<uint32_t>(size)));
}

}  // namespace

void append_data_row(std::string& out, const RowLayout& layout, const std::byte* row,
                     const std::vector<bool>& is_plain) {
  out += 'D';
  const size_t start = open_length(out);
  append_big_endian(out, static_cast<uint16_t>(is_plain.size()));
  for (size_t column = 0; column < is_plain.size(); ++column) {
    const Field& field = layout.fields[column];
    if (field.is_null(row)) {
      append_big_endian(out, int32_t{-1});
      continue;
    }
    const size_t value = open_length(out);
    std::optional<TimeScope> plain;
    if (is_plain[column]) plain.emplace(TimeSettings{});
    if (field.type.id == TypeId::boolean) {
      out += load<int32_t>(row + field.offset) != 0 ? 't' : 'f';
    } else if (is_string(field.type.id) || field.type.id == TypeId::unknown) {
      out += load<Bytes>(row + field.offset).view();
    } else {
      field.view(row).append_text(out);
    }
    close_length(out, value, false);
  }
  close_length(out, start, true);
}

void append_data_row(std::string& out, std::span<const std::string_view> cells) {
  out += 'D';
  const size_t start = open_length(out);
  append_big_endian(out, static_cast<uint16_t>(cells.size()));
  for (const std::string_view cell : cells) {
    append_big_endian(out, static_cast<uint32_t>(cell.size()));
    out += cell;
  }
  close_length(out, start, true);
}

void append_copy_data(std::string& out, std::string_view line) {
  out += 'd';
  const size_t start = open_length(out);
  out += line;
  close_length(out, start, true);
}

}  // namespace hotshard
