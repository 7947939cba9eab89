// The Host of a real worker, and the entry points through which wasm/worker/engine.ts drives it.
#include <malloc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

#include "base/error.h"
#include "bindings/linkage.h"
#include "bindings/module_loader.h"
#include "node/worker.h"

// A negative result is a failure, which host_take_error then describes. Offsets travel as doubles.
WASM_IMPORT(host_now_ms) double host_now_ms();
WASM_IMPORT(host_wall_ms) double host_wall_ms();
WASM_IMPORT(host_wake_at) void host_wake_at(double time_ms);
WASM_IMPORT(host_random_seed) uint64_t host_random_seed();
WASM_IMPORT(host_send) int host_send(int to, const void* parts, size_t count);
/// Copies the start of the message, and returns how much that is.
WASM_IMPORT(host_peek) size_t host_peek(int from, std::byte* into, size_t room);
WASM_IMPORT(host_file_size) double host_file_size(const char* name, size_t length);
WASM_IMPORT(host_read_file)
int host_read_file(const char* name, size_t length, double offset, std::byte* into, size_t size);
WASM_IMPORT(host_write_file)
int host_write_file(const char* name, size_t length, double offset, const std::byte* from,
                    size_t size);
/// Returns a handle, and changes the range to the one that it covers.
WASM_IMPORT(host_open_columns)
int host_open_columns(const char* name, size_t length, double* range);
/// `ask` is a RunMeaning, or one of the constants of WorkerColumnFile.
WASM_IMPORT(host_read_run) int host_read_run(int handle, uint32_t column, int ask, void* head);
WASM_IMPORT(host_copy_run)
void host_copy_run(std::byte* indexes, std::byte* values, std::byte* text);
WASM_IMPORT(host_close_columns) void host_close_columns(int handle);
/// Returns the size of the rules, and copies them if they fit.
WASM_IMPORT(host_read_time_zones) int host_read_time_zones(char* into, size_t room);
WASM_IMPORT(host_write_spill)
int host_write_spill(double offset, const std::byte* from, size_t size);
WASM_IMPORT(host_read_spill) int host_read_spill(double offset, std::byte* into, size_t size);
WASM_IMPORT(host_clear_spill) int host_clear_spill();
WASM_IMPORT(host_spill_medium) int host_spill_medium();
WASM_IMPORT(host_volume_size) double host_volume_size(uint32_t volume);
WASM_IMPORT(host_read_volume)
int host_read_volume(uint32_t volume, double offset, char* into, size_t size);
WASM_IMPORT(host_write_volume)
int host_write_volume(uint32_t volume, double offset, const char* from, size_t size);
WASM_IMPORT(host_sync_volume) int host_sync_volume(uint32_t volume);
WASM_IMPORT(host_truncate_volume) int host_truncate_volume(uint32_t volume, double size);
/// Writes the SQLSTATE, the message, the detail and the hint, with a NUL after each.
WASM_IMPORT(host_take_error) size_t host_take_error(char* into, size_t room);

namespace hotshard {
namespace {

constexpr size_t least_growth_bytes = 4 << 20;
constexpr size_t most_growth_bytes = 64 << 20;
/// The buffer for incoming messages is kept for the next one, unless it has outgrown this.
constexpr size_t kept_inbox_bytes = 1 << 20;

/// A cancel is shorter than this.
constexpr size_t peeked_bytes = 64;

template <typename Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::array<char, 1024> buffer{};
  std::string_view text(buffer.data(), host_take_error(buffer.data(), buffer.size()));
  const auto take = [&] {
    std::string part(text.substr(0, text.find('\0')));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
  };
  throw SqlError{.code = take(), .message = take(), .detail = take(), .hint = take()};
}

class WorkerVolume final : public Volume {
 public:
  explicit WorkerVolume(uint32_t number) : number_(number) {}

  uint64_t size() override { return static_cast<uint64_t>(checked(host_volume_size(number_))); }
  size_t read(uint64_t offset, std::span<char> into) override {
    return checked(
        host_read_volume(number_, static_cast<double>(offset), into.data(), into.size()));
  }
  void write(uint64_t offset, std::string_view bytes) override {
    checked(host_write_volume(number_, static_cast<double>(offset), bytes.data(), bytes.size()));
  }
  void sync() override { checked(host_sync_volume(number_)); }
  void truncate(uint64_t size) override {
    checked(host_truncate_volume(number_, static_cast<double>(size)));
  }

 private:
  uint32_t number_;
};

class WorkerColumnFile final : public ColumnFile {
 public:
  WorkerColumnFile(std::string_view name, RowRange rows)
      : range_{static_cast<double>(rows.first), static_cast<double>(rows.end)},
        handle_(checked(host_open_columns(name.data(), name.size(), range_.data()))) {}
  WorkerColumnFile(const WorkerColumnFile&) = delete;
  WorkerColumnFile& operator=(const WorkerColumnFile&) = delete;
  ~WorkerColumnFile() override { host_close_columns(handle_); }

