#include "runtime/spill/row_file.h"

#include <algorithm>
#include <vector>

namespace hotshard {
namespace {

/// A page's size is known only from its header. The first read takes up to this much with it, which
/// is all of a small page.
constexpr size_t first_read_bytes = size_t{16} * 1024;

}  // namespace

void RowFile::write(RowPage& page) {
  if (page.count() == 0) {
    return;
  }
  count_ += page.count();
  const auto image = page.take_image();
  largest_page_bytes_ = std::max(largest_page_bytes_, image.size());
  account_->append(stream_, image);
}

void RowFile::flush() {
  write(buffer_);
  buffer_ = RowPage();
}

void RowFile::add_after_writing(const std::byte* row, size_t buffer_bytes) {
  write(buffer_);
  if (buffer_.size() == 0) {
    buffer_ = RowPage(account_->memory, *shape_, buffer_bytes);
  }
  if (buffer_.append(row) == nullptr) {
    write_alone(row);
  }
}

/// Writes a row that is larger than the buffer as its own image, straight from where its values
/// lie.
void RowFile::write_alone(const std::byte* row) {
  const size_t size = RowPage::size_for(*shape_, row);
  check_row_fits(account_->memory, size);
  std::vector<std::byte> front(sizeof(ImageHeader) + shape_->stride);
  store(front.data(), ImageHeader{.size = static_cast<uint32_t>(size), .count = 1});
  std::byte* copy = front.data() + sizeof(ImageHeader);
  copy_short(copy, row, shape_->stride);
  uint32_t value_offset = 0;
  for (const uint32_t offset : shape_->pointers) {
    store(copy + offset, value_offset);
    value_offset += load<Bytes>(row + offset).size();
  }
  account_->append(stream_, front);
  for (const uint32_t offset : shape_->pointers) {
    account_->append(stream_, std::as_bytes(std::span(load<Bytes>(row + offset).view())));
  }
  ++count_;
  largest_page_bytes_ = std::max(largest_page_bytes_, size);
}

RowSpan RowFile::read() {
  if (read_offset_ == stream_.size()) {
    read_buffer_ = Block();
    return {};
  }
  return read_at(read_offset_, *account_, read_buffer_);
}

void RowFile::rewind() {
  read_offset_ = 0;
  read_buffer_ = Block();
}

RowSpan RowFile::read_at(uint64_t& offset, Account& reader, Block& buffer) const {
  if (buffer.size() < largest_page_bytes_) {
    buffer = Block();
    buffer = reader.allocate_read_buffer(largest_page_bytes_);
  }
  const auto first = static_cast<size_t>(
      std::min<uint64_t>({largest_page_bytes_, first_read_bytes, stream_.size() - offset}));
  account_->read(stream_, offset, {buffer.data(), first});
  const size_t size = load<ImageHeader>(buffer.data()).size;
  if (size > first) {
    account_->read(stream_, offset + first, {buffer.data() + first, size - first});
  }
  offset += size;
  return open_image(*shape_, buffer.data());
}

}  // namespace hotshard
