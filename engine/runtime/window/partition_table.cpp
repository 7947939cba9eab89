// Keeps the table in which a pipeline looks up the partitions of a window.
#include <optional>

#include "runtime/aggregate/group_table.h"
#include "runtime/operators.h"

namespace hotshard {
namespace {

class PartitionTable final : public TreeOperator {
 public:
  PartitionTable(OperatorSetup& setup, const PartitionTableSpec& spec)
      : TreeOperator(setup),
        table_(std::in_place, account_, query_.tables[spec.groups.table], spec.groups,
               spec.group_layout) {}

  Poll next(RowSpan& out) override {
    if (!table_) return Poll::done;
    // It leaves most of the budget to a sort that it may share it with.
    if (!std::exchange(has_started_, true)) table_->reset(SIZE_MAX);
    const Poll poll = table_->prepare_step() ? Poll::working : inputs_[0]->next(out);
    // That sort counts on all of the budget to merge its files.
    if (poll == Poll::done) table_ = std::nullopt;
    account_.promised_bytes = table_ ? table_->room_bytes() : 0;
    return poll;
  }

 private:
  std::optional<GroupTable> table_;
  bool has_started_ = false;
};

}  // namespace

OperatorPointer make_operator(OperatorSetup& setup, const PartitionTableSpec& spec) {
  return std::make_unique<PartitionTable>(setup, spec);
}

}  // namespace hotshard
