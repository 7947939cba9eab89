#include "leader/opening.h"

#include <utility>

#include "leader/keeping/keeper.h"

namespace hotshard {
namespace {

struct Origin {
  std::unique_ptr<StoredFile> file;
  std::unique_ptr<StoredFile> source;
  DatabaseFacts facts;
};

uint32_t checked_replicas(int64_t replicas, uint32_t nodes) {
  if (replicas != 1 && replicas != 3 && replicas != 5) fail("22023", "replicas must be 1, 3 or 5");
  if (replicas > nodes)
    fail("22023", concat(replicas, " replicas need at least as many nodes, not ", nodes));
  return replicas;
}

Warehouse requested_warehouse(const Request& request) {
  Settings initial;
  if (!request.warehouse.empty()) initial.set("warehouse", request.warehouse);
  return initial.warehouse;
}

DatabaseFacts requested_facts(const Request& request) {
  const uint32_t nodes = checked_node_count(request.nodes);
  return {nodes, checked_replicas(request.replicas == 0 ? 1 : request.replicas, nodes),
          requested_warehouse(request)};
}

Origin find_origin(Host& host, const Request& request) {
  const auto read = [&](uint32_t volume) {
    return volume == 0 ? nullptr
                       : std::make_unique<StoredFile>(host.open_volume(volume), host.random_seed());
  };
  Origin origin{read(request.volume), read(request.source)};
  const bool is_stored = origin.file && origin.file->has_catalog();
  if (origin.source && !origin.source->has_catalog()) fail_damaged("The dump is empty.");
  if (origin.source && is_stored) {
    throw SqlError{.code = "42P04",
                   .message = "the dataDir already holds a database, so no dump is loaded into it",
                   .hint = "Give a new dataDir, or leave out load to open this one."};
  }
  origin.facts = origin.source ? read_facts(origin.source->catalog())
                 : is_stored   ? read_facts(origin.file->catalog())
                               : requested_facts(request);
  if (!request.warehouse.empty()) origin.facts.warehouse = requested_warehouse(request);
  if (origin.source && request.replicas != 0)
    origin.facts.replicas = checked_replicas(request.replicas, origin.facts.nodes);
  return origin;
}

std::shared_ptr<Database> make_database(Cluster& cluster, const DatabaseFacts& facts) {
  auto database = std::make_shared<Database>(cluster, facts.nodes, facts.replicas);
  database->set_facts(facts);
  return database;
}

}  // namespace

uint32_t checked_node_count(int64_t nodes) {
  if (nodes < 1 || nodes > max_nodes) {
    fail("22023", concat("the number of nodes must be from 1 to ", max_nodes));
  }
  return nodes;
}

DatabaseFacts examine_database(Host& host, const Request& request) {
  return find_origin(host, request).facts;
}

std::shared_ptr<Database> open_database(Cluster& cluster, const Request& request) {
  Origin origin = find_origin(cluster.host, request);
  std::shared_ptr<Database> database = make_database(cluster, origin.facts);
  if (origin.file || origin.source || database->replicas > 1)
    database->keep().open(std::move(origin.file), std::move(origin.source));
  return database;
}

std::shared_ptr<Database> resume_database(Cluster& cluster, const Request& request) {
  std::shared_ptr<Database> database;
  if (request.volume != 0) {
    database = open_database(cluster, request);
  } else {
    ensure(request.spaces.size() == 1 && request.replicas > 1, "replicas to resume from");
    database = make_database(cluster, requested_facts(request));
    database->keep(request.spaces[0]).recover(checked_node_count(request.pool_nodes));
  }
  database->events.note(EventKind::death);
  database->events.note(EventKind::restart);
  return database;
}

}  // namespace hotshard
