// Rows that own their values. A page is one block, with rows growing from its front and the bytes
// that they point at from its back. Its image is how rows travel to another worker or to disk.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/memory.h"
#include "program/rows.h"

namespace hotshard {

inline RowHeader& header_of(std::byte* row) { return *reinterpret_cast<RowHeader*>(row); }
inline const RowHeader& header_of(const std::byte* row) {
  return *reinterpret_cast<const RowHeader*>(row);
}

/// What copying needs to know of a layout.
struct RowShape {
  explicit RowShape(const RowLayout& layout);

  /// The size of the row and of all that it points at.
  [[nodiscard]] size_t size_of(const std::byte* row) const {
    size_t size = stride;
    for (const uint32_t offset : pointers) {
      size += load<Bytes>(row + offset).size();
    }
    return size;
  }

  uint32_t stride;
  std::vector<uint32_t> pointers;  ///< the offsets of the fields in bytes form
};

/// An image is this, the rows, and then their values. In it, a value's address less `values_base`
/// is its offset among the values.
struct ImageHeader {
  uint32_t size = 0;  ///< of the whole image
  uint32_t count = 0;
  uint32_t values_base = 0;
  uint32_t unused = 0;  ///< keeps the rows aligned to 8
};

/// Makes the rows of an image readable where it now lies, at an address aligned to 4.
RowSpan open_image(const RowShape& shape, std::byte* image);

class RowPage {
 public:
  /// Has room for nothing.
  RowPage() = default;
  /// An empty page that takes `size` bytes, its header included. The shape must outlive it.
  RowPage(MemoryTracker& tracker, const RowShape& shape, size_t size);
  /// A full page with the rows of another page's image.
  RowPage(MemoryTracker& tracker, const RowShape& shape, std::span<const std::byte> image);
  RowPage(RowPage&& other) noexcept { *this = std::move(other); }
  RowPage& operator=(RowPage&& other) noexcept;

  /// The size of the smallest page that holds this row.
  static size_t size_for(const RowShape& shape, const std::byte* row) {
    return sizeof(ImageHeader) + shape.size_of(row);
  }

  /// Copies the row and its values. Returns the copy, or null when there is no room.
  std::byte* append(const std::byte* row) {
    return stride_ == 0 ? nullptr : append_start(row, stride_);
  }
  /// As append, but copies only the first `size` bytes, which hold every field.
  [[gnu::always_inline]] std::byte* append_start(const std::byte* row, size_t size) {
    if (shape_->size_of(row) > static_cast<size_t>(values_ - rows_end_)) {
      return nullptr;
    }
    std::byte* copy = rows_end_;
    rows_end_ += stride_;
    ++count_;
    copy_short(copy, row, size);
    for (const uint32_t offset : shape_->pointers) {
      const auto value = load<Bytes>(row + offset);
      values_ -= value.size();
      copy_short(values_, reinterpret_cast<const std::byte*>(value.data()), value.size());
      store(copy + offset, value.size() == 0 ? Bytes() : Bytes(values_, value.size()));
    }
    return copy;
  }
  /// Copies as many of the rows as fit, from the first, and returns how many.
  uint32_t append(RowSpan span);

  /// Packs the page and empties it. The image lasts until the next append.
  std::span<const std::byte> take_image();
  void clear();
  /// Zeroes the unused part, so that what append_start leaves out of a row is zero.
  void zero_room() { std::memset(rows_end_, 0, values_ - rows_end_); }

  [[nodiscard]] RowSpan rows() const { return {rows_end_ - (size_t{count_} * stride_), count_}; }
  [[nodiscard]] uint32_t count() const { return count_; }
  [[nodiscard]] size_t size() const { return block_.size(); }
  [[nodiscard]] size_t used_bytes() const { return block_.size() - (values_ - rows_end_); }

 private:
  Block block_;
  const RowShape* shape_ = nullptr;
  std::byte* rows_end_ = nullptr;
  std::byte* values_ = nullptr;
  uint32_t stride_ = 0;
  uint32_t count_ = 0;
};

/// Takes up to `most` rows off the front of a span.
inline RowSpan take_rows(RowSpan& span, uint32_t most, uint32_t stride) {
  const RowSpan front{span.rows, most < span.count ? most : span.count};
  span.rows += size_t{front.count} * stride;
  span.count -= front.count;
  return front;
}

}  // namespace hotshard
