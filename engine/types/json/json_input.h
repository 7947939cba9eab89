// Reads JSON text, with PostgreSQL's errors.
#pragma once

#include <string>
#include <string_view>

#include "types/json/jsonb.h"

namespace hotshard {

/// Fails unless the text is one JSON value.
void check_json(std::string_view text);
bool is_json(std::string_view text);
/// Of valid JSON: whether no object in it repeats a key.
bool has_unique_keys(std::string_view text);

void parse_json(std::string_view text, JsonbBuilder& into);
std::string parse_jsonb(std::string_view text);
std::string parse_super(std::string_view text);
/// As jsonb, but of any size, and its strings may hold a NUL.
std::string parse_message(std::string_view text);

/// Appends the characters that the inside of a valid JSON string stands for.
void append_unescaped(std::string& out, std::string_view escaped, bool takes_nul = false);

}  // namespace hotshard
