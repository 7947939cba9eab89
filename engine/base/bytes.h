// A borrowed run of bytes in one 64-bit word, so that it fits one wasm local and one argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace hotshard {

/// The address is the low half and the size the high half. Generated code reads whole words, up to
/// 16 bytes past the end, and ignores the excess.
class Bytes {
 public:
  Bytes() = default;
  Bytes(const void* data, size_t size)
      : bits_(reinterpret_cast<uintptr_t>(data) | (uint64_t{size} << 32U)) {}
  explicit Bytes(std::string_view text) : Bytes(text.data(), text.size()) {}

  [[nodiscard]] const char* data() const {
    return reinterpret_cast<const char*>(static_cast<uintptr_t>(bits_));
  }
  [[nodiscard]] size_t size() const { return bits_ >> 32U; }
  [[nodiscard]] std::string_view view() const { return {data(), size()}; }

 private:
  uint64_t bits_ = 0;
};

/// Reads a value from an address of any alignment.
template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void store(void* address, const T& value) {
  std::memcpy(address, &value, sizeof value);
}

/// For the compiler's own vector instructions.
using ByteVector [[gnu::vector_size(16)]] = signed char;

/// memcpy for short runs. In wasm a memcpy of unknown size is a call out of the module.
inline void copy_short(void* target, const void* source, size_t size) {
  auto* to = static_cast<std::byte*>(target);
  const auto* from = static_cast<const std::byte*>(source);
  if (size > 256) {
    std::memcpy(to, from, size);
  } else if (size >= 16) {
#pragma clang loop unroll(disable) vectorize(disable)
    for (size_t at = 0; at + 16 < size; at += 16) {
      store(to + at, load<ByteVector>(from + at));
    }
    store(to + size - 16, load<ByteVector>(from + size - 16));
  } else if (size >= 8) {
    store(to, load<uint64_t>(from));
    store(to + size - 8, load<uint64_t>(from + size - 8));
  } else if (size >= 4) {
    store(to, load<uint32_t>(from));
    store(to + size - 4, load<uint32_t>(from + size - 4));
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

/// The same for `out += text`. The text is no part of `out`.
void append_short(std::string& out, std::string_view text);

}  // namespace hotshard
