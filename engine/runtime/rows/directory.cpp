#include "runtime/rows/directory.h"

#include <algorithm>
#include <cstring>

namespace hotshard {
namespace {

// Each is well under a millisecond's work.
constexpr size_t zeroed_step_bytes = size_t{512} * 1024;
constexpr uint32_t linked_step_rows = 8192;

}  // namespace

void Directory::start(uint32_t buckets) {
  if (buckets != this->buckets()) {
    clear();
    block_ = Block(memory_, buckets * bucket_bytes);
  }
  view_.directory = reinterpret_cast<uint32_t*>(block_.data());
  view_.mask = buckets - 1;
  zeroed_bytes_ = 0;
  linked_ = {};
  ready_ = false;
}

RowSpan Directory::build_step(const RowStore& store) {
  if (zeroed_bytes_ < block_.size()) {
    const size_t size = std::min(block_.size() - zeroed_bytes_, zeroed_step_bytes);
    std::memset(block_.data() + zeroed_bytes_, 0, size);
    zeroed_bytes_ += size;
    return {};
  }
  const RowSpan rows = linked_.next(store, linked_step_rows);
  uint32_t* buckets = view_.directory;
  const uint32_t mask = view_.mask;
  const uint32_t stride = store.stride();
  std::byte* row = rows.rows;
  for (uint32_t i = 0; i < rows.count; ++i, row += stride) {
    link(buckets, mask, row);
  }
  ready_ = rows.count == 0;
  return rows;
}

void Directory::clear() {
  block_ = Block();
  view_.directory = nullptr;
  view_.mask = 0;
  ready_ = false;
}

}  // namespace hotshard
