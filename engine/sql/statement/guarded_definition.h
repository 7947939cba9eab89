// The one kind of DO block that Hotshard runs. Migration tools write it for want of IF NOT EXISTS:
//
//   DO $$ BEGIN <a definition>; EXCEPTION WHEN duplicate_object THEN NULL; END $$
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hotshard::sql {

struct GuardedDefinition {
  std::string sql;
  std::vector<std::string_view> ignored_codes;  ///< all of errors that binding finds
};

/// Of a DO statement. Fails with 0A000 for any other block.
GuardedDefinition read_guarded_definition(std::string_view statement);

}  // namespace hotshard::sql
