// The buckets of a chained hash table over a RowStore, built in bounded steps.
#pragma once

#include <cstddef>
#include <cstdint>

#include "program/kernel.h"
#include "runtime/rows/row_store.h"

namespace hotshard {

class Directory {
 public:
  static constexpr size_t bucket_bytes = sizeof(uint32_t);

  /// The view shows this directory to kernels for as long as it lives.
  Directory(MemoryTracker& memory, TableView& view) : memory_(memory), view_(view) {}
  Directory(const Directory&) = delete;
  Directory& operator=(const Directory&) = delete;
  ~Directory() { clear(); }

  /// Begins again with this many buckets, a power of two. No kernel may use it until it is ready.
  void start(uint32_t buckets);
  /// Zeroes some buckets, or links some rows and returns them.
  RowSpan build_step(const RowStore& store);
  [[nodiscard]] bool is_ready() const { return ready_; }
  void clear();

  void link(std::byte* row) const { link(view_.directory, view_.mask, row); }

  [[nodiscard]] size_t bytes() const { return block_.size(); }
  [[nodiscard]] uint32_t buckets() const { return block_.size() / bucket_bytes; }

 private:
  static void link(uint32_t* buckets, uint32_t mask, std::byte* row) {
    RowHeader& header = header_of(row);
    uint32_t& first = buckets[bucket_of(header.hash, mask)];
    header.link = first;
    first = reinterpret_cast<uintptr_t>(row);
  }

  MemoryTracker& memory_;
  TableView& view_;
  Block block_;
  size_t zeroed_bytes_ = 0;
  RowStoreCursor linked_;
  bool ready_ = false;
};

}  // namespace hotshard
