// A WITH query that runs once: its stage fills a spool, which any number of operators then read.
#include "runtime/operators.h"

namespace hotshard {
namespace {

class SharedWriter final : public TreeOperator {
 public:
  SharedWriter(OperatorSetup& setup, uint32_t stage)
      : TreeOperator(setup), shared_(query_.shared[stage]) {}

  Poll next(RowSpan& /*out*/) override {
    RowSpan rows;
    const Poll poll = shared_.readers == 0 ? Poll::done : inputs_[0]->next(rows);
    if (poll == Poll::rows) {
      shared_.spool->append(rows);
      return Poll::working;
    }
    if (poll == Poll::done) {
      shared_.complete = true;
      close();
    }
    return poll;
  }

 private:
  SharedRows& shared_;
};

class SharedReader final : public TreeOperator {
 public:
  SharedReader(OperatorSetup& setup, const SharedSpec& spec)
      : TreeOperator(setup),
        shared_(query_.shared[spec.is_fed_back ? &setup.stage - query_.program.stages.data()
                                               : spec.stage]),
        is_fed_back_(spec.is_fed_back),
        cursor_(account_) {
    if (is_fed_back_) query_.options.enable_spill = false;
    // The rows count against the work_mem of their first reader.
    if (shared_.readers++ == 0) {
      shared_.spool = std::make_unique<Spool>(account_, layout_, 1, 0);
    } else {
      shared_.spool->add_cursor();
    }
  }
  SharedReader(const SharedReader&) = delete;
  SharedReader& operator=(const SharedReader&) = delete;
  ~SharedReader() override {
    if (--shared_.readers == 0) {
      shared_.spool.reset();
    }
  }

  Poll next(RowSpan& out) override {
    if (!shared_.complete && !is_fed_back_) {
      return Poll::blocked;
    }
    if (position_ == shared_.spool->count()) {
      return Poll::done;
    }
    out = shared_.spool->rows_from(cursor_, position_);
    position_ += out.count;
    account_.counters.rows_in += out.count;
    return Poll::rows;
  }

 private:
  SharedRows& shared_;
  bool is_fed_back_;
  Spool::Cursor cursor_;
  uint64_t position_ = 0;
};

}  // namespace

OperatorPointer make_operator(OperatorSetup& setup, const SharedSpec& spec) {
  return std::make_unique<SharedReader>(setup, spec);
}

OperatorPointer make_shared_writer(OperatorSetup& setup, uint32_t stage) {
  return std::make_unique<SharedWriter>(setup, stage);
}

}  // namespace hotshard
