// A whole pool of workers in one process, on a fake clock. A seed decides which message is
// delivered or which worker runs next, so a run can be repeated exactly.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/host.h"
#include "node/worker.h"
#include "simulation/disk.h"

namespace hotshard::simulation {

enum class Fault : uint8_t {
  allocation,
  table_allocation,
  spill_write,
  spill_read,
  send,
  // No real link does these to a page of rows. The exchange must notice all the same.
  lost_page,
  repeated_page,
  full_disk,  ///< a write gets part of the way
  failed_sync,
  power_cut,  ///< before a write or a sync; the leader does nothing more
};

/// What the links between the workers of a replicated database do to its messages.
struct Weather {
  uint32_t lost_per_mille = 0;
  uint32_t repeated_per_mille = 0;
  uint32_t delayed_per_mille = 0;  ///< so that others overtake them
  uint32_t longest_delay_ms = 300;
  std::set<std::pair<Address, Address>> cut{};  ///< each in one direction
};

class Network {
 public:
  Network(uint64_t seed, int nodes);
  Network(const Network&) = delete;
  ~Network();

  void send_from_client(std::string_view text);
  /// Delivers one message, runs one slice, or moves the clock to the next alarm. False when nothing
  /// is left to do.
  bool step();

  /// Starts another order of events, in which some workers and links are up to 64 times as slow as
  /// others. Equal speeds would seldom let one fall far behind.
  void shuffle(uint64_t seed);
  // Single steps, for a test that sets their order itself.
  void deliver(Address from, Address to);
  void run_slice(Address address);

  /// Makes the nth such event from now fail, counting over all workers from 1. With 0, none does.
  void arm(Fault fault, uint64_t nth);
  [[nodiscard]] bool has_fired() const { return fired_; }
  /// Its messages that are still on their way are lost too.
  void kill(Address node);
  void revive(Address node);
  [[nodiscard]] bool is_alive(Address address) const { return machines_.contains(address); }
  [[nodiscard]] Worker& worker(Address address) const;
  /// Lets that much time pass with nothing done.
  void skip(double duration_ms) { now_ms_ += duration_ms; }
  uint64_t random();

  [[nodiscard]] double now_ms() const { return now_ms_; }
  // Sums over the workers.
  [[nodiscard]] uint64_t query_bytes() const;
  [[nodiscard]] uint64_t table_bytes() const;
  [[nodiscard]] uint64_t spill_bytes() const;
  [[nodiscard]] uint64_t bytes_in_flight() const;

  std::function<void(std::string_view)> on_reply;
  std::map<std::string, std::string, std::less<>> files;
  std::map<uint32_t, Disk> disks;  ///< by volume
  Weather weather;
  /// After each message that a worker takes, and each of its slices.
  std::function<void(Address)> on_step;
  uint64_t messages_to_nodes = 0;
  /// How fast each worker's own clock runs, from its start.
  std::map<Address, double> clock_rates;
  /// How far each worker's own clock is ahead of the time of day.
  std::map<Address, double> clock_leads_ms;
  /// The most that the clock moves when a worker reads it.
  double tick_ms = 0.05;
  /// Uses up each slice as it begins, so that it has time for one step only.
  bool short_slices = false;
  /// As under Node. In a browser a worker cannot look at the messages that wait for it.
  bool can_peek = true;
  /// `step` gives this worker neither a message nor a slice.
  std::optional<Address> paused;

 private:
  class Machine;
  class DiskVolume;
  using Message = std::vector<std::byte>;

  bool strikes(Fault fault);
  void post(Address from, Address to, Message message);
  /// False if the message does not arrive now.
  bool passes_weather(Address from, Address to, const Message& message);
  /// The link has one.
  Message take(Address from, Address to);
  [[nodiscard]] uint64_t speed_of(Address from, Address to) const;

  uint64_t random_state_;
  std::optional<uint64_t> speed_seed_;
  double pause_ms_ = 0;  ///< passes after the next reading of the clock
  double now_ms_ = 1.7e12;
  std::map<Address, std::unique_ptr<Machine>> machines_;
  std::map<std::pair<Address, Address>, std::deque<Message>> queues_;  ///< none is empty
  std::multimap<double, std::pair<std::pair<Address, Address>, Message>> delayed_;  ///< by arrival
  Fault fault_ = Fault::allocation;
  uint64_t countdown_ = 0;
  bool fired_ = false;
};

}  // namespace hotshard::simulation
