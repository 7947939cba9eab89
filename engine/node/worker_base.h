// What the leader and a node have in common, and every query on them uses.
#pragma once

#include "base/host.h"
#include "node/mailer.h"
#include "node/module_cache.h"
#include "node/query_memory.h"
#include "node/scheduler.h"
#include "node/worker.h"
#include "runtime/spill/spill_file.h"
#include "storage/store.h"

namespace hotshard {

class HostSpillFile final : public SpillFile {
 public:
  explicit HostSpillFile(Host& host) : host_(host) {}

  void write(uint64_t offset, std::span<const std::byte> bytes) override {
    host_.write_spill(offset, bytes);
  }
  void read(uint64_t offset, std::span<std::byte> into) override { host_.read_spill(offset, into); }
  void clear() override { host_.clear_spill(); }

 private:
  Host& host_;
};

class WorkerBase : public Worker {
 public:
  WorkerBase(Host& host, Address address) : host(host), address(address) {}

  bool run_slice() final;
  MemoryTracker& query_memory() final { return budgets.total(); }
  MemoryTracker& table_memory() final { return store.memory(); }

  Host& host;
  const Address address;
  Mailer mailer{host};
  ModuleCache modules{host};
  MemoryBudgets budgets;
  HostSpillFile spill_file{host};
  Store store;
  /// Tasks borrow from the derived class, whose destructor must clear it.
  Scheduler scheduler{host};

 private:
  // Work that is no task. Each gives the time at which it needs another slice.
  virtual double before_slice() { return never_ms; }
  virtual double after_slice() { return never_ms; }
};

}  // namespace hotshard
