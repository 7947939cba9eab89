// The columns of a result, as the client is told of them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/json_writer.h"
#include "types/type.h"

namespace hotshard {

struct ResultField {
  std::string name;
  Type type{.id = TypeId::text};
};

/// A socket also gets what RowDescription and the binary formats need.
void write_fields(JsonWriter& json, std::span<const ResultField> fields, bool for_socket,
                  std::string_view key = "fields");

}  // namespace hotshard
