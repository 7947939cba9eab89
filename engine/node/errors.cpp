#include "node/errors.h"

#include "base/interrupt.h"

#include <exception>
#include <new>

namespace hotshard {

SqlError current_error() {
  try {
    throw;
  } catch (const SqlError& error) {
    return error;
  } catch (const Interruption& interruption) {
    return interruption.error;
  } catch (const std::bad_alloc&) {
    return {"53200", "out of memory: this worker's address space is full"};
  } catch (const std::exception& error) {
    return {"XX000", concat("internal error: ", error.what())};
  }
}

SqlError timeout_error() { return {"57014", "canceling statement due to statement timeout"}; }

SqlError cancel_error() { return {"57014", "canceling statement due to user request"}; }

SqlError lost_node_error(Address node) {
  return {.code = "57P02",
          .message = concat("node ", node, " has died, and its part of every table is lost"),
          .hint = "Call reset() for an empty, working database."};
}

}  // namespace hotshard
