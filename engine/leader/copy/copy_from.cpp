#include "leader/copy/copy_from.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "catalog/default_placement.h"
#include "leader/copy/copy_program.h"
#include "leader/copy/part_columns.h"
#include "leader/copy/part_planner.h"
#include "leader/copy/shared_columns.h"

namespace hotshard {
namespace {

Places places_of(const CopyRequest& request) {
  std::vector<std::string> names;
  for (const ListedFile& file : request.files) names.push_back(request.is_listing ? file.name : "");
  return {request.name.name, std::move(names)};
}

struct Part {
  std::optional<std::string> unpacked{};  ///< what the client made of it
  bool was_put_off = false;
  bool is_loaded = false;  ///< it has a line, or is the only file
  PartLayout layout{};
};

}  // namespace

class CopyPlanner::State {
 public:
  State(CopyRequest request, Settings settings, uint32_t nodes, FileAccess files)
      : request_(std::move(request)),
        settings_(std::move(settings)),
        nodes_(nodes),
        files_(std::move(files)),
        options_(parse_copy_options(request_.options, CopyDirection::from_file)),
        places_(places_of(request_)),
        parts_(request_.files.size()),
        waiting_(request_.files.size()) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
    if (request_.table) {
      target_.emplace(*request_.table, request_.columns, options_.header == true);
      if (!options_.names.empty() || !options_.types.empty() || !options_.key.empty() ||
          options_.replicated) {
        fail("42P07",
             concat("relation \"", request_.name.name,
                    "\" already exists, so its column names, types and key cannot be set"));
      }
    } else if (options_.format || request_.has_column_list) {
      throw SqlError{.code = "42P01",
                     .message = concat("relation \"", request_.name.name, "\" does not exist"),
                     .hint =
                         "COPY without a column list, and without options or with FORMAT auto, "
                         "creates the table."};
    }
  }

  Status step() {
    const size_t index = waiting_.front();
    try {
      if (!planner_) return open(index);
      if (planner_->step()) close(index);
    } catch (SqlError& error) {
      throw about(index, std::move(error));
    }
    return waiting_.empty() ? Status::done : Status::working;
  }

  [[nodiscard]] const std::string& packed_file() const {
    return request_.files[waiting_.front()].name;
  }

  void take_answer(const Request& answer) {
    if (answer.error) throw about(waiting_.front(), *answer.error);
    if (!answer.file.empty()) parts_[waiting_.front()].unpacked = answer.file;
  }

  CopyPlan take_plan() {
    CopyPlan plan{.table = request_.table};
    const FileShape& first = parts_[first_.value_or(0)].layout.shape;
    std::vector<std::string> column_notices;
    if (first.types.empty())
      settle_columns(shared_.all, options_, first.lines.dialect.delimiter, places_, column_notices);
    if (!target_) plan.table = new_table(first);
    std::vector<CopyPart> loaded;
    for (size_t index = 0; index < parts_.size(); ++index) {
      try {
        if (parts_[index].is_loaded) loaded.push_back(copy_part(index));
      } catch (SqlError& error) {
        throw about(index, std::move(error));
      }
    }
    plan.notices = part_notices();
    plan.notices.insert(plan.notices.end(), column_notices.begin(), column_notices.end());
    if (options_.preview) {
      plan.preview =
          describe_file(*plan.table, inferred_, shared_.all, preview_, first, plan.notices);
    } else {
      plan.program =
          copy_program(*plan.table, std::move(loaded), first.mean_line_bytes, settings_, nodes_);
    }
    return plan;
  }

  [[nodiscard]] const std::string& encoding() const { return options_.encoding; }

  [[nodiscard]] uint64_t examined_rows() const {
    return examined_rows_ + (planner_ && planner_->examiner() ? planner_->examiner()->rows() : 0);
  }

  /// The files that are still to be opened are taken to be like the others.
  [[nodiscard]] double expected_rows() const {
    const size_t opened = parts_.size() - waiting_.size() + (planner_ ? 1 : 0);
    const double rows = expected_rows_ + (planner_ ? planner_->expected_rows() : 0);
    return rows * (static_cast<double>(parts_.size()) / std::max<size_t>(opened, 1));
  }

 private:
  [[nodiscard]] SqlError about(size_t index, SqlError error) const {
    // A cancel or a timeout is about no file.
    if (error.code.starts_with("57")) return error;
    return in_part(std::move(error), request_.name.name, places_.part_name(index));
  }

