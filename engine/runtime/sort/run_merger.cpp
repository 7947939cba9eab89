#include "runtime/sort/run_merger.h"

#include <algorithm>

#include "runtime/rows/touch.h"

namespace hotshard {

void RunMerger::add(std::span<const SortEntry> run) {
  runs_.push_back({run});
  capacity_ = std::max(capacity_, (run.size() + 1) / 2);
  depth_ = (capacity_ - 1) / runs_.size();
}

size_t RunMerger::count_shares() {
  const Run* bounding = nullptr;
  for (const Run& run : runs_) {
    if (run.left.size() > depth_ &&
        (bounding == nullptr || order_.precedes(run.left[depth_], bounding->left[depth_])))
      bounding = &run;
  }
  size_t total = 0;
  for (Run& run : runs_) {
    const auto is_due = [&](const SortEntry& entry) {
      const SortEntry& bound = bounding->left[depth_];
      return &run < bounding ? !order_.precedes(bound, entry) : order_.precedes(entry, bound);
    };
    const std::span head = run.left.first(std::min(run.left.size(), depth_));
    run.share = bounding == nullptr ? head.size()
                : &run == bounding  ? depth_ + 1
                                    : std::ranges::partition_point(head, is_due) - head.begin();
    total += run.share;
  }
  return total;
}

void RunMerger::refill() {
  // At depth 0 it is one row. Runs that hardly overlap soon make the depth great.
  size_t total = count_shares();
  for (; total > capacity_; total = count_shares()) depth_ /= 2;
  if (total < capacity_ / 2) depth_ = std::min((2 * depth_) + 1, capacity_ - 1);
  if (total == 0) return;
  if (const auto only = std::ranges::find(runs_, total, &Run::share); only != runs_.end()) {
    ready_ = only->take();
    return;
  }
  if (entries_.size() == 0) entries_ = Block(memory_, 2 * capacity_ * sizeof(SortEntry));
  auto* const first = reinterpret_cast<SortEntry*>(entries_.data());
  SortEntry* end = first;
  for (Run& run : runs_) end = std::ranges::copy(run.take(), end).out;
  ready_ = {first, end};
  for (const SortEntry& entry : ready_) touch(entry.row, shape_.stride);
  for (const uint32_t offset : shape_.pointers) {
    for (const SortEntry& entry : ready_) touch(load<Bytes>(entry.row + offset));
  }
  sort_entries({first, end}, first + capacity_, order_);
}

uint32_t RunMerger::take(std::span<const std::byte*> rows) {
  if (ready_.empty()) refill();
  const size_t count = std::min(rows.size(), ready_.size());
  for (size_t i = 0; i < count; ++i) rows[i] = ready_[i].row;
  ready_ = ready_.subspan(count);
  return count;
}

}  // namespace hotshard
