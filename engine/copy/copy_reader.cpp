#include "copy/copy_reader.h"

#include <algorithm>
#include <optional>

#include "copy/columns/column_reader.h"
#include "copy/row_parser.h"
#include "program/kernel.h"
#include "storage/row_placement.h"

namespace hotshard {
namespace {

/// Bounds a step over a wide table.
constexpr uint32_t max_step_cells = 32768;
constexpr uint32_t max_step_skipped_lines = 8192;

uint64_t bytes_of(const CopyPart& part) { return part.lines.end_offset - part.lines.start_offset; }

/// Reads the lines of one part that start between two offsets.
class PartReader {
 public:
  PartReader(const CopySpec& spec, const CopyPart& part, uint64_t share_start, uint64_t share_end,
             const RowLayout& layout, const FileAccess& files, MemoryTracker& memory)
      : spec_(spec),
        part_(part),
        layout_(layout),
        files_(files),
        memory_(memory),
        step_rows_(std::min<uint32_t>(
            {max_step_rows, spec.step_rows, max_step_cells / (layout.fields.size() + 1)})),
        share_start_(share_start),
        share_end_(share_end) {}

  Poll next(RowSpan& out) {
    if (!reader_ && !columns_) start();
    try {
      const Poll poll = columns_                                ? read_columns(out)
                        : reader_->next_offset() < share_start_ ? skim()
                                                                : read(out);
      if (!later_error_) return poll;
      if (poll != Poll::done) return Poll::working;
    } catch (SqlError& error) {
      const bool in_data = !error.code.starts_with("53") && !error.code.starts_with("58");
      if (!in_data) throw;
      SqlError located =
          columns_ ? std::move(error) : parser_->locate(std::move(error), reader_->line());
      if (share_start_ == part_.lines.start_offset) throw std::move(located);
      // Whichever node fails first, the user should hear of the file's first bad line.
      later_error_ = std::move(located);
      share_end_ = std::exchange(share_start_, part_.lines.start_offset);
      reader_.reset();
      columns_.reset();
      return Poll::working;
    }
    throw SqlError(*later_error_);
  }

 private:
  void start() {
    parser_.emplace(part_, spec_.table_name, layout_, memory_);
    rows_ = Block(memory_, step_rows_ * layout_.stride);
    if (part_.lines.dialect.format != FileFormat::columns) {
      reader_.emplace(part_.lines, spec_.window_bytes, files_.read, memory_);
      return;
    }
    columns_.emplace(files_.open_columns(part_.lines.file, {share_start_, share_end_}), part_,
                     layout_, memory_);
  }

  Poll move_window() { return reader_->refill() ? Poll::working : Poll::done; }

  /// A line belongs to the share that holds its first byte.
  Poll skim() {
    for (uint32_t i = 0; i < max_step_skipped_lines && reader_->next_offset() < share_start_; ++i) {
      if (!reader_->skip()) return move_window();
    }
    return Poll::working;
  }

  Poll read(RowSpan& out) {
    parser_->reset();
    out = {.rows = rows_.data(), .count = 0};
    const bool last_share = share_end_ == part_.lines.end_offset;
    for (uint32_t i = 0; i < step_rows_; ++i) {
      const bool in_share = last_share || reader_->next_offset() < share_end_;
      if (!in_share || !reader_->next()) {
        if (out.count > 0) break;
        return in_share ? move_window() : Poll::done;
      }
      if (part_.lines.dialect.lenient && !reader_->is_row()) continue;
      std::byte* row = out.rows + (out.count++ * layout_.stride);
      parser_->parse(reader_->cells(), row);
      route(row);
    }
    return out.count > 0 ? Poll::rows : Poll::working;
  }

  Poll read_columns(RowSpan& out) {
    parser_->reset();
    out = {.rows = rows_.data(), .count = columns_->read(*parser_, rows_.data(), step_rows_)};
    for (uint32_t i = 0; i < out.count; ++i) route(out.rows + (i * layout_.stride));
    return out.count > 0 ? Poll::rows : Poll::done;
  }

  void route(std::byte* row) const {
    const uint32_t link = spec_.to_first_node ? 0
                          : spec_.key_fields.empty()
                              ? route_spread
                              : row_placement(layout_, spec_.key_fields, row);
    store(row, RowHeader{.hash = 0, .link = link});
  }

  const CopySpec& spec_;
  const CopyPart& part_;
  const RowLayout& layout_;
  const FileAccess& files_;
  MemoryTracker& memory_;
  uint32_t step_rows_;
  uint64_t share_start_;
  uint64_t share_end_;
  std::optional<LineReader> reader_;
  std::optional<ColumnReader> columns_;  ///< in its place
  std::optional<RowParser> parser_;
  Block rows_;
  /// This node's first bad line, held back while it checks the lines before its share.
  std::optional<SqlError> later_error_;
};

class CopyReader final : public Operator {
 public:
  CopyReader(const CopySpec& spec, const RowLayout& layout, uint32_t node, FileAccess files,
             MemoryTracker& memory)
      : spec_(spec), layout_(layout), files_(std::move(files)), memory_(memory) {
    uint64_t bytes = 0;
    for (const CopyPart& part : spec.parts) bytes += bytes_of(part);
    if (spec.readers == 0) {
      share_end_ = bytes;
    } else if (node < spec.readers) {
      share_start_ = bytes * node / spec.readers;
      share_end_ = bytes * (node + 1) / spec.readers;
    }
  }

  Poll next(RowSpan& out) override {
    if (!reader_ && !open_next_part()) return Poll::done;
    try {
      const Poll poll = reader_->next(out);
      if (poll != Poll::done) return poll;
    } catch (SqlError& error) {
      if (error.code.starts_with("53")) throw;
      throw in_part(std::move(error), spec_.table_name, spec_.parts[next_part_ - 1].name);
    }
    reader_.reset();
    return Poll::working;
  }

  void close() override {
    reader_.reset();
    next_part_ = spec_.parts.size();
  }

 private:
  bool open_next_part() {
    while (!reader_ && next_part_ < spec_.parts.size()) {
      const CopyPart& part = spec_.parts[next_part_++];
      const uint64_t start = std::exchange(passed_bytes_, passed_bytes_ + bytes_of(part));
      const auto offset_of = [&](uint64_t border) {
        return part.lines.start_offset + (std::clamp(border, start, passed_bytes_) - start);
      };
      if (offset_of(share_start_) == offset_of(share_end_)) continue;
      reader_.emplace(spec_, part, offset_of(share_start_), offset_of(share_end_), layout_, files_,
                      memory_);
    }
    return reader_.has_value();
  }

  const CopySpec& spec_;
  const RowLayout& layout_;
  FileAccess files_;
  MemoryTracker& memory_;
  // These count the bytes of all the parts.
  uint64_t share_start_ = 0;
  uint64_t share_end_ = 0;
  uint64_t passed_bytes_ = 0;
  size_t next_part_ = 0;
  std::optional<PartReader> reader_;
};

}  // namespace

std::unique_ptr<Operator> make_copy_reader(const CopySpec& spec, const RowLayout& layout,
                                           uint32_t node, FileAccess files, MemoryTracker& memory) {
  return std::make_unique<CopyReader>(spec, layout, node, std::move(files), memory);
}

}  // namespace hotshard
