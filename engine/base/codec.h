// Values as bytes that do not depend on how this build lays them out, so they may reach a disk.
// docs/storage.md has the rules.
//
// One function both writes and reads a struct, so the two cannot drift apart. It is either the
// member `void code(Codec& codec) { codec(a, b, c); }`, or a free `code(Codec&, T&)`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/digest.h"

namespace hotshard {

/// Fails with XX001.
[[noreturn]] void fail_damaged(std::string_view detail);

class Codec {
 public:
  /// Writes to `bytes`.
  Codec() = default;
  /// Reads. Fails with XX001 where the input ends too soon.
  explicit Codec(std::string_view input) : rest(input), is_reading(true) {}

  template <class... Values>
  void operator()(Values&... values) {
    (walk(values), ...);
  }
  /// Writes that count, or reads one which the rest of the input could hold.
  size_t count(size_t written);
  /// For reading only.
  std::string_view take(size_t size);

  std::string bytes;
  std::string_view rest;
  const bool is_reading = false;
  /// The numbers of the types' definitions that have gone by, so that each is spelt out once.
  std::vector<uint32_t> definitions;

 private:
  void walk(uint64_t& value);
  void walk(int64_t& value);
  void walk(uint32_t& value);
  void walk(int32_t& value);
  void walk(uint8_t& value);
  void walk(bool& value);
  void walk(double& value);
  void walk(std::string& value);
  void walk(ContentName& value);
  void walk_raw(void* data, size_t size);

  template <class T>
  void walk(T& value) {
    if constexpr (std::is_enum_v<T>) {
      walk(reinterpret_cast<std::underlying_type_t<T>&>(value));
    } else if constexpr (requires { value.code(*this); }) {
      value.code(*this);
    } else {
      code(*this, value);
    }
  }

  template <class T>
  void walk(std::vector<T>& values) {
    const size_t size = count(values.size());
    if (is_reading) values = std::vector<T>(size);
    for (T& value : values) walk(value);
  }

  template <class T>
  void walk(std::optional<T>& value) {
    bool is_present = value.has_value();
    walk(is_present);
    if (is_present) walk(is_reading ? value.emplace() : *value);
  }

  template <class T>
  void walk(std::shared_ptr<const T>& pointer) {
    bool is_present = pointer != nullptr;
    walk(is_present);
    if (is_present && is_reading) pointer = std::make_shared<T>();
    if (is_present) walk(const_cast<T&>(*pointer));
  }
};

template <class... Values>
std::string encode(const Values&... values) {
  Codec codec;
  codec(const_cast<Values&>(values)...);
  return std::move(codec.bytes);
}

template <class T>
T decode(std::string_view bytes) {
  T value{};
  Codec{bytes}(value);
  return value;
}

}  // namespace hotshard
