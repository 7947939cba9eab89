// Keeps the table in which a pipeline looks up the partitions of a window.
#include "runtime/aggregate/group_table.h"
#include "runtime/operators.h"

namespace hotshard {
namespace {

class PartitionTable final : public TreeOperator {
 public:
  PartitionTable(OperatorSetup& setup, const PartitionTableSpec& spec)
      : TreeOperator(setup),
        table_(account_, query_.tables[spec.groups.table], spec.groups, spec.group_layout) {}

  Poll next(RowSpan& out) override {
    // It leaves most of the budget to a sort that it may share it with.
    if (!std::exchange(has_started_, true)) table_.reset(SIZE_MAX);
    return table_.prepare_step() ? Poll::working : inputs_[0]->next(out);
  }

 private:
  GroupTable table_;
  bool has_started_ = false;
};

}  // namespace

OperatorPointer make_operator(OperatorSetup& setup, const PartitionTableSpec& spec) {
  return std::make_unique<PartitionTable>(setup, spec);
}

}  // namespace hotshard
