// The outside world, as one worker sees it. Real workers implement this, and so does the seeded
// simulator. Every call is synchronous, and reports a failure by throwing SqlError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/column_file.h"
#include "base/error.h"
#include "base/volume.h"

namespace hotshard {

/// A node's number from 0, or one of the two constants below.
using Address = int32_t;
inline constexpr Address leader_address = -1;
inline constexpr Address client_address = -2;
inline constexpr int max_nodes = 16;

/// A wasm function as the engine's function table holds it; cast it to its real type to call it.
using FunctionPointer = void (*)();

enum class SpillMedium : uint8_t { file, opfs, memory };

class Host {
 public:
  virtual ~Host() = default;

  /// Milliseconds, with a fraction. It never goes back, but it may stand still while the machine
  /// sleeps, so two workers' clocks can be any distance apart.
  virtual double now_ms() = 0;
  /// The time of day, in milliseconds since 1970. It can jump either way, and so measures nothing.
  virtual double wall_ms() = 0;
  /// Asks for a call of Worker::run_slice at that time. Replaces the previous request.
  virtual void wake_at(double time_ms) = 0;
  virtual uint64_t random_seed() = 0;

  /// Sends the parts as one message. Messages keep their order per pair of workers only.
  virtual void send(Address to, std::span<const std::span<const std::byte>> parts) = 0;

  /// During a long slice, shows the start of the next message that is waiting from that sender, and
  /// has not been shown yet. It is still delivered after the slice. Empty if there is none, or the
  /// host cannot look.
  virtual std::vector<std::byte> peek(Address /*from*/) { return {}; }

  /// An input file is a local path under Node, or the name of a file that the client has added.
  virtual uint64_t file_size(std::string_view name) = 0;
  /// Returns the bytes read, which are fewer than asked only at the end of the file.
  virtual size_t read_file(std::string_view name, uint64_t offset, std::span<std::byte> into) = 0;

  /// Of a Parquet or Arrow file. The client has had the decoders loaded beforehand.
  virtual std::unique_ptr<ColumnFile> open_columns(std::string_view /*name*/, RowRange /*rows*/) {
    unsupported("Parquet or Arrow in this environment");
  }

  /// For COPY TO. A write at offset 0 creates or empties the file first.
  virtual void write_file(std::string_view /*name*/, uint64_t /*offset*/,
                          std::span<const std::byte> /*bytes*/) {
    unsupported("COPY TO a file in this environment");
  }

  /// IANA's time zone database, as the text of its `tzdata.zi`.
  virtual std::string read_time_zones() { unsupported("a named time zone in this environment"); }

  /// The client has had the file opened beforehand, under that number.
  virtual std::unique_ptr<Volume> open_volume(uint32_t number) = 0;

  /// Each worker has one spill file.
  virtual void write_spill(uint64_t offset, std::span<const std::byte> bytes) = 0;
  virtual void read_spill(uint64_t offset, std::span<std::byte> into) = 0;
  virtual void clear_spill() = 0;
  virtual SpillMedium spill_medium() = 0;

  /// Compiles and instantiates a module, which imports `env.memory` and then `imports` in that
  /// order. Returns its exported functions in order; they stay valid until unload_module.
  virtual std::vector<FunctionPointer> load_module(std::span<const std::byte> wasm,
                                                   std::span<const FunctionPointer> imports) = 0;
  virtual void unload_module(std::span<const FunctionPointer> exports) = 0;
};

}  // namespace hotshard
