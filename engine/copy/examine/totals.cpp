#include "copy/examine/totals.h"

#include <algorithm>
#include <cmath>

#include "copy/total_labels.h"
#include "copy/words.h"
#include "types/parse.h"
#include "types/text/ascii.h"

namespace hotshard {
namespace {

constexpr size_t label_cells = 3;
constexpr size_t seen_slots = 1U << 20U;
constexpr size_t max_open_groups = 256;
constexpr size_t max_unproven_rows = 1000;
/// A column with this many words before its first number is not summed.
constexpr uint32_t max_words = 100;
constexpr double float_error = 1e-13;

size_t slot_of(std::string_view word) {
  uint32_t hash = 0;
  for (const char byte : word) hash = (hash + ascii::to_lower(byte)) * 0x9E3779B1U;
  return (hash >> 12U) % seen_slots;
}

double half_unit(uint32_t scale) {
  double half = 0.5;
  for (; scale > 0; --scale) half *= 0.1;
  return half;
}

/// 3 for 12.50 and for 12,500.
uint64_t significant_digits(double value, uint32_t scale) {
  auto digits =
      static_cast<uint64_t>(std::min(std::round(std::abs(value) / half_unit(scale) / 2), 1e18));
  while (digits > 0 && digits % 10 == 0) digits /= 10;
  uint64_t count = 0;
  for (; digits > 0; digits /= 10) ++count;
  return count;
}

}  // namespace

std::optional<RowLabel> find_row_label(std::span<const Cell> cells) {
  size_t filled = 0;
  bool after_word = false;
  for (size_t column = 0; column < cells.size() && filled < label_cells; ++column) {
    const std::string_view text = cells[column].text();
    if (text.empty() || (!ascii::is_letter(text[0]) && means_missing(text))) continue;
    ++filled;
    if (ascii::is_digit(text.front()) && ascii::is_digit(text.back())) continue;
    const std::optional<std::string_view> other_words = find_total_label(text);
    const auto is_empty = [](const Cell& cell) { return cell.size == 0; };
    // In a full row, a later cell that only holds the word is a description.
    if (other_words &&
        (other_words->empty() || !after_word || std::any_of(cells.begin(), cells.end(), is_empty)))
      return RowLabel{column, *other_words};
    after_word = true;
  }
  return std::nullopt;
}

void refuse_unclear_totals(const Totals& totals, std::string_view table) {
  const Example& example = totals.mixed  ? totals.unproven
                           : totals.lone ? totals.lone
                                         : totals.rounded;
  if (!example) return;
  throw at_line(
      {.code = "22P04",
       .message =
           totals.mixed ? concat("line ", totals.first.line,
                                 " is a total of other rows, but this line has a total's label and "
                                 "not their sums")
           : totals.lone
               ? "this line has a total's label and the sum of a few rows, but other rows follow it"
               : "this line has a total's label, and nearly the sums of other rows",
       .hint = "Set the option KEEP_TOTALS (keepTotals in importFile) to false to leave out the "
               "lines that add up, or nearly do, or to true to load them all."},
      table, example.line, {}, example.text);
}

TotalFinder::TotalFinder(const InputFile& file, const FileShape& shape, uint32_t window_bytes,
                         MemoryTracker& memory)
    : reader_(shape.lines, window_bytes, file.access.read, memory),
      columns_(shape.width),
      origin_{std::vector<Readings<Sum>>(shape.width)},
      now_(origin_),
      before_labelled_(origin_),
      starts_{origin_},
      seen_(seen_slots) {
  for (size_t index = 0; index < std::min(shape.header.size(), columns_.size()); ++index) {
    seen_[slot_of(shape.header[index])] = true;
    columns_[index].is_key = is_key_name(shape.header[index]);
  }
}

bool TotalFinder::step(uint32_t most_cells) {
  for (uint32_t count = 0; count < most_cells; count += reader_.cells().size() + 1) {
    if (!reader_.next()) return !reader_.refill();
    const auto cells = reader_.cells().first(std::min(reader_.cells().size(), columns_.size()));
    const std::optional<RowLabel> label = find_row_label(cells);
    if (!(label ? add_labelled(cells, *label) : add_mean(cells))) add_row(cells);
  }
  return false;
}

/// "Total sales" and "North Total" are labels, and "Total Recall" is a film.
bool TotalFinder::names_group(std::string_view words) const {
  if (const size_t blank = words.find(' ');
      blank != words.npos &&
      is_listed(" for of all in für de du des pour ", folded(words.substr(0, blank))))
    words.remove_prefix(blank + 1);
  if (words.empty() || words.starts_with("по ") || seen_[slot_of(words)]) return true;
  return (words.ends_with('s') && seen_[slot_of(words.substr(0, words.size() - 1))]) ||
         is_year(words) || is_unit(words) || is_column_name(words) ||
         is_listed(
             " all due net gross paid income expenses spend ttc ht netto brutto q1 q2 q3 q4 ytd ",
             folded(words));
}

auto TotalFinder::read_number(std::string_view text) -> Readings<std::optional<Number>> {
  Readings<std::optional<Number>> numbers;
  std::string_view rest = text;
  ascii::consume(rest, '-');
  const bool has_whole = !ascii::take_while(rest, ascii::is_digit).empty();
  const bool point = ascii::consume(rest, '.');
  const uint32_t scale = ascii::take_while(rest, ascii::is_digit).size();
  // Only a mark before three digits can be read in both ways.
  if (has_whole && rest.empty() && scale != 3) {
    if (const std::optional<double> value = parse_float8(text)) numbers[0] = {*value, scale};
    if (!point) numbers[1] = numbers[0];
    return numbers;
  }
  if (has_iso_date(text)) return numbers;
  for (const bool comma : {false, true}) {
    const std::optional<NumberShape> shape = respell_number(text, comma, respelled_);
    const std::optional<double> value = shape ? parse_float8(respelled_) : std::nullopt;
    if (value && std::isfinite(*value)) numbers[comma] = {*value, shape->scale, shape->unit == "%"};
  }
  return numbers;
}

void TotalFinder::add_row(std::span<const Cell> cells) {
  bool has_number = false;
  for (size_t index = 0; index < cells.size(); ++index) {
    const std::string_view text = cells[index].text();
    Column& column = columns_[index];
    if (index < label_cells) seen_[slot_of(text)] = true;
    if (text.empty() || column.words == max_words) continue;
    const auto numbers = read_number(text);
    for (const bool comma : {false, true}) {
      if (!numbers[comma]) continue;
      const auto [value, scale, percent] = *numbers[comma];
      Sum& sum = now_.sums[index][comma];
      sum = {sum.value + value, sum.magnitude + std::abs(value), sum.count + 1};
      const Range range = column.ranges[comma].value_or(Range{value, value});
      column.ranges[comma] = {std::min(range.least, value), std::max(range.most, value),
                              std::max(range.scale, scale)};
      has_number = true;
    }
    if (!column.ranges[0] && !column.ranges[1] && !means_missing(text)) ++column.words;
  }
  now_.rows += has_number;
  if (has_number) last_number_line_ = reader_.line();
}

auto TotalFinder::read_numbers(std::span<const Cell> cells)
    -> std::vector<Readings<std::optional<Number>>> {
  std::vector<Readings<std::optional<Number>>> numbers;
  numbers.reserve(cells.size());
  for (const Cell& cell : cells) numbers.push_back(read_number(cell.text()));
  return numbers;
}

void TotalFinder::set_aside(std::span<const Readings<std::optional<Number>>> numbers) {
  for (size_t index = 0; index < numbers.size(); ++index) {
    for (const bool comma : {false, true})
      before_labelled_.sums[index][comma].value -= numbers[index][comma].value_or(Number{}).value;
  }
}

/// False unless the row is called the average of all those above it, and is.
bool TotalFinder::add_mean(std::span<const Cell> cells) {
  if (now_.rows < 2 || !is_mean_label(cells[0].text())) return false;
  const auto numbers = read_numbers(cells);
  size_t means = 0;
  for (size_t index = 0; index < numbers.size(); ++index) {
    const auto fits = [&](bool comma) {
      return numbers[index][comma] && is_mean(*numbers[index][comma], now_.sums[index][comma]);
    };
    if (!numbers[index][0] && !numbers[index][1]) continue;
    if (!fits(false) && !fits(true)) return false;
    ++means;
  }
  if (means == 0) return false;
  mean_lines_.push_back(reader_.line());
  set_aside(numbers);
  return true;
}

/// False for a row whose label is only its name.
bool TotalFinder::add_labelled(std::span<const Cell> cells, const RowLabel& label) {
  Candidate candidate{.label_column = label.column,
                      .doubtful = !names_group(label.other_words),
                      .numbers = read_numbers(cells)};
  candidate.label.offer(reader_.line(), cells[label.column].text());
  candidate.named = std::ranges::any_of(cells.first(label.column), [&](const Cell& cell) {
    return kind_of(cell.text()) == ValueKind::text && !names_group(cell.text());
  });
  const bool has_number = std::ranges::any_of(
      candidate.numbers, [](const auto& numbers) { return numbers[0] || numbers[1]; });
  const auto closes = [&](const Mark& start) {
    return now_.rows > start.rows + 1 && adds_up(candidate, start, now_);
  };
  if (candidate.doubtful && !closes(origin_) && !closes(starts_.back())) return false;
  if (has_number) add_candidate(std::move(candidate));
  return true;
}

void TotalFinder::add_candidate(Candidate candidate) {
  if (now_.rows == 0 && !top_) top_ = candidate;
  const bool closes = closes_group(candidate);
  if (closes) {
    closing_.push_back(reader_.line());
  } else {
    starts_.resize(1);
  }
  set_aside(candidate.numbers);
  // Where so many do not add up, the label is a category, and only a grand total is still sought.
  if (!closes && labelled_.size() > closing_.size() + heading_lines_.size() + max_unproven_rows &&
      labelled_.size() > (closing_.size() + heading_lines_.size()) * 2)
    return;
  labelled_.push_back(candidate.label);
  if (starts_.size() == max_open_groups) starts_.erase(starts_.begin() + 1);
  starts_.push_back(now_);
  if (!top_) return;
  close_heading();
  heading_ = std::move(candidate);
  heading_start_ = now_;
}

/// Groups nest, so a total may cover several that have their own.
bool TotalFinder::closes_group(const Candidate& candidate) {
  for (size_t count = starts_.size(); count > 0; --count) {
    const Mark& start = starts_[count - 1];
    if (!adds_up(candidate, start, now_)) continue;
    has_long_group_ = has_long_group_ || now_.rows > start.rows + 1;
    if (start.rows == 0) closing_line_ = candidate.label.line;
    starts_.resize(count);
    return true;
  }
  // A company may be called Total, and count in the grand total like any other.
  if ((labelled_.empty() && mean_lines_.empty()) || !adds_up(candidate, before_labelled_, now_))
    return false;
  mean_lines_.clear();
  closing_.clear();
  has_long_group_ = true;
  closing_line_ = candidate.label.line;
  return true;
}

void TotalFinder::close_heading() {
  if (!heading_ || !adds_up(*heading_, heading_start_, now_)) return;
  heading_lines_.push_back(heading_->label.line);
  has_long_group_ = has_long_group_ || now_.rows > heading_start_.rows + 1;
}

bool TotalFinder::is_mean(const Number& number, const Sum& sum) {
  const auto count = static_cast<double>(sum.count);
  return sum.count > 0 && std::abs((number.value * count) - sum.value) <=
                              (sum.magnitude * float_error) + (count * half_unit(number.scale));
}

TotalFinder::Fit TotalFinder::fit(const Number& total, const Sum& sum, const Range& range) {
  const auto count = static_cast<double>(sum.count);
  const double gap = std::abs(total.value - sum.value);
  const double noise = sum.magnitude * float_error;
  // The total may be of numbers that were rounded for print. Their errors mostly cancel out.
  const bool whole_pair = range.scale == 0 && sum.count < 3;
  const double rounding =
      (total.scale < range.scale ? half_unit(total.scale) : 0) +
      (whole_pair ? 0 : half_unit(range.scale) * std::min(count, 1 + (2 * std::sqrt(count))));
  if (gap <= noise + std::min(rounding, std::abs(total.value) * 0.02)) {
    if (sum.magnitude == 0) return Fit::harmless;
    // Whole numbers may be exact counts, and then a sum that is nearly right is none.
    return range.scale == 0 && gap > noise ? Fit::near_sum : Fit::sum;
  }
  // A price or a rate has its mean there.
  if (is_mean(total, sum)) return Fit::harmless;
  if (total.value < range.least || total.value > range.most) return Fit::no;
  return total.percent ? Fit::harmless : Fit::in_range;
}

TotalFinder::Fit TotalFinder::fit_column(const Candidate& candidate, size_t index, bool comma,
                                         const Mark& from, const Mark& to) const {
  const Number& total = *candidate.numbers[index][comma];
  const std::optional<Range>& range = columns_[index].ranges[comma];
  const Sum& end = to.sums[index][comma];
  const Sum& start = from.sums[index][comma];
  const Sum sum{end.value - start.value, end.magnitude - start.magnitude, end.count - start.count};
  const bool counts =
      total.value == static_cast<double>(to.rows - from.rows) || (!range && total.value == 0);
  // Before the label come the row's number and the group's keys.
  const bool leads = index < candidate.label_column;
  const Fit least = counts || leads ? Fit::harmless : Fit::no;
  if (!range) return least;
  const Fit found = std::max(least, fit(total, sum, *range));
  // The row numbered 3 is no total of those numbered 1 and 2.
  const bool runs_on = leads && total.value == range->most + 1 &&
                       total.value - range->least == static_cast<double>(end.count);
  return runs_on || columns_[index].is_key ? std::min(found, Fit::harmless) : found;
}

bool TotalFinder::adds_up(const Candidate& candidate, const Mark& from, const Mark& to) {
  const uint64_t rows = to.rows - from.rows;
  size_t sums = 0;
  size_t near_sums = 0;
  uint64_t digits = 0;
  bool has_ratio = false;
  for (size_t index = 0; index < candidate.numbers.size() && rows > 0; ++index) {
    std::optional<Fit> best;
    for (const bool comma : {false, true}) {
      const std::optional<Number>& total = candidate.numbers[index][comma];
      if (!total) continue;
      const Fit found = fit_column(candidate, index, comma, from, to);
      best = std::max(best.value_or(Fit::no), found);
      if (found == Fit::sum && rows > 1) digits = significant_digits(total->value, total->scale);
    }
    if (best == Fit::no) return false;
    sums += best >= Fit::near_sum;
    near_sums += best == Fit::near_sum;
    has_ratio = has_ratio || best == Fit::in_range;
  }
  // Each further row, and each digit of the sum, makes a coincidence rarer.
  constexpr uint64_t telling_rows_and_digits = 5;
  const bool beyond_chance = sums > 1 || rows + digits >= telling_rows_and_digits;
  // A weighted mean cannot be checked, so beside one the sums must be beyond chance.
  if (sums == 0 || (has_ratio && !beyond_chance)) return false;
  if (!beyond_chance) chance_line_ = candidate.label.line;
  if ((candidate.doubtful || candidate.named) && (!beyond_chance || near_sums > 0))
    name_line_ = candidate.label.line;
  if (near_sums == sums) near_lines_.push_back(candidate.label.line);
  return true;
}

Totals TotalFinder::finish() {
  close_heading();
  Totals totals;
  const bool closes_file = closing_line_ > last_number_line_;
  if (closes_file) totals.closing_line = closing_line_;
  std::vector<uint64_t> outer;
  if (top_ && now_.rows > 1 && adds_up(*top_, origin_, now_)) outer.push_back(top_->label.line);
  if (closes_file) outer.push_back(closing_line_);

  std::vector<uint64_t>& lines = totals.lines;
  // One row that repeats the row before it may do so by chance.
  if (has_long_group_) lines = heading_lines_.size() > closing_.size() ? heading_lines_ : closing_;
  lines.insert(lines.end(), outer.begin(), outer.end());
  std::sort(lines.begin(), lines.end());
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  // So may a few among many, where Total is a category like any other.
  if (lines.size() * 2 <= labelled_.size()) lines = outer;
  // So may a name such as Total Recall, with nothing else to show for it.
  if (lines.size() == 1 && lines[0] == name_line_) return {};
  const bool lone = lines.size() == 1 && lines[0] == chance_line_ && outer.empty();
  totals.mixed = lines.size() > outer.size() && lines.size() < labelled_.size();
  std::sort(near_lines_.begin(), near_lines_.end());
  for (const Example& label : labelled_) {
    const bool is_total = std::binary_search(lines.begin(), lines.end(), label.line);
    (is_total ? totals.first : totals.unproven).offer(label.line, label.text);
    if (is_total && std::binary_search(near_lines_.begin(), near_lines_.end(), label.line))
      totals.rounded.offer(label.line, label.text);
  }
  if (lone) totals.lone = totals.first;
  if (!lines.empty()) lines.insert(lines.end(), mean_lines_.begin(), mean_lines_.end());
  std::sort(lines.begin(), lines.end());
  return totals;
}

}  // namespace hotshard
