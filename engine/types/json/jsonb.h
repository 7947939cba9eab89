// The binary form of jsonb and super, how to read it, and how to build it.
//
// A value is a run of bytes whose size is known from outside. It holds no address and needs no
// alignment, and each value inside it is such a run too, so extraction copies nothing. Integers
// are little-endian.
//
//   null     tag
//   boolean  tag, with the flag if true
//   number   tag, the decimal as numeric prints it: [-]digits[.digits]
//   string   tag, UTF-8
//   array    tag, the elements, their ends, their count, depth
//   object   tag, key, value, key, value, ..., [written order], the ends of all those, the count of
//            pairs, depth
//
// The tag has the JsonKind in bits 0 to 2, a flag in bit 3, and in bits 4 to 6 the width in bytes
// (1, 2 or 4) of a container's ends, count and written order. An end is an offset from the tag. The
// depth takes two bytes, and is 1 for a container of scalars. Keys are bare UTF-8, unique, and
// sorted by size and then by bytes. The tables come last so that a parser can write as it reads.
//
// Only super sets the flag of a number, which says that it is a float, and of an object, which says
// that it lists its pairs' indexes in the order in which they were written.
//
// 1.0 and 1.00 are equal and print differently, so equal values need not have equal bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.h"

namespace hotshard {

inline bool is_document(TypeId id) {
  return id == TypeId::json || id == TypeId::jsonb || id == TypeId::super;
}

/// In the order of jsonb's values.
enum class JsonKind : uint8_t { null, string, number, boolean, array, object };

/// As json_typeof gives it.
std::string_view kind_name(JsonKind kind);
constexpr bool is_container(JsonKind kind) { return kind >= JsonKind::array; }

/// No value has more levels, so a function may recurse over one.
inline constexpr uint32_t max_json_depth = 1000;
[[noreturn]] void fail_json_depth();

class Jsonb {
 public:
  static constexpr uint8_t kind_mask = 7;
  static constexpr uint8_t flag = 8;
  static constexpr uint8_t width_shift = 4;
  static constexpr size_t depth_bytes = 2;

  explicit Jsonb(std::string_view bytes) : bytes_(bytes) {}
  static Jsonb null();
  static Jsonb boolean(bool value);

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] JsonKind kind() const { return static_cast<JsonKind>(bytes_[0] & kind_mask); }
  [[nodiscard]] bool is(JsonKind other) const { return kind() == other; }
  [[nodiscard]] bool is_scalar() const { return !is_container(kind()); }
  [[nodiscard]] bool has_flag() const { return (bytes_[0] & flag) != 0; }
  /// A string's characters, or a number's digits.
  [[nodiscard]] std::string_view text() const { return {bytes_.data() + 1, bytes_.size() - 1}; }

  /// Both are 0 for a scalar.
  [[nodiscard]] uint32_t depth() const;
  [[nodiscard]] uint32_t size() const;
  /// An array's element, or the value of an object's pair.
  [[nodiscard]] Jsonb operator[](uint32_t index) const;
  [[nodiscard]] std::string_view key(uint32_t index) const { return part(2 * index); }
  /// The index of the pair or element that is printed at that position.
  [[nodiscard]] uint32_t printed_at(uint32_t position) const;

  /// These give nothing for a value of another kind. A negative index counts from the end.
  [[nodiscard]] std::optional<Jsonb> field(std::string_view key) const;
  [[nodiscard]] std::optional<Jsonb> element(int64_t index) const;

 private:
  [[nodiscard]] uint32_t width() const { return static_cast<uint8_t>(bytes_[0]) >> width_shift; }
  /// Of the tables at the end, counting back from the count, which is 0.
  [[nodiscard]] uint32_t entry(uint32_t from_last) const;
  [[nodiscard]] std::string_view part(uint32_t index) const;

  std::string_view bytes_;
};

/// Writes one value, from the outside in. Fails past max_json_depth and max_text_bytes.
class JsonbBuilder {
 public:
  explicit JsonbBuilder(bool is_super = false, bool has_size_limit = true)
      : is_super_(is_super), has_size_limit_(has_size_limit) {}

  void open(JsonKind container);
  /// Of pairs with one key the last stays. Tells whether all keys differed.
  bool close();
  void add_key(std::string_view key);
  void add(Jsonb value);
  /// All the elements or pairs of a container.
  void add_contents(Jsonb container);
  void add_string(std::string_view text);
  /// Takes any number in JSON's syntax. Fails with 22003 past the range of PostgreSQL's numeric.
  void add_number(std::string_view text, bool is_float = false);

  [[nodiscard]] std::string finish() { return std::move(bytes_); }

 private:
  struct Container {
    uint32_t start;
    uint32_t first_end;  ///< in ends_
  };

  void end_part();
  [[nodiscard]] std::string_view part(Container container, uint32_t index) const;
  /// Gives the pairs' written order if they had to move, and it is wanted.
  std::vector<uint32_t> sort_pairs(Container object);

  bool is_super_;
  bool has_size_limit_;
  std::string bytes_;
  std::vector<Container> open_;
  std::vector<uint32_t> ends_;  ///< of the parts of all open containers
};

std::string jsonb_string(std::string_view text);
std::string jsonb_number(std::string_view text, bool is_float = false);

}  // namespace hotshard
