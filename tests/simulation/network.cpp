#include "simulation/network.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/hash.h"
#include "base/wire.h"
#include "bindings/module_loader.h"
#include "node/messages.h"

namespace hotshard::simulation {

namespace {

/// As many as a real host shows.
constexpr size_t peeked_bytes = 64;

bool is_page(std::span<const std::byte> message) {
  return WireReader(message).read<MessageHeader>().kind == MessageKind::rows;
}

}  // namespace

class Network::DiskVolume final : public Volume {
 public:
  DiskVolume(Network& network, Disk& disk, bool& has_power)
      : network_(network), disk_(disk), has_power_(has_power) {}

  uint64_t size() override { return disk_.bytes.size(); }
  size_t read(uint64_t offset, std::span<char> into) override { return disk_.read(offset, into); }
  void write(uint64_t offset, std::string_view bytes) override {
    if (!goes_on()) return;
    const bool is_full = network_.strikes(Fault::full_disk);
    disk_.write(offset, is_full ? bytes.substr(0, network_.random() % (bytes.size() + 1)) : bytes);
    if (is_full) fail("53100", "the disk is full");
  }
  void sync() override {
    if (network_.strikes(Fault::failed_sync)) fail("58030", "could not sync");
    if (goes_on()) disk_.sync();
  }
  void truncate(uint64_t size) override {
    if (goes_on()) disk_.truncate(size);
  }

 private:
  bool goes_on() { return has_power_ = has_power_ && !network_.strikes(Fault::power_cut); }

  Network& network_;
  Disk& disk_;
  bool& has_power_;
};

class Network::Machine final : public Host {
 public:
  Machine(Network& network, Address address)
      : network_(network),
        address_(address),
        start_ms_(network.now_ms_),
        rate_(network.clock_rates.contains(address) ? network.clock_rates[address] : 1) {
    worker = address == leader_address ? make_leader(*this) : make_node(*this, address);
    worker->query_memory().refuse = [this] { return network_.strikes(Fault::allocation); };
    worker->table_memory().refuse = [this] { return network_.strikes(Fault::table_allocation); };
  }
  ~Machine() override {
    alive_ = false;
    worker.reset();
  }

  double now_ms() override {
    const double time_ms =
        network_.now_ms_ +
        (network_.tick_ms * static_cast<double>(1 + (network_.random() % 8)) / 8);
    network_.now_ms_ = time_ms + std::exchange(network_.pause_ms_, 0);
    return time_ms + ((time_ms - start_ms_) * (rate_ - 1)) + network_.clock_leads_ms[address_];
  }
  double wall_ms() override { return network_.now_ms_; }
  void wake_at(double time_ms) override {
    alarm_ms = start_ms_ + ((time_ms - network_.clock_leads_ms[address_] - start_ms_) / rate_);
  }
  uint64_t random_seed() override { return network_.random(); }

  void send(Address to, std::span<const std::span<const std::byte>> parts) override {
    if (!alive_) return;
    if (network_.strikes(Fault::send)) fail("58030", "could not send a message");
    size_t size = 0;
    for (const auto part : parts) size += part.size();
    Message message;
    message.reserve(size);
    for (const auto part : parts) message.insert(message.end(), part.begin(), part.end());
    network_.post(address_, to, std::move(message));
  }

  std::vector<std::byte> peek(Address from) override {
    if (!network_.can_peek || !network_.queues_.contains({from, address_})) return {};
    const Message& message = shown.emplace_back(from, network_.take(from, address_)).second;
    return {message.begin(), message.begin() + std::min(message.size(), peeked_bytes)};
  }

  /// Today's rules of two zones.
  std::string read_time_zones() override {
    return "# version test\nR u 2007 ma - Mar Su>=8 2 1 D\nR u 2007 ma - N Su>=1 2 0 S\n"
           "Z America/New_York -4:56:2 - LMT 1883 N 18 17u\n-5 u E%sT\n"
           "Z Asia/Kolkata 5:30 - IST\n";
  }

