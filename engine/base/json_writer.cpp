#include "base/json_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/bytes.h"

namespace hotshard {
namespace {

constexpr int64_t max_exact_integer = (int64_t{1} << 53U) - 1;

void append_escape(std::string& out, char character) {
  constexpr std::string_view digits = "0123456789abcdef";
  out += '\\';
  if (character == '"' || character == '\\') {
    out += character;
  } else if (character == '\n') {
    out += 'n';
  } else {
    out += "u00";
    out += digits[character >> 4];
    out += digits[character & 15];
  }
}

void append_digits(std::string& out, auto value) {
  std::array<char, 32> buffer;
  append_short(
      out, {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr});
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  size_t copied = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto character = static_cast<unsigned char>(text[at]);
    if (character >= ' ' && character != '"' && character != '\\') continue;
    out.append(text.data() + copied, at - copied);
    append_escape(out, text[at]);
    copied = at + 1;
  }
  append_short(out, text.substr(copied));
  out += '"';
}

uint64_t json_string_size(std::string_view text) {
  uint64_t size = text.size() + 2;
  for (const char character : text) {
    if (character == '"' || character == '\\' || character == '\n') {
      ++size;
    } else if (static_cast<unsigned char>(character) < ' ') {
      size += std::string_view("u0000").size();
    }
  }
  return size;
}

void append_json_integer(std::string& out, int64_t value) {
  const bool exact = value >= -max_exact_integer && value <= max_exact_integer;
  if (!exact) out += '"';
  append_digits(out, value);
  if (!exact) out += '"';
}

void JsonWriter::start(std::string_view key) {
  if (!text.empty() && text.back() != '{' && text.back() != '[') text += ',';
  if (key.empty()) return;
  text += '"';
  append_short(text, key);
  append_short(text, "\":");
}

JsonWriter::Scope JsonWriter::object(std::string_view key) {
  raw(key, "{");
  return {text, '}'};
}

JsonWriter::Scope JsonWriter::array(std::string_view key) {
  raw(key, "[");
  return {text, ']'};
}

void JsonWriter::string(std::string_view key, std::string_view value) {
  start(key);
  append_json_string(text, value);
}

void JsonWriter::integer(std::string_view key, int64_t value) {
  start(key);
  append_digits(text, value);
}

void JsonWriter::number(std::string_view key, double value) {
  start(key);
  if (!(std::abs(value) < 1e15)) {
    // JSON has no infinity.
    append_digits(text, std::fmax(-1e308, std::fmin(value, 1e308)));
    return;
  }
  if (value < 0) text += '-';
  const int64_t thousandths = std::llround(std::abs(value) * 1000);
  append_digits(text, thousandths / 1000);
  if (thousandths % 1000 == 0) return;
  const size_t point = text.size();
  append_digits(text, 1000 + (thousandths % 1000));
  text[point] = '.';
}

void JsonWriter::raw(std::string_view key, std::string_view json) {
  start(key);
  append_short(text, json);
}

int32_t character_position(std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return 1 + std::count_if(before.begin(), before.end(),
                           [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace hotshard
