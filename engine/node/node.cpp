#include "node/node.h"

#include <algorithm>
#include <utility>

#include "node/errors.h"

namespace hotshard {

void Node::receive(Address from, std::span<const std::byte> message) {
  if (admit(from, WireReader(message).read<MessageHeader>())) deliver(from, message);
}

bool Node::admit(Address from, const MessageHeader& header) {
  Links* links = mailer.links_for(header);
  if (links == nullptr) return true;
  const uint32_t breaks = links->peer(from).breaks;
  const bool is_admitted = links->admit(from, header);
  if (links->peer(from).breaks != breaks) {
    abandon_tasks(header.space, from);
    holding(header.space).replicas->send_status();
  }
  return is_admitted;
}

void Node::deliver(Address from, std::span<const std::byte> message) {
  WireReader reader(message);
  const auto header = reader.read<MessageHeader>();
  if (header.kind == MessageKind::drop) {
    for (const RecordId id : reader.read<std::vector<RecordId>>()) store.drop(id);
  } else if (header.kind >= MessageKind::want) {
    take_for_shelf(from, header, text_of(reader.rest));
  } else if (header.kind == MessageKind::start || header.kind == MessageKind::survey) {
    start(header, reader);
  } else if (const auto found = tasks.find(header.run); found != tasks.end()) {
    found->second->receive(from, header, reader.rest);
    found->second->wake();
  } else if (header.kind == MessageKind::stop) {
    advance_to(header.run);
  } else if (header.run > latest_run_) {
    early_.push_back({from, header.run, {message.begin(), message.end()}});
  }
}

void Node::take_for_shelf(Address from, const MessageHeader& header, std::string_view body) {
  const SpaceId space = header.space;
  if (header.kind == MessageKind::take_over) {
    take_over(decode<std::vector<SpaceId>>(body));
    advance_to(header.run);
  } else if (header.kind == MessageKind::forget) {
    abandon_tasks(space, leader_address);
    holdings.erase(space);
  } else if (header.kind == MessageKind::copy_shelf) {
    holding(space).stock.shelf = holding(decode<SpaceId>(body)).stock.shelf;
  } else if (space == 0) {
    StoreSource source(store);
    serve_pieces(mailer, from, header, body, source);
  } else if (from == leader_address || holdings.contains(space)) {
    const bool is_killing = header.kind == MessageKind::fault &&
                            std::ranges::contains(std::array{EventKind::kill, EventKind::wipe},
                                                  decode<EventKind>(body));
    if (is_killing) abandon_tasks(space, leader_address);
    holding(space).receive(from, header, body);
  }
}

void Node::take_over(const std::vector<SpaceId>& kept) {
  for (const auto& [run, task] : tasks) {
    task->receive(leader_address, {MessageKind::stop}, {});
    task->wake();
  }
  store.clear();
  std::erase_if(holdings,
                [&](const auto& held) { return !std::ranges::contains(kept, held.first); });
  for (const auto& [space, held] : holdings) held->change_leader();
}

void Node::abandon_tasks(SpaceId space, Address worker) {
  for (const auto& [run, task] : tasks) {
    if (task->loan.space != space || !task->involves(worker)) continue;
    task->abandon(broken_link_error(address, worker));
    task->wake();
  }
}

void Node::start(const MessageHeader& header, WireReader& reader) {
  try {
    ensure(header.run > latest_run_, "runs to start in increasing order");
    std::unique_ptr<NodeTask> task = make_node_task(*this, header, reader);
    if (task->patience > 1) ask_for_patience();
    scheduler.add(std::move(task));
  } catch (...) {
    refuse(header, current_error());
  }
  advance_to(header.run);
}

void Node::refuse(const MessageHeader& request, const SqlError& error) {
  MessageHeader header{
      .kind = MessageKind::answer, .run = request.run, .last = true, .space = request.space};
  if (request.kind == MessageKind::survey)
    return mailer.post(leader_address, header, std::optional(error));
  header.kind = MessageKind::report;
  mailer.post(leader_address, header, std::optional<ReportTime>(), WorkerReport{.stopped_ms = 0},
              QueryEnding{.failure = {{error, address}}}, std::string());
}

/// No run up to this one will start any more, so what waits for them is delivered or dropped.
void Node::advance_to(RunId run) {
  latest_run_ = std::max(latest_run_, run);
  for (EarlyMessage& message : std::exchange(early_, {})) {
    if (message.run > latest_run_) {
      early_.push_back(std::move(message));
    } else {
      deliver(message.from, message.bytes);
    }
  }
}

/// The replicas go first, so that no query can delay a heartbeat by more than one slice.
double Node::before_slice() {
  double alarm_ms = never_ms;
  if (holdings.empty()) return alarm_ms;
  mailer.patience = 0;
  for (const auto& [run, task] : tasks) mailer.patience = std::max(mailer.patience, task->patience);
  for (const auto& [space, held] : holdings) {
    if (held->work()) {
      for (Address node = 0; node < max_nodes; ++node) {
        if (node != address && held->replicas->links().is_silent(node)) abandon_tasks(space, node);
      }
    }
    alarm_ms = std::min(alarm_ms, held->alarm_ms());
  }
  return alarm_ms;
}

std::unique_ptr<Worker> make_node(Host& host, Address node) {
  return std::make_unique<Node>(host, node);
}

}  // namespace hotshard
