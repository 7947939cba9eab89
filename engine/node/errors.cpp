#include "node/errors.h"

#include <exception>
#include <new>

#include "base/abridge.h"
#include "base/interrupt.h"

namespace hotshard {
namespace {

// An error may quote a value of any size. It then crosses workers, and stays in the query log.
constexpr size_t max_message_bytes = 1000;
constexpr size_t max_explanation_bytes = 8000;

}  // namespace

SqlError current_error() {
  try {
    throw;
  } catch (const SqlError& error) {
    return {error.code,
            abridged(error.message, max_message_bytes),
            abridged(error.detail, max_explanation_bytes),
            abridged(error.hint, max_explanation_bytes),
            error.position,
            error.fields};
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

SqlError unavailable_error(std::string detail) {
  return {.code = "57P03",
          .message = "a shard has no majority of its replicas",
          .detail = std::move(detail),
          .hint = "sys.replicas shows them. CALL restart_node(n) and heal_network() undo faults."};
}

SqlError broken_link_error(Address node, Address other) {
  return unavailable_error(concat("Node ", node, " lost touch with ",
                                  other == leader_address ? "the leader" : concat("node ", other),
                                  '.'));
}

SqlError new_leader_error() {
  return unavailable_error(
      "The leader worker has been replaced, and waits for the catalog's group.");
}

SqlError only_copy_error(Address node) {
  return unavailable_error(
      concat("Node ", node, " is down or cut off, and has the only replica of its shards."));
}

SqlError lost_changes_error() {
  return {.code = "40001",
          .message = "the transaction was rolled back, because a worker failed during it",
          .hint = "Roll back, and run the transaction again."};
}

bool is_lost_changes(const SqlError& error) {
  return error.message == lost_changes_error().message;
}

}  // namespace hotshard
