#include "runtime/window/window_function.h"

#include <algorithm>

#include "base/error.h"

namespace hotshard {
namespace {

bool has_offset(const BoundSpec& bound) {
  return bound.kind == BoundKind::preceding || bound.kind == BoundKind::following;
}

std::optional<int64_t> read_count(const Field& field, const std::byte* row) {
  return field.is_null(row) ? std::nullopt : std::optional(load<int64_t>(row + field.offset));
}

uint64_t read_frame_offset(const BoundSpec& bound, bool is_end, const std::byte* row) {
  const std::optional<int64_t> rows = read_count(bound.rows, row);
  if (!rows || *rows < 0) {
    fail(rows ? "22013" : "22004", concat("frame ", is_end ? "ending" : "starting",
                                          " offset must not be ", rows ? "negative" : "null"));
  }
  return *rows;
}

double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

void WindowNeeds::add(const WindowCallSpec& spec) {
  using enum WindowKind;
  const WindowKind kind = spec.kind;
  const bool has_frame =
      kind == first_value || kind == last_value || kind == nth_value || kind == aggregate;
  const bool by_range = has_frame && spec.mode == FrameMode::range;
  peers_end |= kind == cume_dist || (by_range && spec.end.kind == BoundKind::current_row);
  const bool has_gap = has_frame && spec.exclusion != FrameExclusion::none;
  peers_end |= has_gap && spec.exclusion != FrameExclusion::current_row;
  peers_first |= peers_end || kind == rank || kind == dense_rank || kind == percent_rank ||
                 (by_range && spec.start.kind == BoundKind::current_row);
  later_rows |= kind != row_number && kind != rank && kind != dense_rank;
  cursors += kind == aggregate ? 2 : (has_frame || kind == lag || kind == lead ? 1 : 0);
  cursors += kind == aggregate && has_gap ? 2 : 0;
  cursors += spec.ignores_nulls ? ValueIndex::cursors - 1 : 0;
  for (const BoundSpec& bound : {spec.start, spec.end}) {
    cursors += by_range && has_offset(bound) ? 1 : 0;
  }
}

WindowFunction::WindowFunction(WindowState& window, const WindowCallSpec& spec, size_t memory_bytes)
    : window_(window), spec_(spec) {
  if (spec.kind == WindowKind::aggregate && !spec.counts_rows) {
    if (spec.exclusion != FrameExclusion::none) {
      memory_bytes /= 2;
      after_gap_ = std::make_unique<SlidingAggregate>(window, spec, memory_bytes);
    }
    aggregate_ = std::make_unique<SlidingAggregate>(window, spec, memory_bytes);
  } else if (spec.ignores_nulls) {
    values_ = std::make_unique<ValueIndex>(window, spec);
  }
}

void WindowFunction::prepare(RowSpan rows, uint32_t stride) {
  for (uint32_t i = 0; values_ != nullptr && i < rows.count; ++i) {
    values_->number(rows.rows + (size_t{i} * stride));
  }
}

void WindowFunction::start_partition() {
  first_.row = end_.row = window_.at.partition_first;
  tiles_.reset();
  forget_states();
}

void WindowFunction::forget_states() {
  if (aggregate_ != nullptr) {
    aggregate_->restart();
  }
  if (after_gap_ != nullptr) {
    after_gap_->restart();
  }
}

bool WindowFunction::evaluate(std::byte* row) {
  const WindowPosition& at = window_.at;
  const uint64_t first = at.partition_first;
  std::byte* result = row + spec_.result.offset;
  switch (spec_.kind) {
    case WindowKind::row_number: store(result, at.row - first + 1); break;
    case WindowKind::rank: store(result, at.peers_first - first + 1); break;
    case WindowKind::dense_rank: store(result, at.peer_groups); break;
    case WindowKind::percent_rank:
      store(result, ratio(at.peers_first - first, at.partition_end - first - 1));
      break;
    case WindowKind::cume_dist:
      store(result, ratio(at.peers_end - first, at.partition_end - first));
      break;
    case WindowKind::ntile: write_ntile(row); break;
    case WindowKind::lag:
    case WindowKind::lead: write_shifted(row); break;
    default: return evaluate_in_frame(row);
  }
  return true;
}

bool WindowFunction::evaluate_in_frame(std::byte* row) {
  if (!move_edge(first_, spec_.start, false, row) || !move_edge(end_, spec_.end, true, row)) {
    return false;
  }
  const RowRange frame{first_.row, end_.row};
  if (spec_.counts_rows) {
    uint64_t count = 0;
    for (const RowRange piece : pieces()) count += piece.end - std::min(piece.first, piece.end);
    store(row + spec_.result.offset, count);
  } else if (aggregate_ == nullptr) {
    write_nth(row);
  } else if (frame == last_frame_ && window_.previous != nullptr && after_gap_ == nullptr) {
    repeat_result(row);
  } else if (after_gap_ != nullptr ? aggregate_->evaluate(pieces(), *after_gap_, row)
                                   : aggregate_->evaluate(frame.first, frame.end, row)) {
    keep_result(row);
    last_frame_ = frame;
  } else {
    return false;
  }
  return true;
}

void WindowFunction::repeat_result(std::byte* row) const {
  const Field& result = spec_.result;
  copy_short(row + result.offset, window_.previous + result.offset, size_of(result.form));
  if (result.is_null(window_.previous)) write_null(row);
}

[[gnu::always_inline]] inline bool WindowFunction::move_edge(Edge& edge, const BoundSpec& bound,
                                                             bool is_end, const std::byte* row) {
  const WindowPosition& at = window_.at;
  if (bound.kind == BoundKind::unbounded_preceding) {
    edge.row = at.partition_first;
  } else if (bound.kind == BoundKind::unbounded_following) {
    edge.row = at.partition_end;
  } else if (spec_.mode == FrameMode::rows) {
    const uint64_t current = at.row + (is_end ? 1 : 0);
    const uint64_t rows = has_offset(bound) ? read_frame_offset(bound, is_end, row) : 0;
    edge.row = bound.kind == BoundKind::preceding
                   ? current - std::min(rows, current - at.partition_first)
                   : current + std::min(rows, at.partition_end - current);
  } else if (bound.kind == BoundKind::current_row) {
    edge.row = is_end ? at.peers_end : at.peers_first;
  } else {
    // A row at the bound is in the frame, so the end passes it and the start does not.
    const auto compare = window_.query.kernel<RowKernel>(bound.compare);
    const int32_t stop_at = is_end ? 1 : 0;
    while (edge.row < at.partition_end &&
           compare(&window_.frame.call, window_.rows.row(edge.cursor, edge.row), row) < stop_at) {
      ++edge.row;
      if (!window_.spend()) {
        return false;
      }
    }
  }
  return true;
}

FramePieces WindowFunction::pieces() const {
  const WindowPosition& at = window_.at;
  if (spec_.exclusion == FrameExclusion::none) {
    return {RowRange{first_.row, end_.row}};
  }
  const RowRange current{at.row, at.row + 1};
  const RowRange gap = spec_.exclusion == FrameExclusion::current_row
                           ? current
                           : RowRange{at.peers_first, at.peers_end};
  const bool keeps_current =
      spec_.exclusion == FrameExclusion::ties && first_.row <= at.row && at.row < end_.row;
  return {RowRange{first_.row, std::min(end_.row, gap.first)}, keeps_current ? current : RowRange{},
          RowRange{std::max(first_.row, gap.end), end_.row}};
}

std::optional<uint64_t> WindowFunction::find_nth(const FramePieces& frame, uint64_t nth,
                                                 bool from_end) {
  for (size_t i = 0; i < frame.size(); ++i) {
    const size_t index = from_end ? frame.size() - 1 - i : i;
    const RowRange rows = frame[index];
    if (rows.first >= rows.end) {
      continue;
    }
    // The current row's piece borrows the readers at the edges of the gap.
    const RowRange counts = values_ == nullptr
                                ? rows
                                : RowRange{values_->count_before(rows.first, index),
                                           values_->count_before(rows.end, index + 1)};
    if (nth > counts.end - counts.first) {
      nth -= counts.end - counts.first;
      continue;
    }
    const uint64_t target = from_end ? counts.end - nth : counts.first + nth - 1;
    return values_ == nullptr ? target : values_->find(target + 1, rows, cursor_);
  }
  return std::nullopt;
}

void WindowFunction::write_ntile(std::byte* row) {
  const WindowPosition& at = window_.at;
  if (!tiles_) {
    tiles_ = read_count(spec_.arguments[0], row);
    first_tiled_ = at.row;
  }
  if (!tiles_) {
    write_null(row);
    return;
  }
  if (*tiles_ <= 0) {
    fail("22014", "argument of ntile must be greater than zero");
  }
  // The first tiles take one row more than the others.
  const uint64_t rows = at.partition_end - at.partition_first;
  const uint64_t each = rows / *tiles_;
  const uint64_t larger = rows % *tiles_;
  const uint64_t index = at.row - first_tiled_;
  const uint64_t tile = index < larger * (each + 1) ? index / (each + 1) : (index - larger) / each;
  store(row + spec_.result.offset, tile + 1);
}

void WindowFunction::write_shifted(std::byte* row) {
  const WindowPosition& at = window_.at;
  const std::optional<int64_t> offset =
      spec_.arguments.size() > 1 ? read_count(spec_.arguments[1], row) : 1;
  if (!offset) {
    write_null(row);
    return;
  }
  // A target before the partition wraps round to a number far past it.
  uint64_t target = spec_.kind == WindowKind::lag ? at.row - *offset : at.row + *offset;
  if (values_ != nullptr && *offset != 0) {
    const bool looks_back = (spec_.kind == WindowKind::lag) == (*offset > 0);
    const FramePieces others = looks_back ? FramePieces{RowRange{at.partition_first, at.row}}
                                          : FramePieces{{{}, {}, {at.row + 1, at.partition_end}}};
    const auto distance = static_cast<uint64_t>(*offset);
    target = find_nth(others, *offset > 0 ? distance : 0 - distance, looks_back)
                 .value_or(at.partition_end);
  }
  if (target >= at.partition_first && target < at.partition_end) {
    write_argument(row, 0, window_.rows.row(cursor_, target));
  } else if (spec_.arguments.size() > 2) {
    write_argument(row, 2, row);
  } else {
    write_null(row);
  }
}

void WindowFunction::write_nth(std::byte* row) {
  const std::optional<int64_t> nth =
      spec_.kind == WindowKind::nth_value ? read_count(spec_.arguments[1], row) : 1;
  if (nth && *nth <= 0) {
    fail("22016", "argument of nth_value must be greater than zero");
  }
  const std::optional<uint64_t> target =
      nth ? find_nth(pieces(), *nth, spec_.kind == WindowKind::last_value) : std::nullopt;
  if (target) {
    write_argument(row, 0, window_.rows.row(cursor_, *target));
  } else {
    write_null(row);
  }
}

void WindowFunction::write_argument(std::byte* row, size_t argument, const std::byte* from) const {
  const Field& field = spec_.arguments[argument];
  if (field.is_null(from)) {
    write_null(row);
    return;
  }
  copy_short(row + spec_.result.offset, from + field.offset, size_of(field.form));
  keep_result(row);
}

void WindowFunction::write_null(std::byte* row) const {
  ensure(spec_.result.null_offset != 0, "a window result that can be NULL");
  row[spec_.result.null_offset] = std::byte{1};
}

/// The result may point into a state or a cursor's page, which later rows of the span change.
void WindowFunction::keep_result(std::byte* row) const {
  if (spec_.result.form != Form::bytes) {
    return;
  }
  const auto value = load<Bytes>(row + spec_.result.offset);
  if (value.size() > 0) {
    char* copy = window_.frame.context.allocate(value.size());
    copy_short(reinterpret_cast<std::byte*>(copy), reinterpret_cast<const std::byte*>(value.data()),
               value.size());
    store(row + spec_.result.offset, Bytes(copy, value.size()));
  }
}

}  // namespace hotshard
