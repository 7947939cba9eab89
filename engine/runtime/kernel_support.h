// Small precompiled functions that kernels call, for work that is the same in every query.
#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "program/kernel.h"
#include "types/array/array.h"
#include "types/type.h"

namespace hotshard {

[[noreturn]] void raise_error(const char* sqlstate, const char* message);

/// For a loop whose results refer to no scratch memory.
void reset_scratch(FunctionContext& context);

/// The two have the same size, of more than 8 bytes.
int32_t equal_long_bytes(Bytes a, Bytes b);

/// For tables in memory, and quicker than the hash that places a row. Blanks add nothing to it, so
/// padding needs no trimming.
uint32_t string_row_hash(Bytes text);

/// The first 8 bytes as a big-endian number, so that its order agrees with the strings'.
uint64_t string_prefix(TypeId type, Bytes text);

/// An aggregate's state that holds bytes. All zeros is empty.
struct [[gnu::packed]] KeptBytes {
  char* data;
  uint32_t size;  ///< with `data`, a Bytes word
  uint32_t capacity;
};

void replace_kept(TableView& table, KeptBytes& kept, Bytes value);
void append_kept(TableView& table, KeptBytes& kept, Bytes value);
void append_word(TableView& table, KeptBytes& kept, int64_t word);
void append_item(TableView& table, KeptBytes& kept, const Item& item);

/// Youngs and Cramer's running sums, which do not cancel when the mean is large.
struct [[gnu::packed]] Deviations {
  struct [[gnu::packed]] Side {
    double sum;
    /// The one value so far, or NaN. A constant's sum has rounding errors, and its variance has
    /// none.
    double only;
  };
  double count;
  Side value;
  Side partner;
  double squares;
};

/// For a variance, the value is its own partner.
void add_deviation(Deviations& state, double value, double partner);
void merge_deviations(Deviations& state, const Deviations& other);

}  // namespace hotshard
