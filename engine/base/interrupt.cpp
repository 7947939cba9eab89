#include "base/interrupt.h"

#include <utility>

namespace hotshard {
namespace {

constexpr int64_t units_between_checks = 1 << 16;

const InterruptScope* running = nullptr;

}  // namespace

InterruptScope::InterruptScope(Check check) : check_(std::move(check)) {
  running = this;
  units_before_check = units_between_checks;
}

InterruptScope::~InterruptScope() { running = nullptr; }

void check_interrupts() {
  InterruptScope::units_before_check = units_between_checks;
  if (running == nullptr) return;
  if (std::optional<SqlError> error = running->check_()) throw Interruption{std::move(*error)};
}

}  // namespace hotshard
