#include "leader/errands.h"

#include <optional>
#include <utility>

#include "leader/client/cluster_json.h"
#include "leader/keeping/keeper.h"
#include "leader/retry.h"
#include "node/errors.h"

namespace hotshard {
namespace {

class Errand : public Task {
 public:
  Errand(Replies replies, std::shared_ptr<Database> database)
      : replies_(replies),
        database_(std::move(database)),
        retry_(database_ ? database_->cluster.host.now_ms() : 0) {}

  Poll run(double /*until_ms*/) final {
    try {
      if (is_pausing_ && !retry_.is_due(*database_)) return Poll::blocked;
      is_pausing_ = false;
      return step() ? Poll::done : Poll::blocked;
    } catch (...) {
      const SqlError error = current_error();
      start_over();
      const bool is_fault = is_unavailable(error) || is_lost_changes(error);
      is_pausing_ = is_fault && !is_pausing_ && database_ && retry_.allows(*database_);
      if (is_pausing_) return Poll::blocked;
      replies_.post_error(error);
      return Poll::done;
    }
  }

  [[nodiscard]] double alarm_ms() const final { return retry_.alarm_ms(); }

 protected:
  Replies replies_;
  const std::shared_ptr<Database> database_;

 private:
  /// True once it has replied.
  virtual bool step() = 0;
  virtual void start_over() = 0;

  Retry retry_;
  bool is_pausing_ = false;
};

class SaveErrand final : public Errand {
 public:
  using Errand::Errand;

  std::function<std::shared_ptr<Database>()> start;
  std::function<void(const std::shared_ptr<Database>&, Replies&)> finish;

 private:
  bool step() override {
    if (!saved_) {
      saved_ = start();
      if (saved_->keeper) ticket_ = saved_->keeper->save(*this);
    }
    if (ticket_ && !ticket_->is_settled) return false;
    if (ticket_ && ticket_->error) throw SqlError(*ticket_->error);
    finish(saved_, replies_);
    return true;
  }

  void start_over() override { saved_.reset(); }

  std::shared_ptr<Database> saved_;
  std::shared_ptr<SaveTicket> ticket_;
};

class DumpErrand final : public Errand {
 public:
  using Errand::Errand;

  uint32_t volume = 0;

 private:
  bool step() override {
    Cluster& cluster = database_->cluster;
    if (!transfer_) {
      const Route route = database_->route(database_->catalog()->shard_map.nodes);
      change_ = CatalogImage().compare(database_->catalog(), database_->facts());
      file_.emplace(cluster.host.open_volume(volume), cluster.host.random_seed());
      file_->start_writing();
      transfer_.emplace(cluster, *this, route, change_.added, *file_);
    }
    if (!transfer_->is_complete()) return false;
    Edit edit = change_.lasting();
    note_last_record(edit, database_->records->last_record);
    file_->commit(edit, {});
    file_->seal();
    replies_.post("done");
    return true;
  }

  void start_over() override { transfer_.reset(); }

  CatalogImage::Change change_;
  std::optional<StoredFile> file_;
  std::optional<Transfer> transfer_;
};

class ClusterErrand final : public Errand {
 public:
  using Errand::Errand;

  uint64_t after = 0;

 private:
  bool step() override {
    if (!inspection_) inspection_.emplace(*this, *database_);
    if (!inspection_->is_complete()) return false;
    replies_.post("done", [&](JsonWriter& json) {
      write_cluster(json, *database_, inspection_->copies(), after);
    });
    return true;
  }

  void start_over() override { inspection_.reset(); }

  std::optional<Inspection> inspection_;
};

}  // namespace

std::unique_ptr<Task> await_save(
    Replies replies, std::shared_ptr<Database> watched,
    std::function<std::shared_ptr<Database>()> start,
    std::function<void(const std::shared_ptr<Database>&, Replies&)> finish) {
  auto errand = std::make_unique<SaveErrand>(replies, std::move(watched));
  errand->start = std::move(start);
  errand->finish = std::move(finish);
  return errand;
}

std::unique_ptr<Task> dump_database(Replies replies, std::shared_ptr<Database> database,
                                    uint32_t volume) {
  auto errand = std::make_unique<DumpErrand>(replies, std::move(database));
  errand->volume = volume;
  return errand;
}

std::unique_ptr<Task> report_cluster(Replies replies, std::shared_ptr<Database> database,
                                     uint64_t after) {
  auto errand = std::make_unique<ClusterErrand>(replies, std::move(database));
  errand->after = after;
  return errand;
}

}  // namespace hotshard
