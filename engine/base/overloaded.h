// One visitor for std::visit from several lambdas.
#pragma once

namespace hotshard {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace hotshard
