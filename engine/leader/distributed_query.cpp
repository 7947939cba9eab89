#include "leader/distributed_query.h"

#include <algorithm>
#include <utility>

#include "node/errors.h"
#include "program/routing.h"

namespace hotshard {
namespace {

void find_sources(const OperatorSpec& op, AddressRange workers, PackedProgram& into) {
  if (const auto* receive = std::get_if<ReceiveSpec>(&op.details)) {
    into.receivers[receive->stage] = workers;
  } else if (const auto* scan = std::get_if<ScanSpec>(&op.details)) {
    into.records.append_range(scan->records);
  }
  for (const OperatorSpec& input : op.inputs) find_sources(input, workers, into);
}

/// Those of the tables that it writes.
void find_targets(const OperatorSpec& op, std::vector<RecordId>& into) {
  if (const auto* write = std::get_if<WriteSpec>(&op.details)) {
    into.append_range(write->records);
    if (!write->routing.empty()) {
      for (const RoutedTable& table : WireReader(write->routing).read<Routing>().tables)
        into.append_range(table.records);
    }
  }
  for (const OperatorSpec& input : op.inputs) find_targets(input, into);
}

Loan loan_for(const Route& route, const PackedProgram& packed, const QuerySpec& spec) {
  std::vector<RecordId> read = packed.records;
  std::vector<RecordId> written{spec.record};
  for (const Stage& stage : packed.program.stages) find_targets(stage.root, read);
  read.append_range(spec.absorbed);
  for (const HandedPart& part : spec.handed_parts) {
    read.append_range(part.absorbed);
    written.push_back(part.record);
  }
  return route.lend(read, written);
}

QuerySpec completed(QuerySpec spec, RunId run, const Route& route, const PackedProgram& packed) {
  spec.run = run;
  spec.receivers = packed.receivers;
  if (route.space->id != 0 && route.nodes() > 0) spec.loan = loan_for(route, packed, spec);
  if (!route.is_at_home()) spec.shard_map = route.to_places(spec.shard_map.nodes);
  return spec;
}

/// Those that its scans read, or all if it has any other source.
ShardSet shards_read(const OperatorSpec& op) {
  ShardSet shards = 0;
  for (const OperatorSpec& input : op.inputs) shards |= shards_read(input);
  if (!op.inputs.empty()) return shards;
  const auto* scan = std::get_if<ScanSpec>(&op.details);
  if (scan == nullptr || !scan->shards || scan->replicated) return ~ShardSet{0};
  for (const uint32_t shard : *scan->shards) shards |= ShardSet{1} << shard;
  return shards;
}

/// A bit for each place that has a part in it. A read of a few shards that moves no rows between
/// nodes leaves the others alone, and so does not wait for one that is busy.
uint32_t places_needed(const Program& program, const QuerySpec& spec) {
  const bool only_gathers = program.stages.size() == 2 && program.stages[1].node_count > 1 &&
                            program.stages[1].output == StageOutput::gather;
  const ShardSet shards =
      only_gathers && spec.record == 0 ? shards_read(program.stages[1].root) : 0;
  uint32_t places = 0;
  for (uint32_t shard = 0; shard < spec.shard_map.shards(); ++shard) {
    if ((shards >> shard & 1U) != 0) places |= 1U << spec.shard_map.node_of_shard[shard];
  }
  return places == 0 ? UINT32_MAX : places;
}

void share_out(OperatorSpec& op, uint32_t places) {
  auto* copy = std::get_if<CopySpec>(&op.details);
  if (copy != nullptr && copy->readers > 0) copy->readers = places;
  for (OperatorSpec& input : op.inputs) share_out(input, places);
}

/// While nodes stand in for others, there are fewer places than the program was written for. No
/// generated code depends on their number.
std::shared_ptr<const PackedProgram> fitted(const std::shared_ptr<const PackedProgram>& packed,
                                            const Route& route) {
  if (route.is_at_home()) return packed;
  Program program = packed->program;
  for (Stage& stage : program.stages) {
    if (stage.on_leader || stage.node_count == 1) continue;
    stage.node_count = route.places(stage.node_count);
    share_out(stage.root, stage.node_count);
  }
  return std::make_shared<PackedProgram>(std::move(program));
}

}  // namespace

PackedProgram::PackedProgram(Program compiled)
    : program(std::move(compiled)), receivers(program.stages.size()) {
  ensure(!program.stages.empty() && program.stages[0].on_leader, "a last stage on the leader");
  for (const Stage& stage : program.stages) {
    find_sources(stage.root, workers_of(stage), *this);
    if (!stage.on_leader) nodes = std::max(nodes, stage.node_count);
  }
  // The leader's own operators may hold a long VALUES list, which the nodes have no use for.
  std::vector<OperatorSpec> set_aside;
  for (Stage& stage : program.stages) {
    if (!stage.on_leader) continue;
    OperatorSpec stub{.details = PipelineSpec{}, .id = stage.root.id, .layout = stage.root.layout};
    set_aside.push_back(std::exchange(stage.root, std::move(stub)));
  }
  WireWriter writer;
  writer.write(program);
  image = std::move(writer.bytes);
  auto next = set_aside.begin();
  for (Stage& stage : program.stages) {
    if (stage.on_leader) stage.root = std::move(*next++);
  }
}

DistributedQuery::DistributedQuery(Cluster& cluster, Task& task, const Route& route,
                                   const std::shared_ptr<const PackedProgram>& packed,
                                   QuerySpec spec, RowSink& sink, Profile& profile)
    : Correspondent(cluster, task, route.database, route.space),
      packed_(fitted(packed, route)),
      local_(cluster, cluster.store, completed(std::move(spec), run_, route, *packed_),
             packed_->program, &sink),
      profile_(profile),
      began_ms_(cluster.host.now_ms()) {
  try {
    hold(packed_->records);
    start_nodes();
  } catch (...) {
    fail_with({current_error()});
  }
}

void DistributedQuery::start_nodes() {
  const QuerySpec& spec = local_.spec();
  // Every node has a part in a record, if only to take in the records that it replaces.
  const uint32_t places = std::max(packed_->nodes, spec.record != 0 ? spec.shard_map.nodes : 0);
  ensure(places <= max_nodes, "a query within the pool");
  profile_.nodes.assign(std::max(spec.shard_map.nodes, profile_.shard_map.nodes),
                        {.stopped_ms = 0});
  WireWriter head;
  head.write(spec.later_by(-began_ms_));
  const uint32_t needed = places_needed(packed_->program, spec);
  for (Address place = 0; std::cmp_less(place, places); ++place) {
    const Address node = spec.loan.places.node_at(place);
    if (std::cmp_greater_equal(node, profile_.nodes.size()))
      profile_.nodes.resize(node + 1, {.stopped_ms = 0});
    if ((needed >> place & 1U) == 0) {
      local_.receive(node, {.kind = MessageKind::rows, .stage = 1, .last = true}, {});
      profile_.nodes[node].operators.assign(packed_->program.operator_count, {.exhausted = true});
      continue;
    }
    cluster_.mailer.send(node, header(MessageKind::start), head.bytes, packed_->image);
    awaited_ |= 1U << node;
    if (std::cmp_less(place, packed_->nodes)) senders_ |= 1U << node;
    profile_.nodes[node].stopped_ms.reset();
  }
}

/// A sender counts its rows by the places that it sends them to.
void DistributedQuery::count_by_node(WorkerReport& report) const {
  if (!profile_.is_failed_over) return;
  for (size_t stage = 0; stage < packed_->receivers.size(); ++stage) {
    const Stage& sending = packed_->program.stages[stage];
    if (packed_->receivers[stage].first != 0 || packed_->receivers[stage].count == 0 ||
        sending.motion_id >= report.operators.size())
      continue;
    std::vector<uint64_t>& sent = report.operators[sending.motion_id].sent_rows;
    if (sent.empty()) continue;
    std::vector<uint64_t> by_node(profile_.nodes.size());
    for (Address place = 0; std::cmp_less(place, sent.size()); ++place)
      by_node.at(local_.spec().loan.places.node_at(place)) = sent[place];
    sent = std::move(by_node);
  }
}

Poll DistributedQuery::run(double until_ms) {
  const Poll poll = local_.run(until_ms);
  if (poll != Poll::done) return poll;
  if (local_.ending().failure) fail_with(*local_.ending().failure);
  if (awaited_ != 0) return Poll::blocked;
  const QuerySpec& spec = local_.spec();
  if (!stopped_ && spec.record != 0 && written_.size() != spec.shard_map.nodes)
    fail_with({{"XX000", "internal error: a node did not write its part of the record"}});
  measure();
  return Poll::done;
}

void DistributedQuery::measure() {
  profile_.leader = local_.report();
  count_by_node(profile_.leader);
  profile_.execute_ms = cluster_.host.now_ms() - began_ms_;
}

void DistributedQuery::stop() {
  if (std::exchange(stopped_, true)) return;
  stop_awaited();
  local_.stop();
}

void DistributedQuery::fail_with(QueryFailure failure) {
  // Once a read has all its rows, it does not matter what a node met beyond a LIMIT.
  const bool answered = local_.has_ended() && !local_.ending().failure && local_.spec().record == 0;
  if (!stopped_ && !answered) failure_ = std::move(failure);
  stop();
}

/// Neither `start` nor the report arrived before it was sent, which bounds the lead of the node's
/// clock. The estimate moves only as far as these bounds force it, so quick round trips correct it
/// and slow ones leave it alone.
void DistributedQuery::align_report(Address node, const ReportTime& time) {
  const double travel_ms = cluster_.host.now_ms() - profile_.start_ms - time.sent_ms;
  const double most_ms = time.origin_ms - profile_.start_ms;
  double& lead_ms = cluster_.clock_leads_ms[node];
  lead_ms = std::min(std::max(lead_ms, most_ms - travel_ms), most_ms);
  const double delay_ms = most_ms - lead_ms;
  WorkerReport& report = profile_.nodes[node];
  report.timeline.delay(delay_ms);
  if (report.stopped_ms) *report.stopped_ms += delay_ms;
  for (OperatorCounters& counters : report.operators) {
    for (JoinEvent& event : counters.join_events) event.time_ms -= lead_ms;
  }
}

void DistributedQuery::receive(Address from, const MessageHeader& header, WireReader& body) {
  if (header.kind != MessageKind::report) return local_.receive(from, header, body.rest);
  if (header.last && !strike_off(from)) return;
  ensure(static_cast<size_t>(from) < profile_.nodes.size(), "reports only from nodes that started");
  const auto time = body.read<std::optional<ReportTime>>();
  profile_.nodes[from] = body.read<WorkerReport>();
  count_by_node(profile_.nodes[from]);
  if (time) align_report(from, *time);
  if (!header.last) return;
  auto ending = body.read<QueryEnding>();
  ensure(profile_.nodes[from].stopped_ms.has_value(), "a last report from a node that has stopped");
  ensure(!ending.written || local_.spec().record != 0, "a record only from a query that writes");
  if (auto pieces = body.read<std::string>(); !pieces.empty())
    space_->note_offer(local_.spec().record, from, std::move(pieces));
  if (ending.written) written_.push_back(std::move(*ending.written));
  if (ending.failure) fail_with(std::move(*ending.failure));
}

void DistributedQuery::lose(Address node, const SqlError& error) {
  // Even after its report, rows that it sent to other nodes may have died with it.
  if (((awaited_ | senders_) >> node & 1U) == 0 || has_ended()) return;
  fail_with({error, node});
  if (strike_off(node))
    profile_.nodes[node].stopped_ms = cluster_.host.now_ms() - profile_.start_ms;
}

}  // namespace hotshard
