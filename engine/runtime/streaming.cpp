// The operators that hold no rows: LIMIT, UNION ALL and the write to a table.
#include <algorithm>

#include "runtime/operators.h"
#include "runtime/rows/row_page.h"
#include "storage/record_writer.h"

namespace hotshard {
namespace {

class LimitOperator final : public TreeOperator {
 public:
  LimitOperator(OperatorSetup& setup, const LimitSpec& spec)
      : TreeOperator(setup), to_skip_(spec.offset), to_give_(spec.count.value_or(UINT64_MAX)) {}

  Poll next(RowSpan& out) override {
    if (to_give_ == 0) {
      return Poll::done;
    }
    RowSpan rows;
    if (const Poll poll = inputs_[0]->next(rows); poll != Poll::rows) {
      return poll;
    }
    to_skip_ -= take_rows(rows, std::min<uint64_t>(to_skip_, rows.count), layout_.stride).count;
    rows.count = std::min<uint64_t>(to_give_, rows.count);
    to_give_ -= rows.count;
    return give(out, rows);
  }

 private:
  uint64_t to_skip_;
  uint64_t to_give_;
};

class UnionOperator final : public TreeOperator {
 public:
  UnionOperator(OperatorSetup& setup, const UnionSpec& spec)
      : TreeOperator(setup), serial_(spec.serial) {}

  /// In parallel, the branches take steps in turn, and so all hold their memory at once.
  Poll next(RowSpan& out) override {
    for (size_t tried = 0; tried < inputs_.size(); ++tried) {
      turn_ %= inputs_.size();
      const Poll poll = inputs_[turn_]->next(out);
      if (poll == Poll::done) {
        inputs_.erase(inputs_.begin() + static_cast<ptrdiff_t>(turn_));
        return Poll::working;
      }
      if (serial_) {
        return poll;
      }
      ++turn_;
      if (poll != Poll::blocked) {
        return poll;
      }
    }
    return inputs_.empty() ? Poll::done : Poll::blocked;
  }

 private:
  bool serial_;
  size_t turn_ = 0;
};

class WriteOperator final : public TreeOperator {
 public:
  WriteOperator(OperatorSetup& setup, const WriteSpec& spec)
      : TreeOperator(setup), spec_(spec), input_layout_(setup.spec.inputs[0].layout) {}

  Poll next(RowSpan& out) override {
    if (!result_.empty()) {
      return Poll::done;
    }
    RecordWriter& writer = query_.environment.writer();
    if (writer.seal_step()) {
      return Poll::working;
    }
    const Poll poll = refill(*inputs_[0], pending_);
    if (poll == Poll::rows) {
      written_ += writer.write(spec_, input_layout_,
                               take_rows(pending_, max_step_rows, input_layout_.stride));
      return Poll::working;
    }
    if (poll != Poll::done) {
      return poll;
    }
    result_.resize(layout_.stride);
    store(result_.data() + layout_.fields[0].offset, written_);
    return give(out, {result_.data(), 1});
  }

 private:
  const WriteSpec& spec_;
  const RowLayout& input_layout_;
  RowSpan pending_;
  int64_t written_ = 0;
  std::vector<std::byte> result_;
};

}  // namespace

OperatorPointer make_operator(OperatorSetup& setup, const LimitSpec& spec) {
  return std::make_unique<LimitOperator>(setup, spec);
}

OperatorPointer make_operator(OperatorSetup& setup, const UnionSpec& spec) {
  return std::make_unique<UnionOperator>(setup, spec);
}

OperatorPointer make_operator(OperatorSetup& setup, const WriteSpec& spec) {
  return std::make_unique<WriteOperator>(setup, spec);
}

}  // namespace hotshard
