// The sort. Rows are sorted as they come, in runs short enough for one step and for the processor's
// cache, and the runs are merged on the way out. When the budget is reached, the runs in memory are
// merged into one file; at the end the files are merged, in several passes if they are many.
//
// With a limit, the rows in memory are cut down to it from time to time, and the last of those kept
// then turns away every row that does not sort before it, most of them in the input pipeline.
#include <algorithm>
#include <array>
#include <optional>

#include "runtime/operators.h"
#include "runtime/rows/row_store.h"
#include "runtime/sort/file_merger.h"
#include "runtime/sort/run_merger.h"
#include "runtime/spill/row_file.h"

namespace hotshard {
namespace {

constexpr size_t longest_run_rows = 16384;
/// Comparing long strings can read all of them, many times over.
constexpr size_t longest_run_bytes = size_t{2} << 20U;
/// Past this, reading rows in the order of their entries misses the cache.
constexpr size_t cached_bytes = size_t{2} << 20U;
constexpr size_t most_merged_files = 64;
/// Cutting down to a small limit waits for this many more rows, to be worth its start.
constexpr uint64_t least_trimmed_rows = 256;

class SortOperator final : public TreeOperator {
 public:
  SortOperator(OperatorSetup& setup, const SortSpec& spec)
      : TreeOperator(setup),
        limit_(spec.limit.value_or(UINT64_MAX)),
        view_(query_.tables[spec.table]),
        frame_(query_),
        order_{.kernel = query_.kernel<RowKernel>(spec.compare),
               .call = &frame_.call,
               .has_exact_prefix = spec.has_exact_prefix},
        shape_(layout_),
        store_(account_, shape_),
        run_rows_(std::min(account_.page_bytes() * 2 / sizeof(SortEntry), longest_run_rows)) {}

  Poll next(RowSpan& out) override {
    frame_.context.reset_scratch();
    if (state_ == State::collect) {
      return limit_ == 0 ? Poll::done : collect();
    }
    if (unsorted_ > 0) {
      sort_run();
      return Poll::working;
    }
    if (!run_merger_ && !file_merger_) {
      start_merge();
    }
    std::array<const std::byte*, max_step_rows> addresses;
    const auto most = static_cast<size_t>(std::min<uint64_t>(step_rows(), limit_ - merged_));
    const std::span room(addresses.data(), most);
    const std::span rows =
        room.first(run_merger_ ? run_merger_->take(room) : file_merger_->take(room));
    merged_ += rows.size();
    if (state_ == State::give_rows) {
      return rows.empty() ? Poll::done : give(out, gather(rows));
    }
    keep(rows);
    if (rows.empty()) {
      end_merge();
    }
    return Poll::working;
  }

 private:
  /// Every state but the first is a merge, and is named for where its rows go.
  enum class State : uint8_t { collect, trim, spill, merge_files, give_rows };

  Poll collect() {
    if (unsorted_ >= run_rows_ ||
        (unsorted_ > 0 && store_.bytes() >= listed_bytes_ + longest_run_bytes)) {
      sort_run();
      return Poll::working;
    }
    if (pending_.count == 0) {
      const Poll poll = refill(*inputs_[0], pending_);
      if (poll == Poll::done) {
        input_done_ = true;
        state_ = files_.empty() ? State::give_rows : State::spill;
        return Poll::working;
      }
      if (poll != Poll::rows) {
        return poll;
      }
      if (cutoff_) {
        pending_ = keep_rows(pending_, shape_.stride, [&](const std::byte* row) {
          return order_.precedes(SortEntry::of(row), *cutoff_);
        });
      }
    }
    const uint32_t before = store_.count();
    while (!store_.fill(pending_) && state_ == State::collect) {
      make_room();
    }
    unsorted_ += store_.count() - before;
    if (state_ == State::collect && is_worth_trimming()) {
      state_ = State::trim;
    }
    return Poll::working;
  }

