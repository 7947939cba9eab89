// A value that travels in a program's constants, so that one module serves many.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "types/value.h"

namespace hotshard {

/// All that the code which reads a datum knows of it.
struct DatumForm {
  Form form = Form::bytes;
  int32_t scale = 0;
  int64_t limit = INT64_MAX;  ///< of an integer's magnitude

  bool operator==(const DatumForm&) const = default;
};

/// The value is not NULL.
DatumForm datum_form(const Value& value, Type type);
/// Sets the word at that offset: to an integer, a double, or the offset and size of bytes that it
/// appends.
void write_datum(std::vector<std::byte>& constants, uint32_t offset, const Value& value, Type type);

}  // namespace hotshard
