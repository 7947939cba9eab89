#include "types/json/jsonb.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/interrupt.h"
#include "types/text/ascii.h"
#include "types/text/strings.h"

namespace hotshard {
namespace {

// The range of PostgreSQL's numeric.
constexpr int64_t max_whole_digits = 131072;
constexpr int64_t max_places = 16383;

constexpr char tag_of(JsonKind kind, bool has_flag = false) {
  return static_cast<char>(static_cast<uint8_t>(kind) | (has_flag ? Jsonb::flag : 0));
}

int compare_keys(std::string_view a, std::string_view b) {
  return a.size() == b.size() ? a.compare(b) : a.size() < b.size() ? -1 : 1;
}

[[gnu::noinline]] void append_unsigned(std::string& out, uint32_t value, size_t width) {
  out.append(reinterpret_cast<const char*>(&value), width);
}

/// Without an exponent, and without the sign of a zero.
[[gnu::noinline]] void append_decimal(std::string& out, std::string_view text) {
  const bool is_negative = ascii::consume(text, '-');
  std::string digits(ascii::take_while(text, ascii::is_digit));
  int64_t places = 0;
  if (ascii::consume(text, '.')) {
    const std::string_view fraction = ascii::take_while(text, ascii::is_digit);
    digits += fraction;
    places = fraction.size();
  }
  if (!text.empty()) {
    text.remove_prefix(1);
    const bool shrinks = ascii::consume_sign(text);
    places += ascii::value_of(text) * (shrinks ? 1 : -1);
  }
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) places = std::max<int64_t>(places, 0);
  const int64_t whole_digits = static_cast<int64_t>(digits.size()) - places;
  if (places > max_places || whole_digits > max_whole_digits) {
    fail("22003", "value overflows numeric format");
  }
  if (is_negative && !digits.empty()) out += '-';
  if (whole_digits <= 0) out.append(1 - whole_digits, '0');
  out += digits;
  if (places < 0) out.append(-places, '0');
  if (places > 0) out.insert(out.size() - places, 1, '.');
}

struct Pair {
  std::string_view key;
  uint32_t value_size;  ///< the value follows the key
  uint32_t position;
};

int compare_pairs(const void* left, const void* right) {
  const Pair& a = *static_cast<const Pair*>(left);
  const Pair& b = *static_cast<const Pair*>(right);
  count_work(1);
  const int order = compare_keys(a.key, b.key);
  return order != 0 ? order : a.position < b.position ? -1 : 1;
}

}  // namespace

std::string_view kind_name(JsonKind kind) {
  switch (kind) {
    case JsonKind::null: return "null";
    case JsonKind::string: return "string";
    case JsonKind::number: return "number";
    case JsonKind::boolean: return "boolean";
    case JsonKind::array: return "array";
    case JsonKind::object: return "object";
  }
  broken("a kind of JSON value");
}

void fail_json_depth() {
  throw SqlError{"54001", "stack depth limit exceeded",
                 concat("A JSON value has at most ", max_json_depth, " levels.")};
}

Jsonb Jsonb::null() {
  static constexpr char tag = tag_of(JsonKind::null);
  return Jsonb({&tag, 1});
}

Jsonb Jsonb::boolean(bool value) {
  static constexpr char tags[] = {tag_of(JsonKind::boolean), tag_of(JsonKind::boolean, true)};
  return Jsonb({&tags[value ? 1 : 0], 1});
}

uint32_t Jsonb::entry(uint32_t from_last) const {
  const char* at = bytes_.data() + bytes_.size() - depth_bytes - ((from_last + 1) * width());
  return width() == 1 ? load<uint8_t>(at) : width() == 2 ? load<uint16_t>(at) : load<uint32_t>(at);
}

uint32_t Jsonb::depth() const {
  return is_scalar() ? 0 : load<uint16_t>(bytes_.data() + bytes_.size() - depth_bytes);
}

uint32_t Jsonb::size() const { return is_scalar() ? 0 : entry(0); }

[[gnu::noinline]] std::string_view Jsonb::part(uint32_t index) const {
  const uint32_t parts = entry(0) * (is(JsonKind::object) ? 2 : 1);
  const uint32_t start = index == 0 ? 1 : entry(parts - index + 1);
  return {bytes_.data() + start, entry(parts - index) - start};
}

Jsonb Jsonb::operator[](uint32_t index) const {
  return Jsonb(part(is(JsonKind::object) ? (2 * index) + 1 : index));
}

uint32_t Jsonb::printed_at(uint32_t position) const {
  return has_flag() ? entry((3 * size()) - position) : position;
}

