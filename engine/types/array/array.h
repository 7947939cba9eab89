// Arrays and row values. Each is a run of bytes that names its items' types, so that it compares,
// hashes and prints with no Type at hand, and gives any item in constant time.
//
//   array   depth, element TypeId, number of dimensions, width: a byte each
//           each dimension's length and lower bound: 4 bytes each
//           unless there is a width, where each item ends: 4 bytes, whose top bit marks NULL
//           the items, with the last dimension running fastest
//   row     depth, a spare byte, the number of fields in 2 bytes
//           each field's TypeId: a byte
//           where each item ends, and the items
//
// An item is 4 bytes for an i32 form, 8 for any other number or time, and otherwise the bytes of
// its value. A numeric is boxed. An array has a width when its items are numbers and none is NULL.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "types/function_context.h"
#include "types/value.h"

namespace hotshard {

/// A borrowed value of any type, or NULL. Generated code writes these.
struct [[gnu::packed]] Item {
  Datum datum = 0;
  TypeId type = TypeId::unknown;
  bool is_null = true;

  Item() = default;
  Item(TypeId id, Datum value) : datum(value), type(id), is_null(false) {}
  Item(TypeId id, std::string_view bytes) : Item(id, std::bit_cast<Datum>(Bytes(bytes))) {}
  static Item null(TypeId id);
  static Item of(TypeId id, const Value& value);

  [[nodiscard]] int64_t integer() const { return static_cast<int64_t>(datum); }
  [[nodiscard]] Bytes bytes() const { return std::bit_cast<Bytes>(Datum{datum}); }
  [[nodiscard]] std::string_view text() const { return bytes().view(); }
  [[nodiscard]] Value copy() const;
  /// As its type prints it. It is not NULL.
  void append_text(std::string& out) const { facts_of(type).print(out, datum, type); }
};

/// A function's trailing arguments.
using Items = std::span<const Item>;

/// NULL equals itself, and is greater than any value. Fails with 42804 on unlike types.
int32_t compare_items(Item a, Item b);

struct Dimension {
  int32_t length = 0;
  int32_t lower = 1;

  [[nodiscard]] int32_t upper() const { return lower + (length - 1); }
  bool operator==(const Dimension&) const = default;
};

inline constexpr size_t max_dimensions = 6;
using Dimensions = std::vector<Dimension>;

/// Fails with 54000 where they would number too many items, or subscripts past 32 bits.
uint32_t count_items(std::span<const Dimension> dimensions);
void check_dimension_count(size_t count);

class ArrayView {
 public:
  /// With no bytes, it stands for NULL and has no items.
  explicit ArrayView(Bytes bytes);

  [[nodiscard]] bool is_null() const { return bytes_.size() == 0; }
  [[nodiscard]] Bytes bytes() const { return bytes_; }
  [[nodiscard]] TypeId element() const { return element_; }
  /// An empty array has none.
  [[nodiscard]] uint32_t dimension_count() const { return dimension_count_; }
  [[nodiscard]] Dimension dimension(uint32_t index) const;
  [[nodiscard]] Dimensions dimensions() const;
  /// Over all dimensions.
  [[nodiscard]] uint32_t size() const { return size_; }
  /// From 0.
  Item operator[](uint32_t index) const;

 private:
  Bytes bytes_;
  const char* items_ = nullptr;
  uint32_t size_ = 0;
  TypeId element_ = TypeId::unknown;
  uint8_t dimension_count_ = 0;
  uint8_t width_ = 0;
};

class RecordView {
 public:
  /// With no bytes, it stands for NULL and has no fields.
  explicit RecordView(Bytes bytes) : bytes_(bytes) {}

  [[nodiscard]] bool is_null() const { return bytes_.size() == 0; }
  [[nodiscard]] uint32_t size() const { return is_null() ? 0 : load<uint16_t>(bytes_.data() + 2); }
  Item operator[](uint32_t index) const;

 private:
  Bytes bytes_;
};

/// Copies what it is given. A value past max_text_bytes fails with 54000.
class ItemBuilder {
 public:
  [[nodiscard]] uint32_t size() const { return ends_.size(); }

 protected:
  void append(Item item);
  void append_items(std::string& out, bool with_ends) const;

  std::vector<uint32_t> ends_;
  std::string items_;
  uint8_t depth_ = 1;
  bool has_null_ = false;
};

class ArrayBuilder : public ItemBuilder {
 public:
  explicit ArrayBuilder(TypeId element) : element_(element) {}

  void add(Item item) { append(item); }
  /// For an element type in bytes form, such as text or a row.
  void add(std::string_view bytes) { append({element_, bytes}); }
  void add_null() { append({}); }
  void add_all(const ArrayView& array);

  /// With one dimension, from 1.
  [[nodiscard]] std::string finish() const;
  [[nodiscard]] std::string finish(std::span<const Dimension> dimensions) const;

 private:
  TypeId element_;
};

class RecordBuilder : public ItemBuilder {
 public:
  /// A NULL has its type too: see Item::null.
  void add(Item item);
  [[nodiscard]] std::string finish() const;

 private:
  std::string types_;
};

std::string make_record(Items fields);
inline std::string make_record(std::initializer_list<Item> fields) {
  return make_record(Items(fields));
}

/// The state of array_agg has these one after another: the four bytes of the mark, and then the
/// rest.
struct CollectedItem {
  uint32_t mark = 0;
  std::string_view bytes;
};
CollectedItem as_collected(const Item& item);
/// Removes the first from the state.
Item take_collected(std::string_view& collected, TypeId type);
Bytes array_of_collected(FunctionContext& context, std::string_view collected, TypeId element);

/// As string_to_array. With no separator, each character is an element.
Bytes split_text(FunctionContext& context, std::string_view text,
                 std::optional<std::string_view> separator, std::optional<std::string_view> null);

// For the type table.
int32_t compare_arrays(Datum a, Datum b);
int32_t compare_records(Datum a, Datum b);
uint64_t hash_array(Datum value);
uint64_t hash_record(Datum value);
Value parse_array(std::string_view text, Type type);
Value parse_record(std::string_view text, Type type);
void print_array(std::string& out, Datum value, TypeId type);
void print_record(std::string& out, Datum value, TypeId type);

/// As in `[0:2][1:3]`.
std::string bounds_text(const ArrayView& array);

}  // namespace hotshard