  Status open(size_t index) {
    Part& part = parts_[index];
    const std::string& written = request_.files[index].name;
    const std::string& name = part.unpacked ? *part.unpacked : written;
    InputFile file(files_, name, written, request_.name.name);
    if (has_columns(file)) {
      if (!std::exchange(has_decoders_, true)) return Status::undecoded;
    } else if (!part.unpacked && options_.encoding != "utf-8") {
      return Status::packed;
    } else if (is_packed(file, options_.format.has_value())) {
      if (part.unpacked) unsupported("a packed file inside a gzip file");
      return Status::packed;
    }
    const PartPlanner::Load load{options_, !request_.options.empty(), target_ ? &*target_ : nullptr,
                                 first_ ? &parts_[*first_].layout.shape : nullptr,
                                 places_.part_name(first_.value_or(0))};
    planner_.emplace(
        std::move(file), load,
        [this](uint32_t column, std::string_view source) { return start_column(column, source); },
        Places::start_of(index));
    if (!first_ && waiting_.size() > 1 && planner_->is_unclear() &&
        !std::exchange(part.was_put_off, true)) {
      planner_.reset();
      waiting_.erase(waiting_.begin());
      waiting_.push_back(index);
    }
    return Status::working;
  }

  void close(size_t index) {
    Part& part = parts_[index];
    part.layout = {request_.files[index].keys, planner_->shape()};
    part.is_loaded = !request_.is_listing || !is_blank(part.layout.shape);
    if (part.is_loaded && !first_) first_ = index;
    for (const std::string& notice : planner_->notices()) add_notice(index, notice);
    expected_rows_ += planner_->expected_rows();
    if (const FileExaminer* examiner = planner_->examiner()) take_examined(part, *examiner);
    planner_.reset();
    waiting_.erase(waiting_.begin());
    if (!options_.preview) return;
    previewed_bytes_ += part.layout.shape.lines.end_offset;
    if (previewed_bytes_ <= preview_bytes || waiting_.empty()) return;
    preview_.complete = false;
    waiting_.clear();
  }

  void take_examined(Part& part, const FileExaminer& examiner) {
    const std::span<const ExaminedColumn> examined = examiner.columns();
    const size_t known = shared_.all.size();
    const std::vector<uint32_t> indexes = shared_.merge(examined);
    if (!target_ && known > 0 && !indexes.empty() && std::ranges::min(indexes) >= known) {
      throw SqlError{
          .code = "22P04",
          .message = "the file has no column in common with those before it",
          .hint = "Pick the files of one table with a pattern, such as 'folder/part-*'."};
    }
    part.layout.is_examined = true;
    for (size_t i = 0; i < examined.size(); ++i)
      part.layout.columns.push_back({examined[i].source, indexes[i], examined[i].force_null});
    examined_rows_ += examiner.rows();
    preview_.complete = preview_.complete && examiner.complete();
    for (const FileExaminer::Row& row : examiner.first_rows()) {
      if (preview_.rows.size() == preview_rows) break;
      FileExaminer::Row& shown = preview_.rows.emplace_back(shared_.all.size());
      for (size_t i = 0; i < row.size(); ++i) shown[indexes[i]] = row[i];
      previewed_parts_.push_back(waiting_.front());
    }
  }

  /// What earlier parts showed of the column, or else its declared type.
  ExaminedColumn start_column(uint32_t index, std::string_view source) {
    const FileShape& shape = planner_->shape();
    const ExaminedColumn* known = shared_.find(shape, index, source);
    if (index == 0) new_columns_ = 0;
    const uint32_t position =
        known != nullptr ? known - shared_.all.data() : shared_.all.size() + new_columns_++;
    const bool has_own_type = !target_ && index < shape.types.size();
    if (known != nullptr && !has_own_type) return *known;
    Type type;
    if (target_) {
      // By now the keys of JSON are not all known, but they go by name whatever the folders say.
      const CopyTarget target =
          shape.width > 0 && shape.header.empty()
              ? without_folder_columns(*target_, {request_.files[waiting_.front()].keys, shape})
              : *target_;
      const size_t found = target.find(shape, index, source);
      type = found < target.listed.size() ? target.type(found) : Type{TypeId::text};
    } else if (const auto stated = options_.types.find(position); stated != options_.types.end()) {
      type = type_named(stated->second);
    } else if (has_own_type) {
      type = type_named(shape.types[index]);
      if (known != nullptr) type = join_types(*known, type);
    }
    return {.guess = ColumnGuess(type, options_.date_order == DateOrder::year_first)};
  }

  Type join_types(const ExaminedColumn& column, Type type) {
    const Type before = column.guess.declared();
    const Type common = common_file_type(before, type);
    if (common != before) {
      add_notice(waiting_.front(),
                 concat("column ", column.label, " is ", type_name(type), ", and elsewhere ",
                        type_name(before), ", so it becomes ", type_name(common)));
    }
    return common;
  }