std::optional<Jsonb> Jsonb::field(std::string_view wanted) const {
  if (!is(JsonKind::object)) return std::nullopt;
  for (uint32_t low = 0, high = size(); low < high;) {
    const uint32_t middle = (low + high) / 2;
    const int order = compare_keys(key(middle), wanted);
    if (order == 0) return (*this)[middle];
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::nullopt;
}

std::optional<Jsonb> Jsonb::element(int64_t index) const {
  if (!is(JsonKind::array)) return std::nullopt;
  if (index < 0) index += size();
  return index >= 0 && index < size() ? std::optional((*this)[index]) : std::nullopt;
}

[[gnu::noinline]] void JsonbBuilder::end_part() {
  if (has_size_limit_) check_text_size(bytes_.size() + ends_.size());
  count_work(8);
  if (!open_.empty()) ends_.push_back(bytes_.size());
}

[[gnu::noinline]] std::string_view JsonbBuilder::part(Container container, uint32_t index) const {
  const uint32_t start = index == 0 ? container.start + 1 : ends_[container.first_end + index - 1];
  return {bytes_.data() + start, ends_[container.first_end + index] - start};
}

void JsonbBuilder::open(JsonKind container) {
  if (open_.size() >= max_json_depth) fail_json_depth();
  open_.push_back({static_cast<uint32_t>(bytes_.size()), static_cast<uint32_t>(ends_.size())});
  bytes_ += tag_of(container);
}

std::vector<uint32_t> JsonbBuilder::sort_pairs(Container object) {
  const uint32_t count = (ends_.size() - object.first_end) / 2;
  uint32_t sorted = 1;
  while (sorted < count &&
         compare_keys(part(object, 2 * (sorted - 1)), part(object, 2 * sorted)) < 0) {
    ++sorted;
  }
  if (sorted >= count) return {};
  std::vector<Pair> pairs(count);
  for (uint32_t i = 0; i < count; ++i) {
    pairs[i] = {part(object, 2 * i), static_cast<uint32_t>(part(object, (2 * i) + 1).size()), i};
  }
  std::qsort(pairs.data(), count, sizeof(Pair), compare_pairs);
  constexpr uint32_t dropped = UINT32_MAX;
  std::vector<uint32_t> order(is_super_ ? count : 0, dropped);
  std::string moved;
  moved.reserve(bytes_.size() - object.start);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const Pair& pair = pairs[i];
    if (i + 1 < count && pairs[i + 1].key == pair.key) continue;
    moved.append(pair.key.data(), pair.key.size() + pair.value_size);
    const uint32_t end = object.start + 1 + moved.size();
    ends_[object.first_end + (2 * kept)] = end - pair.value_size;
    ends_[object.first_end + (2 * kept) + 1] = end;
    if (is_super_) order[pair.position] = kept;
    ++kept;
  }
  count_work(moved.size());
  ends_.resize(object.first_end + (2 * kept));
  bytes_.resize(object.start + 1);
  bytes_ += moved;
  std::erase(order, dropped);
  return order;
}

bool JsonbBuilder::close() {
  const Container container = open_.back();
  open_.pop_back();
  const bool is_object = bytes_[container.start] == tag_of(JsonKind::object);
  const size_t written_ends = ends_.size();
  const std::vector<uint32_t> order = is_object ? sort_pairs(container) : std::vector<uint32_t>();
  const bool is_unique = ends_.size() == written_ends;
  const uint32_t parts = ends_.size() - container.first_end;
  const uint32_t step = is_object ? 2 : 1;
  uint32_t depth = 0;
  for (uint32_t i = step - 1; i < parts; i += step) {
    depth = std::max(depth, Jsonb(part(container, i)).depth());
  }
  if (depth >= max_json_depth) fail_json_depth();
  // Every value has a tag, so the count is less than the last end.
  const size_t last_end = bytes_.size() - container.start;
  const uint32_t width = last_end <= UINT8_MAX ? 1 : last_end <= UINT16_MAX ? 2 : 4;
  bytes_[container.start] |= (width << Jsonb::width_shift) | (order.empty() ? 0 : Jsonb::flag);
  for (const uint32_t index : order) append_unsigned(bytes_, index, width);
  for (uint32_t i = 0; i < parts; ++i) {
    append_unsigned(bytes_, ends_[container.first_end + i] - container.start, width);
  }
  append_unsigned(bytes_, parts / step, width);
  append_unsigned(bytes_, depth + 1, Jsonb::depth_bytes);
  ends_.resize(container.first_end);
  end_part();
  return is_unique;
}

[[gnu::noinline]] void JsonbBuilder::add_key(std::string_view key) {
  bytes_ += key;
  end_part();
}

void JsonbBuilder::add(Jsonb value) { add_key(value.bytes()); }

void JsonbBuilder::add_contents(Jsonb container) {
  for (uint32_t i = 0; i < container.size(); ++i) {
    if (container.is(JsonKind::object)) add_key(container.key(i));
    add(container[i]);
  }
}

void JsonbBuilder::add_string(std::string_view text) {
  bytes_ += tag_of(JsonKind::string);
  add_key(text);
}

void JsonbBuilder::add_number(std::string_view text, bool is_float) {
  const bool has_exponent = text.contains('e') || text.contains('E');
  bytes_ += tag_of(JsonKind::number, is_super_ && (is_float || has_exponent));
  if (has_exponent || text.starts_with("-0") || text.size() > max_places) {
    append_decimal(bytes_, text);
  } else {
    bytes_ += text;
  }
  end_part();
}

std::string jsonb_string(std::string_view text) {
  JsonbBuilder builder;
  builder.add_string(text);
  return builder.finish();
}

std::string jsonb_number(std::string_view text, bool is_float) {
  JsonbBuilder builder(is_float);
  builder.add_number(text, is_float);
  return builder.finish();
}

}  // namespace hotshard