  /// What sorting and merging the rows in memory will take, with this many more.
  [[nodiscard]] size_t owed_bytes(size_t more_rows) const {
    const size_t unlisted = store_.count() - listed_ + more_rows;
    return ((unlisted + run_rows_) * sizeof(SortEntry)) +
           std::max<size_t>(account_.page_bytes(), shape_.stride);
  }

  void make_room() {
    const size_t bytes = store_.next_page_bytes(pending_.rows);
    if (is_worth_trimming()) {
      state_ = State::trim;
    } else if (store_.count() == 0 || account_.fits(bytes + owed_bytes(bytes / shape_.stride))) {
      store_.add_page(bytes);
    } else {
      state_ = State::spill;
    }
  }

  [[nodiscard]] bool is_worth_trimming() const {
    return store_.count() / 2 >= limit_ &&
           (store_.count() - limit_ >= least_trimmed_rows ||
            store_.bytes() > account_.budget_bytes() / 4) &&
           store_.bytes() + account_.page_bytes() + owed_bytes(0) <= account_.room_bytes();
  }

  void sort_run() {
    const size_t count = std::min(unsorted_, run_rows_);
    const Block& run = runs_.emplace_back(account_.memory, count * sizeof(SortEntry));
    const Block spare(account_.memory, run.size());
    const RowStoreCursor start = next_unsorted_;
    SortEntry* entry = entries_of(run).data();
    for (size_t left = count; left > 0;) {
      const RowSpan rows = next_unsorted_.next(store_, left);
      for (uint32_t i = 0; i < rows.count; ++i) {
        *entry++ = SortEntry::of(rows.rows + (size_t{i} * shape_.stride));
      }
      left -= rows.count;
    }
    sort_entries(entries_of(run), entries_of(spare).data(), order_);
    // With a limit, the cutoff points at a row.
    if (limit_ == UINT64_MAX && store_.bytes() > cached_bytes) put_in_order(entries_of(run), start);
    unsorted_ -= count;
    listed_ += count;
    listed_bytes_ = store_.bytes();
  }

  /// Moves a run's rows while they are still in the processor's cache, if there is memory to spare.
  /// The merge then reads them one after another.
  void put_in_order(std::span<SortEntry> run, RowStoreCursor place) {
    const size_t stride = shape_.stride;
    if (!account_.fits((run.size() * stride) + owed_bytes(0))) return;
    const Block copy(account_.memory, run.size() * stride);
    for (size_t i = 0; i < run.size(); ++i)
      copy_short(copy.data() + (i * stride), run[i].row, stride);
    for (size_t done = 0; done < run.size();) {
      const RowSpan rows = place.next(store_, run.size() - done);
      std::copy_n(copy.data() + (done * stride), rows.count * stride, rows.rows);
      for (uint32_t i = 0; i < rows.count; ++i) run[done++].row = rows.rows + (i * stride);
    }
  }

  static std::span<SortEntry> entries_of(const Block& run) {
    return {reinterpret_cast<SortEntry*>(run.data()), run.size() / sizeof(SortEntry)};
  }

  size_t step_rows() {
    const size_t rows = query_.pacer.rows(merge_loop_);
    return state_ == State::give_rows ? std::min(rows, output_.size() / shape_.stride) : rows;
  }

  void start_merge() {
    merged_ = 0;
    merging_ = store_.take_pages();
    cutoff_.reset();
    if (state_ == State::merge_files) {
      choose_files();
    } else {
      run_merger_.emplace(order_, shape_, account_.memory);
      for (const Block& run : runs_) run_merger_->add(entries_of(run));
    }
    if (state_ == State::give_rows) {
      const size_t rows = files_.empty() ? listed_ : max_step_rows;
      const size_t most = std::min<size_t>(account_.page_bytes() / shape_.stride, max_step_rows);
      output_ = Block(account_.memory, std::max<size_t>(std::min(rows, most), 1) * shape_.stride);
    } else if (state_ != State::trim) {
      written_.emplace(account_, shape_);
      buffer_bytes_ = account_.page_bytes() / 2;
    }
  }

