#include "disk/free_space.h"

#include <utility>

#include "base/codec.h"

namespace hotshard {

uint64_t FreeSpace::allocate(uint64_t bytes) {
  bytes = whole_sectors(bytes);
  for (const auto [offset, size] : gaps_) {
    if (size < bytes) continue;
    gaps_.erase(offset);
    if (size > bytes) gaps_[offset + bytes] = size - bytes;
    return offset;
  }
  return std::exchange(end_, end_ + bytes);
}

void FreeSpace::release(uint64_t offset, uint64_t bytes) {
  uint64_t end = offset + whole_sectors(bytes);
  if (const auto after = gaps_.find(end); after != gaps_.end()) {
    end += after->second;
    gaps_.erase(after);
  }
  if (auto before = gaps_.lower_bound(offset);
      before != gaps_.begin() && (--before, before->first + before->second == offset)) {
    offset = before->first;
    gaps_.erase(before);
  }
  if (end == end_) {
    end_ = offset;
  } else {
    gaps_[offset] = end - offset;
  }
}

void FreeSpace::mark_used(uint64_t offset, uint64_t bytes) {
  if (offset < end_) fail_damaged("Two parts of the file overlap.");
  if (offset > end_) gaps_[end_] = offset - end_;
  end_ = offset + whole_sectors(bytes);
}

}  // namespace hotshard
