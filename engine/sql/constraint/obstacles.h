// The constraints of a dump that Hotshard cannot check. The dump's own rows have passed them where
// they came from. Any other row is refused, until the constraint is dropped.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "catalog/catalog.h"

namespace hotshard::sql {

/// `owner` is a table or a domain.
std::string obstacle_notice(std::string_view constraint, std::string_view owner,
                            std::string_view obstacle);
/// `command` drops the constraint, but for its name.
[[noreturn]] void fail_obstacle(std::string_view constraint, std::string_view owner,
                                std::string_view obstacle, std::string_view command);
/// Fails unless a new row of the table, or of one of its partitions, could be checked.
void require_checkable(const Catalog& catalog, const std::shared_ptr<const Table>& table);

}  // namespace hotshard::sql