  std::shared_ptr<const Table> new_table(const FileShape& first) {
    for (const ListedFile& file : request_.files) {
      for (const FolderKey& key : file.keys) {
        if (shared_.all.empty() || key_columns_.contains(key.name)) continue;
        const auto stated = options_.types.find(shared_.all.size());
        key_columns_[key.name] = shared_.for_folder_key(
            key.name, stated != options_.types.end() ? type_named(stated->second)
                                                     : folder_key_type(request_.files, key.name));
      }
    }
    for (size_t row = 0; row < preview_.rows.size(); ++row) {
      preview_.rows[row].resize(shared_.all.size());
      for (const FolderKey& key : request_.files[previewed_parts_[row]].keys) {
        std::optional<std::string>& cell = preview_.rows[row][key_columns_.at(key.name)];
        if (!cell) cell = key.value;
      }
    }
    for (const auto* stated : {&options_.names, &options_.types}) {
      if (stated->empty() || stated->rbegin()->first < shared_.all.size()) continue;
      fail("42703", concat("the file has no column ", stated->rbegin()->first + 1));
    }
    TableForFile inferred = infer_table(request_.name, shared_.all, first, options_);
    inferred.table.warehouse = settings_.warehouse;
    if (!inferred.table.distribution_declared) place_by_default(inferred.table);
    inferred_ = std::move(inferred.columns);
    return std::make_shared<const Table>(std::move(inferred.table));
  }

  CopyPart copy_part(size_t index) {
    const PartLayout& layout = parts_[index].layout;
    std::vector<std::string> notices;
    CopyPart part = target_ ? fit_to_table(layout, *target_, options_, shared_.all, notices)
                            : fit_to_new_table(layout, inferred_, key_columns_, notices);
    part.name = places_.part_name(index);
    for (const std::string& notice : notices) add_notice(index, notice);
    if (!target_) return part;
    inferred_.resize(shared_.all.size());
    for (size_t i = 0; i < std::min(layout.columns.size(), part.columns.size()); ++i)
      inferred_[layout.columns[i].shared] = part.columns[i];
    return part;
  }

  void add_notice(size_t index, const std::string& text) {
    const auto [entry, is_new] = notice_indexes_.try_emplace(text, notices_.size());
    if (is_new) notices_.push_back({text, index});
    ++notices_[entry->second].parts;
  }

  /// What holds for several parts is told once.
  [[nodiscard]] std::vector<std::string> part_notices() const {
    std::vector<std::string> texts;
    for (const auto& [text, index, parts] : notices_) {
      const std::string& name = places_.part_name(index);
      const std::string others = parts > 1 ? concat(" and ", parts - 1, " more") : "";
      texts.push_back(name.empty() ? text : concat('"', name, '"', others, ": ", text));
    }
    return texts;
  }

  struct Notice {
    std::string text;
    size_t first_part = 0;
    size_t parts = 0;
  };

  CopyRequest request_;
  Settings settings_;
  uint32_t nodes_;
  FileAccess files_;
  bool has_decoders_ = false;
  CopyOptions options_;
  Places places_;
  std::optional<CopyTarget> target_;

  std::vector<Part> parts_;
  std::vector<size_t> waiting_;  ///< the first is the planner's
  std::optional<size_t> first_;  ///< the first that was read and had a line
  std::optional<PartPlanner> planner_;
  uint32_t new_columns_ = 0;  ///< of the planner's part
  uint64_t examined_rows_ = 0;
  double expected_rows_ = 0;

  SharedColumns shared_;
  std::vector<FileColumn> inferred_;  ///< where each shared column goes
  std::map<std::string, uint32_t> key_columns_;
  std::vector<Notice> notices_;
  std::map<std::string, uint32_t> notice_indexes_;

  FilePreview preview_;
  std::vector<size_t> previewed_parts_;  ///< by its row
  uint64_t previewed_bytes_ = 0;
};

CopyPlanner::CopyPlanner(CopyRequest request, const Settings& settings, uint32_t nodes,
                         FileAccess files)
    : state_(std::make_unique<State>(std::move(request), settings, nodes, std::move(files))) {}

CopyPlanner::~CopyPlanner() = default;

CopyPlanner::Status CopyPlanner::step() { return state_->step(); }
std::string CopyPlanner::packed_file() const { return state_->packed_file(); }
void CopyPlanner::take_answer(const Request& answer) { state_->take_answer(answer); }
CopyPlan CopyPlanner::take_plan() { return state_->take_plan(); }
uint64_t CopyPlanner::examined_rows() const { return state_->examined_rows(); }
double CopyPlanner::expected_rows() const { return state_->expected_rows(); }
std::string CopyPlanner::encoding() const { return state_->encoding(); }

}  // namespace hotshard
