// COPY's options, checked as PostgreSQL checks them.
#pragma once

#include <string>

namespace hotshard {

/// As written, with the name in lower case: {"format", "csv"}, {"header", "true"}. A list of
/// columns is joined by commas.
struct CopyOption {
  std::string name;
  std::string value;
};

}  // namespace hotshard
