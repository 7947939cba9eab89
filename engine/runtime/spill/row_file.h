// Rows on disk: page images in a spill stream, written once and then read in order any number of
// times.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/account.h"
#include "runtime/rows/row_page.h"
#include "runtime/spill/spill_file.h"

namespace hotshard {

class RowFile {
 public:
  RowFile(Account& account, const RowShape& shape)
      : account_(&account), shape_(&shape), stream_(account.open_stream()) {}

  /// The write buffer, of this size, is allocated by the first row after a flush.
  void add(const std::byte* row, size_t buffer_bytes) {
    if (buffer_.append(row) == nullptr) [[unlikely]] {
      add_after_writing(row, buffer_bytes);
    }
  }
  /// Writes and empties a page. Its rows come before any that are still buffered.
  void write(RowPage& page);
  /// Writes the buffered rows, and frees the buffer.
  void flush();

  /// The next page's rows, which last until the next call, or none at the end.
  RowSpan read();
  /// Also frees the read buffer.
  void rewind();
  /// Reads the page at an offset into the caller's buffer, and moves the offset past it.
  RowSpan read_at(uint64_t& offset, Account& reader, Block& buffer) const;

  // Of what has been written.
  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] uint64_t size() const { return stream_.size(); }
  /// What a reader's buffer takes.
  [[nodiscard]] size_t largest_page_bytes() const { return largest_page_bytes_; }

 private:
  void add_after_writing(const std::byte* row, size_t buffer_bytes);
  void write_alone(const std::byte* row);

  Account* account_;
  const RowShape* shape_;
  SpillStream stream_;
  RowPage buffer_;
  Block read_buffer_;
  size_t largest_page_bytes_ = 0;
  uint64_t count_ = 0;
  uint64_t read_offset_ = 0;
};

}  // namespace hotshard
