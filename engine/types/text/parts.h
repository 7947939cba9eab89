// The functions that find, cut and rearrange the parts of a string, kept here to be compiled for
// speed. Those that give a view do not copy it.
#pragma once

#include <cstdint>
#include <string_view>

#include "types/function_context.h"

namespace hotshard {

/// A negative count leaves out so many from the other end.
std::string_view left(std::string_view text, int64_t count);
std::string_view right(std::string_view text, int64_t count);
int32_t position(std::string_view text, std::string_view needle);
std::string_view trim_left(std::string_view text, std::string_view characters);
std::string_view trim_right(std::string_view text, std::string_view characters);
std::string_view split_part(std::string_view text, std::string_view separator, int64_t number);
Bytes replace_text(FunctionContext& context, std::string_view text, std::string_view from,
                   std::string_view to);
Bytes translate(FunctionContext& context, std::string_view text, std::string_view from,
                std::string_view to);
Bytes reverse_text(FunctionContext& context, std::string_view text);

}  // namespace hotshard