  uint64_t file_size(std::string_view name) override { return file(name).size(); }
  size_t read_file(std::string_view name, uint64_t offset, std::span<std::byte> into) override {
    const std::string& text = file(name);
    if (offset >= text.size()) return 0;
    return text.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
  }
  void write_file(std::string_view name, uint64_t offset,
                  std::span<const std::byte> bytes) override {
    std::string& text = network_.files[std::string(name)];
    text.resize(offset);
    text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }

  std::unique_ptr<Volume> open_volume(uint32_t number) override {
    return std::make_unique<DiskVolume>(network_, network_.disks[number], alive_);
  }

  void write_spill(uint64_t offset, std::span<const std::byte> bytes) override {
    if (network_.strikes(Fault::spill_write)) fail("53100", "could not write to the spill file");
    if (spill.size() < offset + bytes.size()) spill.resize(offset + bytes.size());
    spill.replace(offset, bytes.size(), reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  void read_spill(uint64_t offset, std::span<std::byte> into) override {
    if (network_.strikes(Fault::spill_read)) fail("58030", "could not read the spill file");
    ensure(offset + into.size() <= spill.size(), "a read of what was spilled");
    spill.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
  }
  void clear_spill() override { std::string().swap(spill); }
  SpillMedium spill_medium() override { return SpillMedium::memory; }

  std::vector<FunctionPointer> load_module(std::span<const std::byte> wasm,
                                           std::span<const FunctionPointer> imports) override {
    return load_wasm_module(wasm, imports);
  }
  void unload_module(std::span<const FunctionPointer> exports) override {
    unload_wasm_module(exports);
  }

  std::unique_ptr<Worker> worker;
  std::vector<std::pair<Address, Message>> shown;  ///< by peek, in this slice
  std::string spill;
  double alarm_ms = never_ms;
  bool wants_slice = false;

 private:
  const std::string& file(std::string_view name) {
    const auto found = network_.files.find(name);
    if (found == network_.files.end()) fail("58P01", concat("there is no file \"", name, '"'));
    return found->second;
  }

  Network& network_;
  Address address_;
  double start_ms_;
  double rate_;
  bool alive_ = true;
};

Network::Network(uint64_t seed, int nodes) : random_state_(hash_word(seed)) {
  for (Address address = leader_address; address < nodes; ++address) revive(address);
}

Network::~Network() = default;

uint64_t Network::random() { return hash_word(random_state_ += hash_multiplier) >> 32U; }

void Network::arm(Fault fault, uint64_t nth) {
  fault_ = fault;
  countdown_ = nth;
  fired_ = false;
}

bool Network::strikes(Fault fault) {
  if (fault != fault_ || countdown_ == 0 || --countdown_ > 0) return false;
  return fired_ = true;
}

void Network::kill(Address node) {
  machines_.erase(node);
  std::erase_if(queues_, [&](const auto& queue) {
    return queue.first.first == node || queue.first.second == node;
  });
  std::erase_if(delayed_, [&](const auto& late) {
    return late.second.first.first == node || late.second.first.second == node;
  });
}

Worker& Network::worker(Address address) const { return *machines_.at(address)->worker; }

void Network::revive(Address node) { machines_[node] = std::make_unique<Machine>(*this, node); }

void Network::send_from_client(std::string_view text) {
  const auto bytes = std::as_bytes(std::span(text));
  post(client_address, leader_address, {bytes.begin(), bytes.end()});
}

void Network::post(Address from, Address to, Message message) {
  if (to >= 0) ++messages_to_nodes;
  if (to != client_address && !machines_.contains(to)) return;
  if (from != client_address && to != client_address && is_page(message)) {
    if (strikes(Fault::lost_page)) return;
    if (strikes(Fault::repeated_page)) queues_[{from, to}].push_back(message);
  }
  if (passes_weather(from, to, message)) queues_[{from, to}].push_back(std::move(message));
}

bool Network::passes_weather(Address from, Address to, const Message& message) {
  // Only a replicated database's messages carry a life.
  if (from == client_address || to == client_address ||
      WireReader(message).read<MessageHeader>().life == 0)
    return true;
  const auto happens = [&](uint32_t per_mille) {
    return per_mille > 0 && random() % 1000 < per_mille;
  };
  if (weather.cut.contains({from, to}) || happens(weather.lost_per_mille)) return false;
  const bool is_delayed = happens(weather.delayed_per_mille);
  if (is_delayed || happens(weather.repeated_per_mille)) {
    delayed_.emplace(now_ms_ + static_cast<double>(random() % weather.longest_delay_ms),
                     std::pair(std::pair(from, to), message));
  }
  return !is_delayed;
}

Network::Message Network::take(Address from, Address to) {
  std::deque<Message>& queue = queues_.at({from, to});
  Message message = std::move(queue.front());
  queue.pop_front();
  if (queue.empty()) queues_.erase({from, to});
  return message;
}

void Network::deliver(Address from, Address to) {
  const Message message = take(from, to);
  if (to == client_address) {
    return on_reply({reinterpret_cast<const char*>(message.data()), message.size()});
  }
  machines_.at(to)->worker->receive(from, message);
  machines_.at(to)->wants_slice = true;
}

void Network::run_slice(Address address) {
  Machine& machine = *machines_.at(address);
  pause_ms_ = short_slices ? 1 : 0;
  machine.wants_slice = machine.worker->run_slice();
  for (const auto& [from, message] : std::exchange(machine.shown, {})) {
    machine.worker->receive(from, message);
    machine.wants_slice = true;
  }
}

void Network::shuffle(uint64_t seed) { speed_seed_ = random_state_ = hash_word(seed); }

uint64_t Network::speed_of(Address from, Address to) const {
  if (!speed_seed_) return 1;
  return uint64_t{1} << (hash_word(hash_word(*speed_seed_ + from) + to) >> 32U) % 7;
}

bool Network::step() {
  struct Event {
    Address from;
    Address to;
    bool is_slice;
  };
  std::vector<Event> events;
  for (; !delayed_.empty() && delayed_.begin()->first <= now_ms_; delayed_.erase(delayed_.begin()))
    queues_[delayed_.begin()->second.first].push_back(std::move(delayed_.begin()->second.second));
  double next_alarm_ms = delayed_.empty() ? never_ms : delayed_.begin()->first;
  for (const auto& [address, machine] : machines_) {
    if (address == paused) continue;
    if (machine->alarm_ms <= now_ms_) {
      machine->alarm_ms = never_ms;
      machine->wants_slice = true;
    }
    if (machine->wants_slice) events.push_back({address, address, true});
    next_alarm_ms = std::min(next_alarm_ms, machine->alarm_ms);
  }
  for (const auto& [ends, queue] : queues_) {
    if (ends.second != paused) events.push_back({ends.first, ends.second, false});
  }
  if (events.empty()) {
    if (next_alarm_ms == never_ms) return false;
    now_ms_ = next_alarm_ms;
    return true;
  }
  uint64_t total_speed = 0;
  for (const Event& event : events) total_speed += speed_of(event.from, event.to);
  const Event* chosen = events.data();
  for (uint64_t lot = random() % total_speed; lot >= speed_of(chosen->from, chosen->to); ++chosen) {
    lot -= speed_of(chosen->from, chosen->to);
  }
  if (chosen->is_slice) {
    run_slice(chosen->to);
  } else {
    deliver(chosen->from, chosen->to);
  }
  if (on_step) on_step(chosen->to);
  return true;
}

uint64_t Network::query_bytes() const {
  uint64_t sum = 0;
  for (const auto& [address, machine] : machines_)
    sum += machine->worker->query_memory().used_bytes();
  return sum;
}

uint64_t Network::table_bytes() const {
  uint64_t sum = 0;
  for (const auto& [address, machine] : machines_)
    sum += machine->worker->table_memory().used_bytes();
  return sum;
}

uint64_t Network::spill_bytes() const {
  uint64_t sum = 0;
  for (const auto& [address, machine] : machines_) sum += machine->spill.size();
  return sum;
}

uint64_t Network::bytes_in_flight() const {
  uint64_t sum = 0;
  for (const auto& [ends, queue] : queues_) {
    for (const Message& message : queue) sum += message.size();
  }
  return sum;
}

}  // namespace hotshard::simulation
