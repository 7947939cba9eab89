// Binary messages between workers. All run the same engine.wasm, so the format is not versioned.
// A trivially copyable value travels as its bytes; any other struct lists its members in
// `void wire(auto& archive) { archive(a, b, c); }`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/error.h"

namespace hotshard {

/// Walks values; `Stream::transfer` writes or reads their bytes.
template <class Stream>
class Archive {
 public:
  template <class... Values>
  void operator()(Values&... values) {
    (walk(values), ...);
  }

 private:
  template <class T>
  void walk(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      static_cast<Stream*>(this)->transfer(&value, sizeof value);
    } else if constexpr (requires { value.wire(*this); }) {
      value.wire(*this);
    } else {
      walk_container(value);
    }
  }

  template <class Sequence>
    requires requires(Sequence sequence) { sequence.resize(0); }
  void walk_container(Sequence& sequence) {
    using Element = typename Sequence::value_type;
    uint32_t size = sequence.size();
    walk(size);
    sequence.resize(size);
    if constexpr (std::is_trivially_copyable_v<Element>) {
      static_cast<Stream*>(this)->transfer(sequence.data(), size * sizeof(Element));
    } else {
      for (Element& element : sequence) {
        walk(element);
      }
    }
  }

  template <class T>
  void walk_container(std::optional<T>& optional) {
    bool present = optional.has_value();
    walk(present);
    if (present) {
      walk(optional ? *optional : optional.emplace());
    }
  }

  template <class... Choices>
  void walk_container(std::variant<Choices...>& variant) {
    uint8_t index = variant.index();
    walk(index);
    uint8_t at = 0;
    ((at++ == index ? walk_choice<Choices>(variant) : void()), ...);
  }

  template <class Choice>
  void walk_choice(auto& variant) {
    auto* held = std::get_if<Choice>(&variant);
    walk(held != nullptr ? *held : variant.template emplace<Choice>());
  }
};

class WireWriter : public Archive<WireWriter> {
 public:
  template <class... Values>
  void write(const Values&... values) {
    (*this)(const_cast<Values&>(values)...);
  }
  void transfer(const void* data, size_t size) {
    const auto* first = static_cast<const std::byte*>(data);
    bytes.insert(bytes.end(), first, first + size);
  }

  std::vector<std::byte> bytes;
};

class WireReader : public Archive<WireReader> {
 public:
  explicit WireReader(std::span<const std::byte> bytes) : rest(bytes) {}

  template <class T>
  T read() {
    T value{};
    (*this)(value);
    return value;
  }
  void transfer(void* data, size_t size) {
    ensure(size <= rest.size(), "a whole message");
    if (size > 0) {
      std::memcpy(data, rest.data(), size);
    }
    rest = rest.subspan(size);
  }

  std::span<const std::byte> rest;
};

}  // namespace hotshard
