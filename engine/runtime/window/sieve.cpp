#include "runtime/window/sieve.h"

#include "runtime/aggregate/group_table.h"
#include "runtime/operators.h"

namespace hotshard {
namespace {

class Sieve final : public TreeOperator {
 public:
  Sieve(OperatorSetup& setup, const SieveSpec& spec)
      : TreeOperator(setup),
        table_(account_, query_.tables[spec.groups.table], spec.groups, spec.group_layout) {}

  Poll next(RowSpan& out) override {
    if (!std::exchange(has_started_, true)) table_.reset(0);
    return table_.prepare_step() ? Poll::working : inputs_[0]->next(out);
  }

 private:
  GroupTable table_;
  bool has_started_ = false;
};

}  // namespace

void replace_least(std::byte* heap, uint32_t count, uint64_t number) {
  const auto at = [&](uint32_t index) { return load<uint64_t>(heap + (index * sizeof number)); };
  uint32_t hole = 0;
  for (uint32_t child = 1; child < count; child = (2 * hole) + 1) {
    child += child + 1 < count && at(child + 1) < at(child) ? 1 : 0;
    if (at(child) >= number) break;
    store(heap + (hole * sizeof number), at(child));
    hole = child;
  }
  store(heap + (hole * sizeof number), number);
}

OperatorPointer make_operator(OperatorSetup& setup, const SieveSpec& spec) {
  return std::make_unique<Sieve>(setup, spec);
}

}  // namespace hotshard
