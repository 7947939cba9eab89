#include "runtime/spill/spool.h"

#include <algorithm>

namespace hotshard {
namespace {

constexpr size_t least_page_bytes = 256;
/// For each new page, so that the spool shrinks with its budget, in bounded steps.
constexpr int most_pages_spilled = 8;

}  // namespace

Spool::Spool(Account& account, const RowLayout& layout, size_t cursors, size_t other_bytes)
    : account_(account),
      shape_(layout),
      cursors_(cursors),
      other_bytes_(other_bytes),
      file_(account, shape_),
      places_(account.open_stream()) {}

void Spool::append(RowSpan span) {
  while (span.count > 0) {
    const uint32_t taken = held_.empty() ? 0 : held_.back().page.append(span);
    count_ += take_rows(span, taken, shape_.stride).count;
    if (span.count > 0) {
      add_page(span.rows);
    }
  }
}

void Spool::add_page(const std::byte* row) {
  const size_t largest = std::min(account_.page_bytes(), account_.budget_bytes() / 4 / cursors_);
  last_page_bytes_ = std::max(std::min(last_page_bytes_ * 2, largest), least_page_bytes);
  const size_t bytes = std::max(last_page_bytes_, RowPage::size_for(shape_, row));
  check_row_fits(account_.memory, bytes);
  const size_t cursor_bytes = std::max({largest, bytes, file_.largest_page_bytes()});
  const size_t wanted =
      bytes + std::min<uint64_t>(uint64_t{cursor_bytes} * cursors_, account_.budget_bytes()) +
      other_bytes_;
  for (size_t freed = 0;
       oldest_ < held_.size() && freed < bytes * most_pages_spilled && !account_.fits(wanted);) {
    freed += held_[oldest_].page.size();
    spill_oldest();
  }
  held_.push_back({.first = count_, .page = RowPage(account_.memory, shape_, bytes)});
}

void Spool::spill_oldest() {
  HeldPage& oldest = held_[oldest_];
  if (file_.count() == 0) {
    spilled_first_ = oldest.first;
  }
  const PagePlace place{.first = oldest.first, .offset = file_.size()};
  account_.append(places_, std::as_bytes(std::span(&place, 1)));
  file_.write(oldest.page);
  forget_oldest();
}

void Spool::forget_oldest() {
  ++version_;
  held_[oldest_++].page = RowPage();
  if (oldest_ * 2 >= held_.size()) {
    held_.erase(held_.begin(), held_.begin() + static_cast<ptrdiff_t>(oldest_));
    oldest_ = 0;
  }
}

void Spool::drop_before(uint64_t index) {
  if (file_.count() > 0 && spilled_first_ + file_.count() <= index) {
    file_ = RowFile(account_, shape_);
    places_.clear();
  }
  while (oldest_ + 1 < held_.size() && held_[oldest_ + 1].first <= index) {
    forget_oldest();
  }
}

void Spool::seek(Cursor& cursor, uint64_t index) {
  cursor.version_ = version_;
  if (index >= held_[oldest_].first) {
    const auto after =
        std::upper_bound(held_.begin() + static_cast<ptrdiff_t>(oldest_), held_.end(), index,
                         [](uint64_t row, const HeldPage& page) { return row < page.first; });
    cursor.first_ = (after - 1)->first;
    cursor.page_ = (after - 1)->page.rows();
    cursor.next_offset_ = 0;
    return;
  }
  const bool follows = cursor.next_offset_ != 0 && cursor.first_ >= spilled_first_ &&
                       index == cursor.first_ + cursor.page_.count;
  const PagePlace place =
      follows ? PagePlace{.first = index, .offset = cursor.next_offset_} : find_spilled(index);
  cursor.first_ = place.first;
  cursor.next_offset_ = place.offset;
  cursor.page_ = file_.read_at(
      cursor.next_offset_, cursor.reader_ != nullptr ? *cursor.reader_ : account_, cursor.buffer_);
}

Spool::PagePlace Spool::find_spilled(uint64_t index) const {
  PagePlace found{.first = spilled_first_, .offset = 0};
  uint64_t low = 1;
  uint64_t high = places_.size() / sizeof(PagePlace);
  while (low < high) {
    const uint64_t middle = (low + high) / 2;
    PagePlace place;
    account_.read(places_, middle * sizeof place, std::as_writable_bytes(std::span(&place, 1)));
    if (place.first <= index) {
      found = place;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return found;
}

}  // namespace hotshard
