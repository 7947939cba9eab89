#include "functions/json/composer.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "types/catalog_types.h"
#include "types/definition.h"
#include "types/json/json_input.h"
#include "types/json/json_output.h"
#include "types/text/ascii.h"
#include "types/text/strings.h"
#include "types/time/datetime.h"

namespace hotshard {
namespace {

std::string scalar_text(Item value) {
  std::string text;
  if (value.type == TypeId::boolean) return value.datum != 0 ? "true" : "false";
  if (value.type == TypeId::date || is_timestamp(value.type)) {
    append_iso_8601(text, value.integer(), value.type);
  } else {
    value.append_text(text);
  }
  return text;
}

/// NaN and the infinities are not, and nor is an oid.
bool is_json_number(TypeId type, std::string_view text) {
  return is_number(type) && facts_of(type).rank > 0 && ascii::is_digit(text.back());
}

}  // namespace

std::string json_key(Item key) {
  if (is_document(key.type) || is_container(key.type)) {
    fail("22023", "key value must be scalar, not array, composite, or json");
  }
  return scalar_text(key);
}

void JsonComposer::punctuate(std::string_view text) {
  if (!is_text()) return;
  text_ += text;
  check_text_size(text_.size());
}

void JsonComposer::open(JsonKind container) {
  is_text() ? punctuate(container == JsonKind::array ? "[" : "{") : builder_.open(container);
}

void JsonComposer::close(JsonKind container) {
  punctuate(container == JsonKind::array ? "]" : "}");
  if (!is_text()) builder_.close();
}

void JsonComposer::add_key(Item key, std::string_view colon) {
  const std::string text = json_key(key);
  is_text() ? append_quoted_json(text_, text) : builder_.add_key(text);
  punctuate(colon);
}

void JsonComposer::add_string(std::string_view text) {
  is_text() ? append_quoted_json(text_, text) : builder_.add_string(text);
}

void JsonComposer::add_document(Item document) {
  if (is_text()) {
    document.append_text(text_);
  } else if (document.type == target_ || document.type == TypeId::jsonb) {
    builder_.add(Jsonb(document.text()));
  } else {
    parse_json(scalar_text(document), builder_);
  }
}

void JsonComposer::add_row(RecordView row, Type type, std::string_view comma) {
  const std::vector<RowField>& fields = definition_of(type).fields;
  open(JsonKind::object);
  for (uint32_t i = 0; i < row.size(); ++i) {
    const RowField field = i < fields.size() ? fields[i] : RowField{concat('f', i + 1), {}};
    if (i > 0) punctuate(comma);
    add_key({TypeId::text, field.name}, ":");
    add(row[i], field.type);
  }
  close(JsonKind::object);
}

uint32_t JsonComposer::add_slice(const ArrayView& array, uint32_t dimension, uint32_t index,
                                 Type element, std::string_view comma) {
  open(JsonKind::array);
  const int32_t length = array.size() == 0 ? 0 : array.dimension(dimension).length;
  for (int32_t i = 0; i < length; ++i) {
    if (i > 0) punctuate(comma);
    if (dimension + 1 < array.dimension_count()) {
      index = add_slice(array, dimension + 1, index, element, ",");
    } else {
      add(array[index++], element);
    }
  }
  close(JsonKind::array);
  return index;
}

void JsonComposer::add(Item value, Type type, std::string_view comma) {
  count_work(16);
  if (value.is_null) {
    is_text() ? punctuate("null") : builder_.add(Jsonb::null());
  } else if (is_string(value.type)) {
    add_string(value.text());
  } else if (is_document(value.type)) {
    add_document(value);
  } else if (value.type == TypeId::array) {
    add_slice(ArrayView(value.bytes()), 0, 0, element_of(type), comma);
  } else if (is_vector(value.type)) {
    add_slice(ArrayView(value.bytes()), 0, 0, element_of(array_of_vector(value.type)), comma);
  } else if (value.type == TypeId::record) {
    add_row(RecordView(value.bytes()), type, comma);
  } else if (target_ == TypeId::super && is_datetime(value.type)) {
    fail("42846", concat("cannot cast type ", standard_name(value.type), " to super"));
  } else if (const std::string text = scalar_text(value); value.type == TypeId::boolean) {
    is_text() ? punctuate(text) : builder_.add(Jsonb::boolean(value.datum != 0));
  } else if (is_json_number(value.type, text)) {
    is_text() ? punctuate(text) : builder_.add_number(text, is_float(value.type));
  } else {
    add_string(text);
  }
}

std::string JsonComposer::finish() {
  check_text_size(text_.size());
  return is_text() ? std::move(text_) : builder_.finish();
}

}  // namespace hotshard
