#include "types/array/array.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "types/definition.h"
#include "types/text/search.h"
#include "types/text/strings.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

constexpr uint32_t header_bytes = 4;
constexpr uint32_t null_bit = 1U << 31U;
constexpr uint32_t max_items = max_text_bytes / sizeof(uint32_t);

/// 0 where items differ in size.
uint8_t width_of(TypeId type) {
  const Form form = facts_of(type).form;
  return form == Form::bytes ? 0 : form == Form::i32 ? sizeof(int32_t) : sizeof(Datum);
}

Item read_item(TypeId type, const char* at, uint32_t size) {
  if (width_of(type) == 0) return {type, std::string_view(at, size)};
  return {type, size == sizeof(Datum) ? load<Datum>(at) : Datum(int64_t{load<int32_t>(at)})};
}

Item item_at(TypeId type, const char* ends, uint32_t count, uint32_t index) {
  const auto end = load<uint32_t>(ends + (index * sizeof(uint32_t)));
  if ((end & null_bit) != 0) return Item::null(type);
  const uint32_t start =
      index == 0 ? 0 : load<uint32_t>(ends + ((index - 1) * sizeof(uint32_t))) & ~null_bit;
  return read_item(type, ends + (count * sizeof(uint32_t)) + start, end - start);
}

std::string_view stored_bytes(const Item& item) {
  const uint8_t width = width_of(item.type);
  return width == 0 ? item.text() : std::string_view(reinterpret_cast<const char*>(&item), width);
}

