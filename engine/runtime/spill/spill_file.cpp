#include "runtime/spill/spill_file.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.h"

namespace hotshard {
namespace {

constexpr uint32_t largest_class = SpillFile::extent_classes - 1;
constexpr uint64_t unit = SpillFile::smallest_extent_bytes;

uint32_t class_of(size_t extent) { return std::min<size_t>(extent, largest_class); }

/// Where a stream's offset lies.
struct Place {
  size_t extent;
  size_t within;
  size_t room;  ///< from there to the extent's end
};

Place locate(uint64_t offset) {
  // Counted from one unit, the doubling extents start at powers of two.
  const uint64_t shifted = offset + unit;
  const uint32_t extent_class = class_of(std::bit_width(shifted / unit) - 1);
  const uint64_t size = unit << extent_class;
  const auto within = static_cast<size_t>(shifted % size);
  return {.extent = static_cast<size_t>(extent_class + (shifted / size) - 1),
          .within = within,
          .room = static_cast<size_t>(size - within)};
}

}  // namespace

uint64_t SpillFile::allocate(uint32_t extent_class) {
  ++live_extents_;
  std::vector<uint64_t>& freed = free_[extent_class];
  if (freed.empty()) {
    return std::exchange(end_, end_ + (unit << extent_class));
  }
  const uint64_t offset = freed.back();
  freed.pop_back();
  return offset;
}

void SpillFile::free(uint64_t offset, uint32_t extent_class) noexcept {
  free_[extent_class].push_back(offset);
  if (--live_extents_ > 0) {
    return;
  }
  free_ = {};
  end_ = 0;
  try {
    clear();
  } catch (const SqlError&) {
    // Nothing will read what is left, and the next query to spill writes over it.
  }
}

SpillStream::SpillStream(SpillStream&& other) noexcept
    : file_(other.file_),
      extents_(std::exchange(other.extents_, {})),
      size_(std::exchange(other.size_, 0)) {}

SpillStream& SpillStream::operator=(SpillStream&& other) noexcept {
  SpillStream taken(std::move(other));
  std::swap(file_, taken.file_);
  std::swap(extents_, taken.extents_);
  std::swap(size_, taken.size_);
  return *this;
}

void SpillStream::write(uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const Place place = locate(offset);
    if (place.extent == extents_.size()) {
      extents_.push_back(file_->allocate(class_of(place.extent)));
    }
    const size_t size = std::min(place.room, bytes.size());
    file_->write(extents_[place.extent] + place.within, bytes.first(size));
    bytes = bytes.subspan(size);
    offset += size;
  }
  size_ = std::max(size_, offset);
}

void SpillStream::read(uint64_t offset, std::span<std::byte> into) const {
  ensure(offset + into.size() <= size_, "a read of what was spilled");
  while (!into.empty()) {
    const Place place = locate(offset);
    const size_t size = std::min(place.room, into.size());
    file_->read(extents_[place.extent] + place.within, into.first(size));
    into = into.subspan(size);
    offset += size;
  }
}

void SpillStream::clear() noexcept {
  for (size_t extent = 0; extent < extents_.size(); ++extent) {
    file_->free(extents_[extent], class_of(extent));
  }
  extents_.clear();
  size_ = 0;
}

}  // namespace hotshard
