// A queue of numbered rows that cursors read in any order. The oldest pages go to disk when the
// budget is reached.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/account.h"
#include "runtime/rows/row_page.h"
#include "runtime/spill/row_file.h"

namespace hotshard {

class Spool {
 public:
  /// Holds one page. Quickest when it moves forward.
  class Cursor {
   public:
    Cursor() = default;
    /// For another operator than the spool's, which then pays for the page.
    explicit Cursor(Account& reader) : reader_(&reader) {}

   private:
    friend class Spool;
    Account* reader_ = nullptr;
    Block buffer_;
    RowSpan page_;
    uint64_t first_ = 0;
    uint32_t version_ = 0;
    uint64_t next_offset_ = 0;  ///< of the next page on disk; 0 when this one is in memory
  };

  /// It leaves room for this many cursors' pages, and for `other_bytes` besides.
  Spool(Account& account, const RowLayout& layout, size_t cursors, size_t other_bytes);

  /// Leaves room for one more.
  void add_cursor() { ++cursors_; }
  void append(RowSpan span);
  /// No row before this one will be read again.
  void drop_before(uint64_t index);
  [[nodiscard]] uint64_t count() const { return count_; }

  /// The row lasts until the cursor moves or the spool changes.
  std::byte* row(Cursor& cursor, uint64_t index) {
    if (index - cursor.first_ >= cursor.page_.count || cursor.version_ != version_) [[unlikely]] {
      seek(cursor, index);
    }
    return cursor.page_.rows + (static_cast<size_t>(index - cursor.first_) * shape_.stride);
  }
  /// That row and the rest of its page.
  RowSpan rows_from(Cursor& cursor, uint64_t index) {
    std::byte* first = row(cursor, index);
    return {first, static_cast<uint32_t>(cursor.first_ + cursor.page_.count - index)};
  }

 private:
  struct HeldPage {
    uint64_t first = 0;
    RowPage page;
  };
  struct PagePlace {
    uint64_t first = 0;
    uint64_t offset = 0;
  };

  void add_page(const std::byte* row);
  void spill_oldest();
  void forget_oldest();
  void seek(Cursor& cursor, uint64_t index);
  [[nodiscard]] PagePlace find_spilled(uint64_t index) const;

  Account& account_;
  RowShape shape_;
  size_t cursors_;
  size_t other_bytes_;
  uint64_t count_ = 0;
  uint32_t version_ = 0;  ///< changes when a page leaves memory
  std::vector<HeldPage> held_;
  size_t oldest_ = 0;  ///< the pages before it are gone
  size_t last_page_bytes_ = 0;
  // The rows from spilled_first_ on that precede the held pages.
  RowFile file_;
  SpillStream
      places_;  ///< a PagePlace for each page of the file; in memory they would be unbounded
  uint64_t spilled_first_ = 0;
};

}  // namespace hotshard
