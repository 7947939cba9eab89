#include "leader/copy/part_planner.h"

#include <algorithm>
#include <cmath>

#include "copy/escapes.h"
#include "copy/json_cells.h"
#include "copy/shape/column_names.h"
#include "copy/shape/sample.h"

namespace hotshard {
namespace {

std::string_view kind_name(const FileShape& shape) {
  if (!shape.types.empty()) return "Parquet or Arrow";
  return shape.lines.dialect.format == FileFormat::json ? "JSON" : "delimited text";
}

bool is_named_for_a_format(std::string_view name) {
  std::string lower = lowered(name);
  if (lower.ends_with(".gz")) lower.resize(lower.size() - 3);
  constexpr std::string_view endings[] = {".csv", ".tsv", ".json", ".jsonl", ".ndjson"};
  return std::ranges::any_of(endings, [&](auto ending) { return lower.ends_with(ending); });
}

}  // namespace

PartPlanner::PartPlanner(InputFile file, const Load& load, FileExaminer::StartColumn start_column,
                         uint64_t first_place)
    : file_(std::move(file)),
      load_(load),
      options_(load.options),
      start_column_(std::move(start_column)),
      first_place_(first_place) {
  find_file_shape();
}

bool PartPlanner::step() {
  if (!advance()) return false;
  notices_.insert(notices_.end(), shape_.notices.begin(), shape_.notices.end());
  if (examiner_) shape_.lines = examiner_->finish(notices_);
  if (load_.first == nullptr || is_blank(shape_) || kind_name(shape_) == kind_name(*load_.first))
    return true;
  throw SqlError{.code = "22P04",
                 .message = concat("the file is ", kind_name(shape_), ", but \"", load_.first_name,
                                   "\" is ", kind_name(*load_.first)),
                 .hint = "Pick the files of one format with a pattern, such as 'folder/*.csv'."};
}

bool PartPlanner::advance() {
  try {
    if (examiner_) return examiner_->step();
    return survey_ ? survey_backslashes() : start();
  } catch (const SqlError& error) {
    if (!may_quote_nothing(error)) throw;
    return examine_without_quotes(error);
  }
}

bool PartPlanner::is_unclear() const {
  const Dialect& dialect = shape_.lines.dialect;
  const bool has_one_line = static_cast<double>(file_.size) < 1.5 * shape_.mean_line_bytes;
  return dialect.lenient && dialect.format == FileFormat::csv && (shape_.doubt || has_one_line);
}

double PartPlanner::expected_rows() const {
  if (examiner_ && examiner_->rows() > 0 && shape_.types.empty())
    return static_cast<double>(examiner_->rows()) / examiner_->share_read();
  const auto bytes = static_cast<double>(shape_.lines.end_offset - shape_.lines.start_offset);
  return std::round(bytes / std::max(shape_.mean_line_bytes, 1.0));
}

bool PartPlanner::start() {
  if (options_.format) return true;
  if (!may_be_postgres_text()) return examine();
  survey_.emplace(file_);
  return false;
}

void PartPlanner::find_file_shape() {
  std::span<const std::string> names;
  if (load_.target != nullptr) {
    names = load_.target->names;
  } else if (load_.first != nullptr) {
    names = load_.first->header;
  }
  shape_ = find_shape(file_, options_, names);
  const Dialect& dialect = shape_.lines.dialect;
  if (load_.first != nullptr && dialect.lenient && dialect.format == FileFormat::csv &&
      !is_blank(shape_) && kind_name(shape_) == kind_name(*load_.first))
    follow_first_part();
}

/// A file that was cut into pieces has its header in the first one only.
void PartPlanner::follow_first_part() {
  const FileShape& first = *load_.first;
  if (shape_.header.empty()) {
    shape_.header = first.header;
    shape_.width = first.width;
  } else if (first.header.empty() && load_.target == nullptr && !shape_.doubt) {
    shape_.doubt = SqlError{
        .code = "22P04",
        .message =
            concat("the file seems to have a header, but \"", load_.first_name, "\" has none"),
        .hint = "Set the option HEADER to true if every file has one, and to false if none has."};
  }
}

/// What PostgreSQL's own COPY without options would load keeps its meaning, escapes and all.
bool PartPlanner::may_be_postgres_text() const {
  if (load_.has_options || load_.target == nullptr || !shape_.header.empty() ||
      shape_.byte_order_mark)
    return false;
  const Dialect& dialect = shape_.lines.dialect;
  return (dialect.format == FileFormat::csv &&
          (dialect.delimiter == '\t' || load_.target->names.size() == 1)) ||
         has_nested_values_as_text();
}

/// Their brackets and commas make lines of the text format look like JSON or CSV.
bool PartPlanner::has_nested_values_as_text() const {
  const CopyTarget& target = *load_.target;
  const auto is_nested = [&](uint32_t index) {
    const TypeId type = target.table->columns[index].type.id;
    return is_document(type) || type == TypeId::array || type == TypeId::record;
  };
  if (std::ranges::none_of(target.listed, is_nested) || is_named_for_a_format(file_.written_name))
    return false;
  const Sample sample = read_sample(file_, {file_.name, Dialect{}, 0, 1, file_.size}, 16);
  return !sample.error && std::ranges::all_of(sample.lines, [&](const Line& line) {
    return line.cells.size() == target.names.size();
  });
}

/// A lone column of JSON takes each object as it is, unless the first has a key for that column.
bool PartPlanner::has_whole_objects() const {
  const CopyTarget* target = load_.target;
  if (shape_.lines.dialect.format != FileFormat::json || options_.preview || target == nullptr ||
      target->names.size() != 1 || !is_document(target->type(0).id))
    return false;
  for (const Line& object : read_sample(file_, shape_.lines, 1).lines) {
    for (size_t key = 0; key < object.cells.size(); key += 2) {
      if (find_column(target->names, object.cells[key]) == 0) return false;
    }
  }
  return true;
}

bool PartPlanner::survey_backslashes() {
  if (!survey_->step()) return false;
  if (!survey_->is_text_format(notices_)) return examine();
  options_.format = FileFormat::text;
  find_file_shape();
  return true;
}

bool PartPlanner::examine(std::optional<SqlError> quote_fault) {
  if (shape_.doubt) throw SqlError(*shape_.doubt);
  if (has_whole_objects()) {
    shape_.lines.dialect.whole_objects = true;
    notices_.push_back(concat("each object is one value of column ", load_.target->names[0]));
    return true;
  }
  examiner_.emplace(file_, shape_, options_, start_column_, first_place_, std::move(quote_fault));
  return false;
}

/// Many programs write tab-separated values with no quoting at all.
bool PartPlanner::may_quote_nothing(const SqlError& error) const {
  return is_quote_fault(error) && !options_.quote && !options_.escape &&
         shape_.lines.dialect.delimiter == '\t';
}

bool PartPlanner::examine_without_quotes(const SqlError& fault) {
  examiner_.reset();
  options_.quote = no_quote;
  options_.delimiter = '\t';
  find_file_shape();
  const auto is_quoted = [](const std::string& name) {
    return name.starts_with('"') && name.ends_with('"');
  };
  if (std::ranges::any_of(shape_.header, is_quoted)) throw SqlError(fault);
  notices_.emplace_back(
      "the file's quotes do not pair up within its rows, so they are plain characters");
  return examine(fault);
}

}  // namespace hotshard
