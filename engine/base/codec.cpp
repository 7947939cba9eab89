#include "base/codec.h"

#include <cstring>

#include "base/error.h"

namespace hotshard {

void fail_damaged(std::string_view detail) {
  throw SqlError{.code = "XX001",
                 .message = "the stored database is damaged",
                 .detail = std::string(detail),
                 .hint = "Restore it from a dump or a copy."};
}

std::string_view Codec::take(size_t size) {
  if (size > rest.size()) fail_damaged("An entry ends too soon.");
  const std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(size);
  return taken;
}

size_t Codec::count(size_t written) {
  uint64_t size = written;
  walk(size);
  if (is_reading && size > rest.size()) fail_damaged("An entry ends too soon.");
  return size;
}

void Codec::walk_raw(void* data, size_t size) {
  if (is_reading) {
    std::memcpy(data, take(size).data(), size);
  } else {
    bytes.append(static_cast<const char*>(data), size);
  }
}

void Codec::walk(uint64_t& value) {
  constexpr uint8_t more = 0x80;
  if (!is_reading) {
    uint64_t left = value;
    for (; left >= more; left >>= 7U) bytes += static_cast<char>(left | more);
    bytes += static_cast<char>(left);
    return;
  }
  value = 0;
  for (uint32_t shift = 0;; shift += 7) {
    if (shift >= 64) fail_damaged("A number is too long.");
    const auto byte = static_cast<uint8_t>(take(1)[0]);
    value |= uint64_t{byte & (more - 1U)} << shift;
    if (byte < more) return;
  }
}

void Codec::walk(int64_t& value) {
  uint64_t folded = (static_cast<uint64_t>(value) << 1U) ^ (value < 0 ? UINT64_MAX : 0);
  walk(folded);
  if (is_reading) value = static_cast<int64_t>((folded >> 1U) ^ (0 - (folded & 1U)));
}

void Codec::walk(uint32_t& value) {
  uint64_t wide = value;
  walk(wide);
  if (is_reading) value = wide;
}

void Codec::walk(int32_t& value) {
  int64_t wide = value;
  walk(wide);
  if (is_reading) value = static_cast<int32_t>(wide);
}

void Codec::walk(uint8_t& value) { walk_raw(&value, 1); }

void Codec::walk(bool& value) {
  uint8_t byte = value ? 1 : 0;
  walk(byte);
  if (is_reading) value = byte != 0;
}

void Codec::walk(double& value) { walk_raw(&value, sizeof value); }

void Codec::walk(std::string& value) {
  const size_t size = count(value.size());
  if (is_reading) {
    value = take(size);
  } else {
    bytes += value;
  }
}

void Codec::walk(ContentName& value) {
  walk_raw(&value.digest, sizeof value.digest);
  walk(value.size);
}

}  // namespace hotshard
