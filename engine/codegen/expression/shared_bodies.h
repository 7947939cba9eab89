// Functions for the large expression nodes that are read under several guards. A module has at most
// one for each node. It computes the node into a workspace slot, from the leaves' slots, and sets a
// done flag, so it runs at most once for a row and only if the row needs it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "emit/module_builder.h"
#include "emit/sql_value.h"
#include "plan/expression.h"

namespace hotshard {

class SharedBodies {
 public:
  /// `roots` are all that the module evaluates.
  SharedBodies(ModuleBuilder& module, const Expressions& expressions,
               std::span<const ExpressionId> roots);

  [[nodiscard]] const Expressions& expressions() const { return expressions_; }
  /// How many nodes and operators read it.
  [[nodiscard]] uint32_t uses(ExpressionId id) const { return uses_[id]; }

  void store(Emitter& emitter, ExpressionId id, const SqlValue& value);
  SqlValue load(Emitter& emitter, ExpressionId id);

  /// The node's value, by a call of its function unless it is done.
  SqlValue call(Emitter& emitter, ExpressionId id);
  /// Emits the functions that were called so far, and code that clears their done flags.
  void start_row(Emitter& emitter);

 private:
  struct Body {
    uint32_t function;
    uint32_t flag_offset;
  };

  uint32_t slot_offset(ExpressionId id);

  ModuleBuilder& module_;
  const Expressions& expressions_;
  std::vector<uint32_t> uses_;
  std::unordered_map<ExpressionId, uint32_t> slot_offsets_;
  std::unordered_map<ExpressionId, Body> bodies_;
  std::vector<ExpressionId> not_emitted_;
  uint32_t flags_offset_ = 0;
};

}  // namespace hotshard
