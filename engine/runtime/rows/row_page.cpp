#include "runtime/rows/row_page.h"

#include <algorithm>

namespace hotshard {
namespace {

uint32_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

}  // namespace

RowShape::RowShape(const RowLayout& layout) : stride(layout.stride) {
  for (const Field& field : layout.fields) {
    // Several fields may name one place in the row.
    if (field.form == Form::bytes &&
        std::find(pointers.begin(), pointers.end(), field.offset) == pointers.end()) {
      pointers.push_back(field.offset);
    }
  }
}

RowSpan open_image(const RowShape& shape, std::byte* image) {
  auto header = load<ImageHeader>(image);
  std::byte* rows = image + sizeof header;
  std::byte* values = rows + (size_t{header.count} * shape.stride);
  const uint32_t distance = address_of(values) - header.values_base;
  for (const uint32_t offset : shape.pointers) {
    for (std::byte* field = rows + offset; field < values; field += shape.stride) {
      const bool empty = load<Bytes>(field).size() == 0;
      store<uint32_t>(field, empty ? 0 : load<uint32_t>(field) + distance);
    }
  }
  header.values_base = address_of(values);
  store(image, header);
  return {rows, header.count};
}

RowPage::RowPage(MemoryTracker& tracker, const RowShape& shape, size_t size)
    : block_(tracker, size), shape_(&shape), stride_(shape.stride) {
  clear();
}

RowPage::RowPage(MemoryTracker& tracker, const RowShape& shape, std::span<const std::byte> image)
    : RowPage(tracker, shape, image.size()) {
  std::memcpy(block_.data(), image.data(), image.size());
  count_ = open_image(shape, block_.data()).count;
  rows_end_ += size_t{count_} * stride_;
  values_ = rows_end_;
}

RowPage& RowPage::operator=(RowPage&& other) noexcept {
  block_ = std::move(other.block_);
  shape_ = other.shape_;
  rows_end_ = std::exchange(other.rows_end_, nullptr);
  values_ = std::exchange(other.values_, nullptr);
  stride_ = std::exchange(other.stride_, 0);
  count_ = std::exchange(other.count_, 0);
  return *this;
}

uint32_t RowPage::append(RowSpan span) {
  if (stride_ == 0) {
    return 0;
  }
  uint32_t taken = 0;
  if (shape_->pointers.empty()) {
    taken = std::min<size_t>(span.count, (values_ - rows_end_) / stride_);
    copy_short(rows_end_, span.rows, size_t{taken} * stride_);
    rows_end_ += size_t{taken} * stride_;
    count_ += taken;
    return taken;
  }
  while (taken < span.count &&
         append_start(span.rows + (size_t{taken} * stride_), stride_) != nullptr) {
    ++taken;
  }
  return taken;
}

std::span<const std::byte> RowPage::take_image() {
  const size_t size = used_bytes();
  if (values_ != rows_end_) {
    std::memmove(rows_end_, values_, block_.data() + block_.size() - values_);
  }
  store(block_.data(), ImageHeader{.size = static_cast<uint32_t>(size),
                                   .count = count_,
                                   .values_base = address_of(values_)});
  clear();
  return {block_.data(), size};
}

void RowPage::clear() {
  if (stride_ != 0) {
    rows_end_ = block_.data() + sizeof(ImageHeader);
    values_ = block_.data() + block_.size();
    count_ = 0;
  }
}

}  // namespace hotshard
