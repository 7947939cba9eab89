// A borrowed run of bytes in one 64-bit word, so that it fits one wasm local and one argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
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

}  // namespace hotshard