  /// Merges all the files if the budget has a page for each. Otherwise it merges some neighbours,
  /// which keeps the sort stable, and no more than it takes for the next merge to be the last.
  void choose_files() {
    size_t page_bytes = 1;
    for (const RowFile& file : files_) {
      page_bytes = std::max(page_bytes, file.largest_page_bytes());
    }
    const size_t room = account_.budget_bytes() - (2 * account_.page_bytes());
    const size_t most = std::clamp<size_t>(room / page_bytes, 2, most_merged_files);
    const bool is_last = files_.size() <= most;
    file_count_ = is_last ? files_.size() : std::min(most, files_.size() - most + 1);
    if (first_file_ + file_count_ > files_.size()) {
      first_file_ = 0;
    }
    file_merger_.emplace(order_, shape_);
    for (size_t i = 0; i < file_count_; ++i) {
      file_merger_->add(files_[first_file_ + i]);
    }
    if (is_last) {
      state_ = State::give_rows;
    }
  }

  RowSpan gather(std::span<const std::byte*> rows) {
    std::byte* out = output_.data();
    const uint32_t stride = shape_.stride;
    for (const std::byte* row : rows) {
      copy_short(out, row, stride);
      out += stride;
    }
    return {output_.data(), static_cast<uint32_t>(rows.size())};
  }

  void keep(std::span<const std::byte*> rows) {
    for (const std::byte* row : rows) {
      if (state_ == State::trim) {
        cutoff_ = SortEntry::of(store_.add(row));
      } else {
        written_->add(row, buffer_bytes_);
      }
    }
  }

  void end_merge() {
    run_merger_.reset();
    file_merger_.reset();
    merging_.clear();
    runs_.clear();
    next_unsorted_ = {};
    listed_ = listed_bytes_ = 0;
    unsorted_ = store_.count();
    if (state_ == State::trim) {
      view_.last_prefix = cutoff_->prefix;
    } else if (state_ == State::spill) {
      written_->flush();
      files_.push_back(std::move(*written_));
      ++account_.counters.batches;
    } else if (state_ == State::merge_files) {
      written_->flush();
      const auto first = files_.begin() + static_cast<ptrdiff_t>(first_file_++);
      *first = std::move(*written_);
      files_.erase(first + 1, first + static_cast<ptrdiff_t>(file_count_));
    }
    state_ = input_done_ ? State::merge_files : State::collect;
  }

  uint64_t limit_;
  TableView& view_;
  CallFrame frame_;
  RowOrder order_;
  RowShape shape_;
  State state_ = State::collect;
  RowSpan pending_;
  bool input_done_ = false;

  RowStore store_;
  size_t run_rows_;
  std::vector<Block> runs_;  ///< of SortEntry
  size_t listed_ = 0;        ///< rows that are in a run
  size_t listed_bytes_ = 0;
  size_t unsorted_ = 0;
  RowStoreCursor next_unsorted_;
  std::optional<SortEntry> cutoff_;

  std::vector<RowFile> files_;
  size_t first_file_ = 0;  ///< of those being merged
  size_t file_count_ = 0;

  std::vector<RowPage> merging_;
  std::optional<RunMerger> run_merger_;
  std::optional<FileMerger> file_merger_;
  Pacer::Loop merge_loop_ = query_.pacer.add_loop();
  uint64_t merged_ = 0;
  std::optional<RowFile> written_;
  size_t buffer_bytes_ = 0;
  Block output_;
};

}  // namespace

OperatorPointer make_operator(OperatorSetup& setup, const SortSpec& spec) {
  return std::make_unique<SortOperator>(setup, spec);
}

}  // namespace hotshard
