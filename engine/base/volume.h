// The one file of a stored database or a dump. A failure is thrown as a SqlError: 53100 when the
// disk or the quota is full.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace hotshard {

class Volume {
 public:
  virtual ~Volume() = default;

  virtual uint64_t size() = 0;
  /// Returns the bytes read, which are fewer than asked only at the end of the file.
  virtual size_t read(uint64_t offset, std::span<char> into) = 0;
  /// Until the next sync, a crash may keep any of the written sectors and lose the others.
  virtual void write(uint64_t offset, std::string_view bytes) = 0;
  virtual void sync() = 0;
  virtual void truncate(uint64_t size) = 0;
};

}  // namespace hotshard
