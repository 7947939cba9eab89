// The kind of a Binaryen expression, with a bound that the compiler knows. Binaryen's walkers, its
// writer and its printer all switch on the kind, and so lose their cases past the bound.
#pragma once

#include <cstdlib>
#include <functional>

template <class Id, Id last>
class BoundedId {
 public:
  explicit BoundedId(Id id) : id_(id) {
    if (id > last) std::abort();
  }

  [[gnu::always_inline]] operator Id() const {
    __builtin_assume(id_ <= last);
    return id_;
  }

 private:
  Id id_;
};

template <class Id, Id last>
struct std::hash<BoundedId<Id, last>> : std::hash<Id> {};