  [[nodiscard]] RowRange range() const override {
    return {static_cast<uint64_t>(range_[0]), static_cast<uint64_t>(range_[1])};
  }
  RunHead describe() override { return read(0, ask_description); }
  RunHead next(uint32_t column, RunMeaning wanted) override {
    return read(column, static_cast<int>(wanted));
  }
  RunHead print(uint32_t column) override { return read(column, ask_print); }
  void copy(std::byte* indexes, std::byte* values, std::byte* text) override {
    host_copy_run(indexes, values, text);
  }

 private:
  static constexpr int ask_print = -1;
  static constexpr int ask_description = -2;

  [[nodiscard]] RunHead read(uint32_t column, int ask) const {
    RunHead head;
    checked(host_read_run(handle_, column, ask, &head));
    return head;
  }

  std::array<double, 2> range_;
  int handle_;
};

class WorkerHost final : public Host {
 public:
  double now_ms() override { return host_now_ms(); }
  double wall_ms() override { return host_wall_ms(); }
  void wake_at(double time_ms) override { host_wake_at(time_ms); }
  uint64_t random_seed() override { return host_random_seed(); }

  void send(Address to, std::span<const std::span<const std::byte>> parts) override {
    // JavaScript reads each part as an address and a size.
    static_assert(sizeof(std::span<const std::byte>) == 2 * sizeof(uint32_t));
    checked(host_send(to, parts.data(), parts.size()));
  }

  std::vector<std::byte> peek(Address from) override {
    std::vector<std::byte> start(peeked_bytes);
    start.resize(host_peek(from, start.data(), start.size()));
    return start;
  }

  uint64_t file_size(std::string_view name) override {
    return static_cast<uint64_t>(checked(host_file_size(name.data(), name.size())));
  }
  size_t read_file(std::string_view name, uint64_t offset, std::span<std::byte> into) override {
    return checked(host_read_file(name.data(), name.size(), static_cast<double>(offset),
                                  into.data(), into.size()));
  }
  std::unique_ptr<ColumnFile> open_columns(std::string_view name, RowRange rows) override {
    return std::make_unique<WorkerColumnFile>(name, rows);
  }
  void write_file(std::string_view name, uint64_t offset,
                  std::span<const std::byte> bytes) override {
    checked(host_write_file(name.data(), name.size(), static_cast<double>(offset), bytes.data(),
                            bytes.size()));
  }

  std::string read_time_zones() override {
    std::string text(checked(host_read_time_zones(nullptr, 0)), '\0');
    checked(host_read_time_zones(text.data(), text.size()));
    return text;
  }

  std::unique_ptr<Volume> open_volume(uint32_t number) override {
    return std::make_unique<WorkerVolume>(number);
  }

  void write_spill(uint64_t offset, std::span<const std::byte> bytes) override {
    checked(host_write_spill(static_cast<double>(offset), bytes.data(), bytes.size()));
  }
  void read_spill(uint64_t offset, std::span<std::byte> into) override {
    checked(host_read_spill(static_cast<double>(offset), into.data(), into.size()));
  }
  void clear_spill() override { checked(host_clear_spill()); }
  SpillMedium spill_medium() override { return static_cast<SpillMedium>(host_spill_medium()); }

  std::vector<FunctionPointer> load_module(std::span<const std::byte> wasm,
                                           std::span<const FunctionPointer> imports) override {
    return load_wasm_module(wasm, imports);
  }
  void unload_module(std::span<const FunctionPointer> exports) override {
    unload_wasm_module(exports);
  }
};

/// Growing a wasm memory costs a garbage collection, so a large one grows by more at a time. Pages
/// that are never touched take no memory.
void pace_growth() {
  const size_t half = std::bit_floor(__builtin_wasm_memory_size(0)) * (64 * 1024 / 2);
  mallopt(M_GRANULARITY, static_cast<int>(std::clamp(half, least_growth_bytes, most_growth_bytes)));
}

struct Instance {
  WorkerHost host;
  std::unique_ptr<Worker> worker;
  std::unique_ptr<std::byte[]> inbox;
  size_t inbox_bytes = 0;
};

}  // namespace

WASM_EXPORT(worker_start) Instance* worker_start(Address address) {
  pace_growth();
  auto instance = std::make_unique<Instance>();
  instance->worker =
      address == leader_address ? make_leader(instance->host) : make_node(instance->host, address);
  return instance.release();
}

/// Returns where to write the next message.
WASM_EXPORT(worker_inbox) std::byte* worker_inbox(Instance* instance, size_t size) {
  if (size > instance->inbox_bytes) {
    instance->inbox = std::make_unique_for_overwrite<std::byte[]>(size);
    instance->inbox_bytes = size;
  }
  return instance->inbox.get();
}

WASM_EXPORT(worker_receive) void worker_receive(Instance* instance, Address from, size_t size) {
  instance->worker->receive(from, {instance->inbox.get(), size});
  if (instance->inbox_bytes <= kept_inbox_bytes) return;
  instance->inbox.reset();
  instance->inbox_bytes = 0;
}

WASM_EXPORT(worker_run_slice) bool worker_run_slice(Instance* instance) {
  pace_growth();
  return instance->worker->run_slice();
}

}  // namespace hotshard