template <class T>
void append_bytes(std::string& out, std::span<const T> values) {
  append_short(out, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

/// The greater of `depth` and that of an array or a row around this one.
uint8_t depth_around(uint8_t depth, std::string_view container) {
  depth = std::max<uint8_t>(depth, container[0] + 1);
  if (depth > max_container_depth) fail_container_depth();
  return depth;
}

uint64_t add_hash(uint64_t hash, Item item) {
  count_work(1);
  return combine_hashes(hash, item.is_null ? 1 : facts_of(item.type).hash(item.datum));
}

/// An array of one dimension. `list` is run twice with a function that takes each item: to measure
/// them, and to copy them. That spares what ArrayBuilder spends on growing.
Bytes write_array(FunctionContext& context, TypeId element, auto list) {
  uint64_t item_bytes = 0;
  int32_t count = 0;
  uint8_t width = width_of(element);
  uint8_t depth = 1;
  list([&](const CollectedItem& item) {
    ++count;
    item_bytes += item.bytes.size();
    if (item.mark == null_bit) width = 0;
    if (item.mark != null_bit && is_container(element)) depth = depth_around(depth, item.bytes);
  });
  const uint64_t ends_bytes = width == 0 ? uint64_t{sizeof(uint32_t)} * count : 0;
  count_work(count + item_bytes);
  check_text_size(item_bytes + (uint64_t{sizeof(uint32_t)} * count));
  const size_t head_bytes = header_bytes + (count > 0 ? sizeof(Dimension) : 0);
  const size_t size = head_bytes + ends_bytes + item_bytes;
  char* const array = context.allocate(size);
  store(array,
        std::array<uint8_t, header_bytes>{depth, static_cast<uint8_t>(element), count > 0, width});
  if (count > 0) store(array + header_bytes, Dimension{count});
  char* ends = array + head_bytes;
  char* const items = ends + ends_bytes;
  uint32_t end = 0;
  list([&](const CollectedItem& item) {
    copy_short(items + end, item.bytes.data(), item.bytes.size());
    end += item.bytes.size();
    if (width == 0) store(std::exchange(ends, ends + sizeof end), end | (item.mark & null_bit));
  });
  return {array, size};
}

CollectedItem take_marked(std::string_view& collected) {
  const auto mark = load<uint32_t>(collected.data());
  const std::string_view bytes(collected.data() + sizeof mark, mark & ~null_bit);
  collected.remove_prefix(sizeof mark + bytes.size());
  return {mark, bytes};
}

}  // namespace

Item Item::null(TypeId id) {
  Item item;
  item.type = id;
  return item;
}

Item Item::of(TypeId id, const Value& value) {
  return hotshard::is_null(value) ? null(id) : Item(id, ValueView(value, id).datum());
}

Value Item::copy() const {
  return is_null ? Value() : ValueView(type, Form::bytes, 0, datum).copy();
}

int32_t compare_items(Item a, Item b) {
  count_work(1);
  if (a.is_null || b.is_null) return int32_t{a.is_null} - int32_t{b.is_null};
  const TypeFacts& facts = facts_of(a.type);
  if (a.type != b.type && (facts.family != facts_of(b.type).family ||
                           facts.family == TypeFamily::alone || is_timestamp(a.type))) {
    fail("42804", concat("cannot compare dissimilar column types ", facts.standard_name, " and ",
                         standard_name(b.type)));
  }
  return facts.compare(a.datum, b.datum);
}

void check_dimension_count(size_t count) {
  if (count > max_dimensions) {
    fail("54000", concat("number of array dimensions (", count, ") exceeds the maximum allowed (",
                         max_dimensions, ')'));
  }
}

uint32_t count_items(std::span<const Dimension> dimensions) {
  check_dimension_count(dimensions.size());
  uint64_t count = dimensions.empty() ? 0 : 1;
  for (const auto& [length, lower] : dimensions) {
    count *= static_cast<uint32_t>(length);
    if (count > max_items)
      fail("54000", concat("array size exceeds the maximum allowed (", max_items, ')'));
    if (int64_t{lower} + length > INT32_MAX)
      fail("54000", concat("array lower bound is too large: ", lower));
  }
  return count;
}

ArrayView::ArrayView(Bytes bytes) : bytes_(bytes) {
  if (is_null()) return;
  element_ = static_cast<TypeId>(bytes.data()[1]);
  dimension_count_ = bytes.data()[2];
  width_ = bytes.data()[3];
  items_ = bytes.data() + header_bytes + (dimension_count_ * sizeof(Dimension));
  size_ = dimension_count_ == 0 ? 0 : 1;
  for (uint32_t i = 0; i < dimension_count_; ++i) size_ *= dimension(i).length;
}

Dimension ArrayView::dimension(uint32_t index) const {
  return load<Dimension>(bytes_.data() + header_bytes + (index * sizeof(Dimension)));
}

Dimensions ArrayView::dimensions() const {
  Dimensions all(dimension_count_);
  for (uint32_t i = 0; i < dimension_count_; ++i) all[i] = dimension(i);
  return all;
}

Item ArrayView::operator[](uint32_t index) const {
  return width_ == 0 ? item_at(element_, items_, size_, index)
                     : read_item(element_, items_ + (index * width_), width_);
}

Item RecordView::operator[](uint32_t index) const {
  const char* types = bytes_.data() + header_bytes;
  return item_at(static_cast<TypeId>(types[index]), types + size(), size(), index);
}

void ItemBuilder::append(Item item) {
  has_null_ = has_null_ || item.is_null;
  const std::string_view bytes = item.is_null ? "" : stored_bytes(item);
  count_work(bytes.size() + 1);
  check_text_size(items_.size() + bytes.size() + (ends_.size() * sizeof(uint32_t)));
  append_short(items_, bytes);
  ends_.push_back(items_.size() | (item.is_null ? null_bit : 0));
  if (!item.is_null && is_container(item.type)) depth_ = depth_around(depth_, bytes);
}

void ItemBuilder::append_items(std::string& out, bool with_ends) const {
  if (with_ends) append_bytes<uint32_t>(out, ends_);
  append_short(out, items_);
}

void ArrayBuilder::add_all(const ArrayView& array) {
  for (uint32_t i = 0; i < array.size(); ++i) append(array[i]);
}

std::string ArrayBuilder::finish() const {
  const Dimension only{static_cast<int32_t>(size())};
  return finish({&only, 1});
}

std::string ArrayBuilder::finish(std::span<const Dimension> dimensions) const {
  ensure(count_items(dimensions) == size(), "dimensions that fit an array's items");
  if (size() == 0) dimensions = {};
  const uint8_t width = has_null_ ? 0 : width_of(element_);
  std::string array;
  array.reserve(header_bytes + dimensions.size_bytes() +
                (width == 0 ? size() * sizeof(uint32_t) : 0) + items_.size());
  append_bytes<uint8_t>(array, {{depth_, static_cast<uint8_t>(element_),
                                 static_cast<uint8_t>(dimensions.size()), width}});
  append_bytes(array, dimensions);
  append_items(array, width == 0);
  return array;
}

void RecordBuilder::add(Item item) {
  types_ += static_cast<char>(item.type);
  append(item);
}

std::string RecordBuilder::finish() const {
  ensure(size() <= UINT16_MAX, "no more fields than a join has columns");
  std::string record{static_cast<char>(depth_), 0, 0, 0};
  store(&record[2], static_cast<uint16_t>(size()));
  record += types_;
  append_items(record, true);
  return record;
}

std::string make_record(Items fields) {
  RecordBuilder builder;
  for (const Item field : fields) builder.add(field);
  return builder.finish();
}

CollectedItem as_collected(const Item& item) {
  const std::string_view bytes = item.is_null ? "" : stored_bytes(item);
  return {item.is_null ? null_bit : bytes.size(), bytes};
}

Item take_collected(std::string_view& collected, TypeId type) {
  const auto [mark, bytes] = take_marked(collected);
  return mark == null_bit ? Item::null(type) : read_item(type, bytes.data(), bytes.size());
}

Bytes array_of_collected(FunctionContext& context, std::string_view collected, TypeId element) {
  return write_array(context, element, [&](auto add) {
    for (std::string_view rest = collected; !rest.empty();) add(take_marked(rest));
  });
}

Bytes split_text(FunctionContext& context, std::string_view text,
                 std::optional<std::string_view> separator, std::optional<std::string_view> null) {
  return write_array(context, TypeId::text, [&](auto add) {
    std::string_view rest = text;
    for (bool has_more = !rest.empty(); has_more;) {
      const size_t end = !separator           ? skip_characters(rest, 1)
                         : separator->empty() ? rest.npos
                                              : find_text(rest, *separator);
      const std::string_view part = rest.substr(0, end);
      add(part == null ? CollectedItem{null_bit} : CollectedItem{0, part});
      has_more = separator ? end != rest.npos : end < rest.size();
      if (has_more) rest.remove_prefix(end + (separator ? separator->size() : 0));
    }
  });
}

int32_t compare_arrays(Datum a, Datum b) {
  const ArrayView left(std::bit_cast<Bytes>(a));
  const ArrayView right(std::bit_cast<Bytes>(b));
  for (uint32_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (const int32_t order = compare_items(left[i], right[i])) return order;
  }
  if (left.size() != right.size()) return left.size() < right.size() ? -1 : 1;
  if (left.dimension_count() != right.dimension_count())
    return left.dimension_count() < right.dimension_count() ? -1 : 1;
  for (const auto member : {&Dimension::length, &Dimension::lower}) {
    for (uint32_t i = 0; i < left.dimension_count(); ++i) {
      const int32_t x = left.dimension(i).*member;
      const int32_t y = right.dimension(i).*member;
      if (x != y) return x < y ? -1 : 1;
    }
  }
  return 0;
}

int32_t compare_records(Datum a, Datum b) {
  const RecordView left(std::bit_cast<Bytes>(a));
  const RecordView right(std::bit_cast<Bytes>(b));
  for (uint32_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (const int32_t order = compare_items(left[i], right[i])) return order;
  }
  if (left.size() != right.size())
    fail("42804", "cannot compare record types with different numbers of columns");
  return 0;
}

uint64_t hash_array(Datum value) {
  const ArrayView array(std::bit_cast<Bytes>(value));
  uint64_t hash = array.size() == 0 ? 0 : array.dimension(0).lower;
  for (uint32_t i = 0; i < array.size(); ++i) hash = add_hash(hash, array[i]);
  return hash_word(hash);
}

uint64_t hash_record(Datum value) {
  const RecordView record(std::bit_cast<Bytes>(value));
  uint64_t hash = 1;
  for (uint32_t i = 0; i < record.size(); ++i) hash = add_hash(hash, record[i]);
  return hash_word(hash);
}

}  // namespace hotshard
