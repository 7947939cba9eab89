// PostgreSQL's output functions, by the form that a value has.
#pragma once

#include <cstdint>
#include <string>

#include "base/bytes.h"
#include "types/type.h"

namespace hotshard {

/// For the i32 and i64 forms of any type but numeric.
void append_word(std::string& out, int64_t value, TypeId type);
/// The fewest digits that read back as the same real or double.
void append_float(std::string& out, double value, TypeId type);
void append_boxed(std::string& out, Bytes value, TypeId type);

}  // namespace hotshard
