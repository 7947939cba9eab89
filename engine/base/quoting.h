// Names and text, quoted so that SQL reads them back as they are.
#pragma once

#include <string>
#include <string_view>

namespace hotshard {

/// In double quotes only where SQL needs them.
std::string quote_identifier(std::string_view name);
std::string always_quote(std::string_view name);
std::string quote_literal(std::string_view text);

}  // namespace hotshard
