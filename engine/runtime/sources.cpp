// The operators that make rows from a description: VALUES and generate_series.
#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "runtime/operators.h"
#include "runtime/rows/row_page.h"
#include "types/array/array.h"

namespace hotshard {
namespace {

constexpr uint32_t span_bytes = 64 * 1024;

uint32_t span_rows(const RowLayout& layout) {
  return std::clamp<uint32_t>(span_bytes / layout.stride, 1, max_step_rows);
}

class ValuesSource final : public TreeOperator {
 public:
  ValuesSource(OperatorSetup& setup, const ValuesSpec& spec)
      : TreeOperator(setup), spec_(spec), values_(query_.memory) {}

  Poll next(RowSpan& out) override {
    const uint32_t most = std::min(spec_.rows - next_row_, span_rows(layout_));
    if (most == 0) {
      return Poll::done;
    }
    if (next_row_ == 0) {
      rows_ = Block(query_.memory, size_t{most} * layout_.stride);
    }
    std::memset(rows_.data(), 0, rows_.size());
    values_.reset();
    uint32_t count = 0;
    do {
      std::byte* row = rows_.data() + (size_t{count} * layout_.stride);
      const Value* cell = spec_.cells.data() + (next_row_++ * layout_.fields.size());
      for (const Field& field : layout_.fields) {
        write_field(field, row, *cell++, values_);
      }
    } while (++count < most && values_.reserved_bytes() <= span_bytes);
    account_.counters.rows_in += count;
    return give(out, {rows_.data(), count});
  }

 private:
  const ValuesSpec& spec_;
  Arena values_;
  Block rows_;
  uint32_t next_row_ = 0;
};

class SeriesSource final : public TreeOperator {
 public:
  SeriesSource(OperatorSetup& setup, const SeriesSpec& spec)
      : TreeOperator(setup),
        spec_(spec),
        input_stride_(setup.spec.inputs[0].layout.stride),
        share_(spec.split && !setup.stage.on_leader ? query_.options.node : 0),
        shares_(spec.split && !setup.stage.on_leader ? setup.stage.node_count : 1) {}

  Poll next(RowSpan& out) override {
    if (left_ == 0) {
      if (const Poll poll = refill(*inputs_[0], pending_); poll != Poll::rows) {
        return poll;
      }
    }
    const uint32_t capacity = span_rows(layout_);
    if (rows_.data() == nullptr) {
      rows_ = Block(query_.memory, size_t{capacity} * layout_.stride);
    }
    uint32_t count = 0;
    while (count < capacity && (left_ > 0 || pending_.count > 0)) {
      if (left_ == 0) {
        start(take_rows(pending_, 1, input_stride_).rows);
        // A row with an empty series leaves `row_` as it was, in rows that may be gone.
        continue;
      }
      const auto rows = static_cast<uint32_t>(std::min<uint64_t>(left_, capacity - count));
      std::byte* first = rows_.data() + (size_t{count} * layout_.stride);
      repeat(first, rows);
      for (size_t i = 0; i < spec_.arrays.size(); ++i) unnest(first, rows, i);
      count += rows;
    }
    return give(out, {rows_.data(), count});
  }

 private:
  /// The arithmetic is unsigned, since the distance between two bigints need not be one.
  void start(const std::byte* row) {
    if (spec_.start.is_null(row) || spec_.stop.is_null(row) || spec_.step.is_null(row)) {
      return;
    }
    const auto first = load<int64_t>(row + spec_.start.offset);
    const auto last = load<int64_t>(row + spec_.stop.offset);
    const auto step = load<int64_t>(row + spec_.step.offset);
    if (step == 0) {
      fail("22023", "step size cannot equal zero");
    }
    if (step > 0 ? first > last : first < last) {
      return;
    }
    row_ = row;
    step_ = step;
    const uint64_t distance = static_cast<uint64_t>(last) - first;
    const uint64_t steps = step > 0 ? distance / step_ : -distance / -step_;
    const uint64_t total = std::min(steps, UINT64_MAX - 1) + 1;
    const uint64_t each = total / shares_;
    const uint64_t extra = total % shares_;
    left_ = each + (share_ < extra ? 1 : 0);
    value_ = first + (((each * share_) + std::min(share_, extra)) * step_);
  }

  void repeat(std::byte* out, uint32_t rows) {
    const uint32_t stride = layout_.stride;
    const uint32_t copied = std::min(stride, input_stride_);
    const uint32_t offset = spec_.value.offset;
    uint64_t value = value_;
    for (uint32_t i = 0; i < rows; ++i, out += stride, value += step_) {
      copy_short(out, row_, copied);
      store(out + offset, value);
    }
    value_ = value;
    left_ -= rows;
  }

  void unnest(std::byte* out, uint32_t rows, size_t index) const {
    const Field& source = spec_.arrays[index];
    const Field& field = spec_.elements[index];
    const ArrayView array(source.is_null(row_) ? Bytes() : load<Bytes>(row_ + source.offset));
    for (uint32_t i = 0; i < rows; ++i, out += layout_.stride) {
      const auto number = load<uint64_t>(out + spec_.value.offset);
      const Item item = number - 1 < array.size() ? array[number - 1] : Item();
      out[field.null_offset] = std::byte{item.is_null};
      if (field.form == Form::f32) {
        store(out + field.offset, static_cast<float>(std::bit_cast<double>(Datum{item.datum})));
      } else {
        std::memcpy(out + field.offset, &item, size_of(field.form));
      }
    }
  }

  const SeriesSpec& spec_;
  uint32_t input_stride_;
  uint64_t share_;
  uint64_t shares_;
  RowSpan pending_;
  Block rows_;
  const std::byte* row_ = nullptr;
  uint64_t value_ = 0;
  uint64_t step_ = 0;
  uint64_t left_ = 0;
};

}  // namespace

OperatorPointer make_operator(OperatorSetup& setup, const ValuesSpec& spec) {
  return std::make_unique<ValuesSource>(setup, spec);
}

OperatorPointer make_operator(OperatorSetup& setup, const SeriesSpec& spec) {
  return std::make_unique<SeriesSource>(setup, spec);
}

}  // namespace hotshard
