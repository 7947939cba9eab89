// Which sectors of a file are in use. It is not stored: opening works it out from what is listed.
#pragma once

#include <cstdint>
#include <map>

namespace hotshard {

/// Nothing shares one, so a torn write harms only itself.
inline constexpr uint64_t sector_bytes = 512;

constexpr uint64_t whole_sectors(uint64_t bytes) {
  return (bytes + sector_bytes - 1) / sector_bytes * sector_bytes;
}

class FreeSpace {
 public:
  explicit FreeSpace(uint64_t start) : end_(start) {}

  /// The first place that has room.
  uint64_t allocate(uint64_t bytes);
  void release(uint64_t offset, uint64_t bytes);
  /// For opening, in order of their offsets. Fails with XX001 on an overlap.
  void mark_used(uint64_t offset, uint64_t bytes);
  /// Of what is in use.
  [[nodiscard]] uint64_t end() const { return end_; }

 private:
  std::map<uint64_t, uint64_t> gaps_;  ///< their sizes by offset; no two touch
  uint64_t end_;
};

}  // namespace hotshard
