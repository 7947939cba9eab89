// A function's parameters, result and definition, as PostgreSQL prints them.
#pragma once

#include <string>
#include <vector>

#include "sql/catalog/inventory.h"

namespace hotshard::sql {

struct FunctionText {
  // Of all its parameters, those that only give a value too.
  std::vector<std::string> names{};
  std::vector<std::string> modes{};  ///< as proargmodes
  std::vector<std::string> type_oids{};
  std::vector<std::string> defaults{};  ///< empty for none

  uint32_t result_oid = 0;
  std::string volatility = "v";
  std::string arguments{};
  std::string identity_arguments{};  ///< without the defaults
  std::string result{};
  std::string standard_body{};  ///< RETURN … or BEGIN ATOMIC …, as written
  std::string definition{};
};

FunctionText function_text(Inventory& inventory, const DescribedFunction& described);

}  // namespace hotshard::sql
