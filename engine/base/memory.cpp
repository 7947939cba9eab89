#include "base/memory.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/error.h"

namespace hotshard {
namespace {

constexpr size_t first_arena_block_bytes = 512;

uint64_t left_of(uint64_t limit, uint64_t used) { return limit > used ? limit - used : 0; }

}  // namespace

MemoryTracker::MemoryTracker(std::string name, MemoryTracker* parent, uint64_t limit_bytes)
    : name_(std::move(name)), parent_(parent), limit_bytes_(limit_bytes) {}

MemoryTracker::~MemoryTracker() {
  if (parent_ != nullptr) {
    parent_->release(used_bytes_);
  }
}

const MemoryTracker* MemoryTracker::find_refuser(uint64_t bytes) const {
  for (const MemoryTracker* tracker = this; tracker != nullptr; tracker = tracker->parent_) {
    if (bytes > left_of(tracker->limit_bytes_, tracker->used_bytes_) ||
        (tracker->refuse && tracker->refuse())) {
      return tracker;
    }
  }
  return nullptr;
}

void MemoryTracker::charge(uint64_t bytes) {
  for (MemoryTracker* tracker = this; tracker != nullptr; tracker = tracker->parent_) {
    tracker->used_bytes_ += bytes;
    tracker->peak_bytes_ = std::max(tracker->peak_bytes_, tracker->used_bytes_);
  }
}

void MemoryTracker::note_refusal(const MemoryTracker& refuser) {
  for (MemoryTracker* tracker = this; tracker != nullptr; tracker = tracker->parent_) {
    tracker->refused_by_ = refuser.name_;
  }
}

bool MemoryTracker::try_reserve(uint64_t bytes) {
  if (const MemoryTracker* refuser = find_refuser(bytes)) {
    note_refusal(*refuser);
    return false;
  }
  charge(bytes);
  return true;
}

void MemoryTracker::reserve(uint64_t bytes) {
  if (const MemoryTracker* refuser = find_refuser(bytes)) {
    note_refusal(*refuser);
    fail("53200", concat("out of memory: ", bytes, " more bytes would exceed ", refuser->name_,
                         " (", refuser->used_bytes_, " of ", refuser->limit_bytes_, " in use)"));
  }
  charge(bytes);
}

void MemoryTracker::release(uint64_t bytes) {
  for (MemoryTracker* tracker = this; tracker != nullptr; tracker = tracker->parent_) {
    tracker->used_bytes_ -= bytes;
  }
}

uint64_t MemoryTracker::available_bytes() const {
  uint64_t available = unlimited;
  for (const MemoryTracker* tracker = this; tracker != nullptr; tracker = tracker->parent_) {
    available = std::min(available, left_of(tracker->limit_bytes_, tracker->used_bytes_));
  }
  return available;
}

uint64_t MemoryTracker::fair_share_bytes() const {
  uint64_t share = limit_bytes_;
  for (const MemoryTracker* above = parent_; above != nullptr; above = above->parent_) {
    const uint64_t shared = above->limit_bytes_ - (above->limit_bytes_ / 4);
    share = std::min(share, left_of(shared, above->used_bytes_ - used_bytes_) / 2);
  }
  return share;
}

void Reservation::resize(uint64_t bytes) {
  if (bytes > bytes_) {
    tracker_->reserve(bytes - bytes_);
  } else {
    tracker_->release(bytes_ - bytes);
  }
  bytes_ = bytes;
}

Block::Block(MemoryTracker& tracker, size_t size) {
  tracker.reserve(size);
  data_ = static_cast<std::byte*>(std::malloc(std::max<size_t>(size, 1)));
  if (data_ == nullptr) {
    tracker.release(size);
    fail("53200", concat("out of memory: this worker's address space has no room for ", size,
                         " more bytes"));
  }
  tracker_ = &tracker;
  size_ = size;
}

std::optional<Block> Block::try_allocate(MemoryTracker& tracker, size_t size) {
  if (!tracker.try_reserve(size)) {
    return std::nullopt;
  }
  Block block;
  block.tracker_ = &tracker;
  block.size_ = size;
  block.data_ = static_cast<std::byte*>(std::malloc(std::max<size_t>(size, 1)));
  if (block.data_ == nullptr) {
    return std::nullopt;
  }
  return block;
}

Block::Block(Block&& other) noexcept
    : tracker_(std::exchange(other.tracker_, nullptr)),
      data_(std::exchange(other.data_, nullptr)),
      size_(std::exchange(other.size_, 0)) {}

Block& Block::operator=(Block&& other) noexcept {
  Block taken(std::move(other));
  std::swap(tracker_, taken.tracker_);
  std::swap(data_, taken.data_);
  std::swap(size_, taken.size_);
  return *this;
}

Block::~Block() {
  if (tracker_ != nullptr) {
    tracker_->release(size_);
    std::free(data_);
  }
}

void Arena::grow(size_t size) {
  const size_t usual =
      std::min(std::max(reserved_bytes_, first_arena_block_bytes), max_block_bytes_);
  const Block& block = blocks_.emplace_back(*tracker_, std::max(size, usual));
  reserved_bytes_ += block.size();
  next_ = reinterpret_cast<char*>(block.data());
  end_ = next_ + block.size();
}

void Arena::reset() {
  if (blocks_.empty() || blocks_.back().size() > max_block_bytes_) {
    release();
    return;
  }
  blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  reserved_bytes_ = blocks_.back().size();
  next_ = reinterpret_cast<char*>(blocks_.back().data());
}

void Arena::release() {
  blocks_.clear();
  next_ = end_ = nullptr;
  reserved_bytes_ = 0;
}

}  // namespace hotshard
