#include "leader/client/result_writer.h"

#include <algorithm>
#include <cmath>

#include "base/bytes.h"
#include "catalog/settings.h"
#include "leader/client/data_rows.h"
#include "runtime/rows/row_page.h"
#include "types/field.h"

namespace hotshard {
namespace {

/// The client parses a reply in one piece, on a thread that may be drawing a page.
constexpr size_t reply_bytes = 128 * 1024;
/// A row is never cut, and JavaScript's strings end at 512 MB.
constexpr size_t max_reply_megabytes = 500;
constexpr uint32_t step_rows = 1024;
/// Beside the values' text, the client holds a slot for each of them, and a few for each row.
constexpr uint64_t slot_bytes = 8;
constexpr uint64_t slots_per_row = 3;

/// A long value is measured first, so that one which does not fit takes no memory.
void append_text(std::string& out, std::string_view text) {
  constexpr size_t longest_escape = 6;
  constexpr uint64_t most = max_reply_megabytes << 20U;
  if (out.size() + (uint64_t{text.size()} * longest_escape) > most &&
      out.size() + json_string_size(text) > most) {
    throw SqlError{.code = "54000",
                   .message = concat("a row of the result is too large: the limit is ",
                                     max_reply_megabytes, " MB as JSON"),
                   .hint = "Select fewer columns, or parts of the values."};
  }
  append_json_string(out, text);
}

void append_cell(std::string& out, const Field& field, const std::byte* row, bool as_text) {
  const std::byte* value = row + field.offset;
  const TypeId type = field.type.id;
  if (field.is_null(row)) {
    out += "null";
  } else if (type == TypeId::boolean) {
    const bool truth = load<int32_t>(value) != 0;
    out += as_text ? (truth ? R"("t")" : R"("f")") : (truth ? "true" : "false");
  } else if (is_integer(type) && !as_text) {
    append_json_integer(out, field.form == Form::i32 ? load<int32_t>(value) : load<int64_t>(value));
  } else if (is_string(type) || type == TypeId::unknown) {
    append_text(out, load<Bytes>(value).view());
  } else if (!is_number(type) && !is_datetime(type)) {
    std::string text;
    field.view(row).append_text(text);
    append_text(out, text);
  } else {
    const bool quoted =
        as_text || !is_float(type) ||
        !std::isfinite(field.form == Form::f32 ? load<float>(value) : load<double>(value));
    // The text of a number or a time has no character that JSON escapes.
    if (quoted) out += '"';
    field.view(row).append_text(out);
    if (quoted) out += '"';
  }
}

}  // namespace

void ResultWriter::start(std::span<const ResultField> fields, uint64_t max_bytes) {
  if (request_.expected_types &&
      !std::ranges::equal(fields, *request_.expected_types, {},
                          [](const ResultField& field) { return oid_of(field.type); })) {
    // By this routine's name, drivers know to prepare the statement again.
    throw SqlError{.code = "0A000",
                   .message = "cached plan must not change result type",
                   .fields = {{"routine", "RevalidateCachedQuery"}}};
  }
  is_plain_ = request_.binary;
  is_plain_.resize(columns_ = fields.size());
  max_bytes_ = max_bytes;
  as_text_ = wants_text_;
  end();
  replies_.send("fields",
                [&](JsonWriter& json) { write_fields(json, fields, request_.is_socket); });
}

void ResultWriter::start_copy(std::span<const ResultField> fields, uint64_t max_bytes,
                              bool is_binary) {
  is_plain_.assign(columns_ = fields.size(), is_binary);
  max_bytes_ = max_bytes;
  end();
  replies_.send("copyOut", [&](JsonWriter& json) {
    write_fields(json, fields, true);
    json.raw("binary", is_binary ? "true" : "false");
  });
}

void ResultWriter::add_line(std::string_view line) {
  if (line.empty()) return;
  append_copy_data(rows_, line);
  check_size();
}

void ResultWriter::start_file(std::span<const ResultField> fields, std::string_view name) {
  columns_ = fields.size();
  max_bytes_ = UINT64_MAX;
  is_file_ = true;
  as_text_ = true;
  replies_.send("pack", [&](JsonWriter& json) {
    json.string("file", name);
    write_fields(json, fields, false);
  });
}

void ResultWriter::take(const RowLayout& layout, RowSpan& span) {
  ensure(layout.fields.size() >= columns_, "a field for each column of the result");
  if (!make_room()) return;
  for (uint32_t taken = 0; taken < step_rows && span.count > 0 && rows_.size() < reply_bytes;
       ++taken) {
    const std::byte* row = take_rows(span, 1, layout.stride).rows;
    if (writes_frames()) {
      append_data_row(rows_, layout, row, is_plain_);
      ++row_count_;
      continue;
    }
    rows_ += '[';
    for (size_t column = 0; column < columns_; ++column) {
      append_cell(rows_, layout.fields[column], row, as_text_);
      rows_ += ',';
    }
    end_row();
  }
  check_size();
}

void ResultWriter::add(std::initializer_list<std::string_view> cells) {
  if (writes_frames()) {
    append_data_row(rows_, cells);
    ++row_count_;
    return;
  }
  rows_ += '[';
  for (const std::string_view cell : cells) {
    append_text(rows_, cell);
    rows_ += ',';
  }
  end_row();
  check_size();
}

bool ResultWriter::make_room() { return rows_.size() < reply_bytes || flush(); }

bool ResultWriter::flush() {
  if (rows_.empty()) return true;
  if (credits_ <= 0 && (waits_for_reader_ || !writes_frames())) return false;
  if (writes_frames()) {
    replies_.send_frames(rows_);
  } else {
    replies_.send_rows(std::string_view(rows_).substr(0, rows_.size() - 1));
  }
  --credits_;
  sent_bytes_ += rows_.size();
  rows_.clear();
  return true;
}

bool ResultWriter::start_over() {
  if (stream_ && sent_bytes_ > 0) return false;
  rows_.clear();
  return true;
}

void ResultWriter::end_row() {
  if (rows_.back() == ',') rows_.pop_back();
  append_short(rows_, "],");
  ++row_count_;
}

void ResultWriter::check_size() const {
  const uint64_t slots = row_count_ * (columns_ + slots_per_row);
  if ((stream_ && waits_for_reader_) ||
      sent_bytes_ + rows_.size() + (slots * slot_bytes) <= max_bytes_)
    return;
  throw SqlError{.code = "54000",
                 .message = concat("the result is larger than max_result_size (",
                                   format_memory(max_bytes_), ')'),
                 .hint = "Add a LIMIT, read the rows with stream(), or raise max_result_size."};
}

}  // namespace hotshard
