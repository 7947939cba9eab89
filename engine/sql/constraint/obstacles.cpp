#include "sql/constraint/obstacles.h"

#include "base/error.h"
#include "catalog/constraints.h"
#include "catalog/partitions.h"
#include "sql/names.h"

namespace hotshard::sql {

std::string obstacle_notice(std::string_view constraint, std::string_view owner,
                            std::string_view obstacle) {
  return concat(owner, " takes no rows but the dump's until constraint ", quoted(constraint),
                " is dropped: ", obstacle);
}

void fail_obstacle(std::string_view constraint, std::string_view owner, std::string_view obstacle,
                   std::string_view command) {
  throw SqlError{
      "0A000",
      concat("cannot check constraint ", quoted(constraint), " of ", owner, ": ", obstacle), "",
      concat("To write without it, run ", command, ' ', quoted(constraint), '.')};
}

void require_checkable(const Catalog& catalog, const std::shared_ptr<const Table>& table) {
  for (const auto& each :
       table->family || table->partitioning ? descendants_of(catalog, table) : Tables{table}) {
    for (const ConstraintPointer& constraint : each->constraints) {
      if (constraint->obstacle.empty()) continue;
      fail_obstacle(constraint->name, each->name.name, constraint->obstacle,
                    constraint->is_index ? "DROP INDEX" : "ALTER TABLE ... DROP CONSTRAINT");
    }
  }
}

}  // namespace hotshard::sql
