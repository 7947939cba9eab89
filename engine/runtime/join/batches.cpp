#include "runtime/join/batches.h"

#include <algorithm>

#include "base/hash.h"
#include "runtime/rows/row_store.h"

namespace hotshard {
namespace {

/// With a batch's own record, this makes a kilobyte.
constexpr size_t least_buffer_bytes = 768;
constexpr size_t record_bytes = 256;

/// Under twice the count, a row is in the same batch or in that one plus the old count.
uint32_t batch_of(const std::byte* row, uint32_t count) {
  return static_cast<uint32_t>(hash_word(header_of(row).hash) >> 40U) & (count - 1);
}

}  // namespace

Batches::Batches(Account& account, const RowShape& probe_shape, const RowShape& build_shape)
    : account_(account),
      probe_shape_(probe_shape),
      build_shape_(build_shape),
      records_(account.memory) {
  static_assert(sizeof(Batch) <= record_bytes);
  batches_.push_back(empty_batch());
}

Batches::Batch Batches::empty_batch() const {
  return {.probe = RowFile(account_, probe_shape_), .build = RowFile(account_, build_shape_)};
}

size_t Batches::buffer_bytes(uint32_t count) const {
  const size_t total = std::min(account_.budget_bytes() / 4, max_buffers_bytes);
  return std::clamp(total / count, least_buffer_bytes, account_.page_bytes());
}

size_t Batches::write_buffers_bytes(uint32_t count) const {
  const size_t planned = count * (buffer_bytes(count) + record_bytes);
  return std::max(planned, this->count() * (buffer_bytes_ + record_bytes));
}

size_t Batches::read_buffers_bytes() const {
  const Batch& batch = batches_[current_];
  return batch.probe.largest_page_bytes() + batch.build.largest_page_bytes();
}

bool Batches::can_double() const {
  return 2 * count() * (least_buffer_bytes + record_bytes) <=
         std::min(account_.budget_bytes() / 2, max_buffers_bytes);
}

void Batches::double_count() {
  flush();
  const uint32_t doubled = count() * 2;
  records_.resize(doubled * record_bytes);
  while (batches_.size() < doubled) {
    batches_.push_back(empty_batch());
  }
  buffer_bytes_ = buffer_bytes(doubled);
}

bool Batches::advance() {
  if (current_ < count()) {
    batches_[current_] = empty_batch();
  }
  return ++current_ < count();
}

RowSpan Batches::route(Side side, RowSpan rows) {
  const uint32_t count = this->count();
  if (count == 1 && current_ == 0) {
    return rows;
  }
  if (buffer_bytes_ == 0) {
    buffer_bytes_ = buffer_bytes(count);
  }
  return keep_rows(rows, stride(side), [&](const std::byte* row) {
    const uint32_t batch = batch_of(row, count);
    if (batch != current_) {
      batches_[batch].file(side).add(row, buffer_bytes_);
    }
    return batch == current_;
  });
}

RowSpan Batches::select(Side side, RowSpan rows) const {
  const uint32_t count = this->count();
  return keep_rows(rows, stride(side),
                   [&](const std::byte* row) { return batch_of(row, count) == current_; });
}

void Batches::flush() {
  for (Batch& batch : batches_) {
    batch.probe.flush();
    batch.build.flush();
  }
}

}  // namespace hotshard
