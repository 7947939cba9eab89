// A worker's one spill file, shared out in extents to the streams of all its queries.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hotshard {

/// The worker supplies the three calls that reach the medium.
class SpillFile {
 public:
  /// An extent of class n has smallest_extent_bytes << n bytes.
  static constexpr uint32_t smallest_extent_bytes = 16 * 1024;
  static constexpr uint32_t extent_classes = 8;

  virtual ~SpillFile() = default;

  virtual void write(uint64_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read(uint64_t offset, std::span<std::byte> into) = 0;
  /// Called when the last extent is freed.
  virtual void clear() = 0;

  uint64_t allocate(uint32_t extent_class);
  void free(uint64_t offset, uint32_t extent_class) noexcept;
  [[nodiscard]] bool is_idle() const { return live_extents_ == 0; }

 private:
  std::array<std::vector<uint64_t>, extent_classes> free_;
  uint64_t end_ = 0;
  uint32_t live_extents_ = 0;
};

/// A growing run of bytes in the file. Its extents start small and double.
class SpillStream {
 public:
  explicit SpillStream(SpillFile& file) : file_(&file) {}
  SpillStream(SpillStream&& other) noexcept;
  SpillStream& operator=(SpillStream&& other) noexcept;
  ~SpillStream() { clear(); }

  /// The offset is at most size().
  void write(uint64_t offset, std::span<const std::byte> bytes);
  void append(std::span<const std::byte> bytes) { write(size_, bytes); }
  void read(uint64_t offset, std::span<std::byte> into) const;
  void clear() noexcept;
  [[nodiscard]] uint64_t size() const { return size_; }

 private:
  SpillFile* file_;
  std::vector<uint64_t> extents_;
  uint64_t size_ = 0;
};

}  // namespace hotshard
