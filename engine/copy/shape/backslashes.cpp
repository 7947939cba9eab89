#include "copy/shape/backslashes.h"

#include <algorithm>

#include "copy/escapes.h"
#include "copy/line_reader.h"
#include "types/text/ascii.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

constexpr uint32_t window_bytes = 1U << 20U;
constexpr std::string_view cell_ends = "\t\r\n";

/// For a cell with a backslash that is not doubled: C:\new, \\server\temp or reports\new.txt.
bool is_path(std::string_view cell) {
  const bool drive =
      cell.size() > 3 && ascii::is_upper(cell[0]) && cell.substr(1, 2) == ":\\" && cell[3] != '\\';
  const bool relative = cell.starts_with(".\\") || cell.starts_with("..\\");
  const std::string_view ending = cell.substr(std::min(cell.rfind('.'), cell.size() - 1) + 1);
  const bool file_name = ending.size() >= 2 && ending.size() <= 4 &&
                         std::all_of(ending.begin(), ending.end(), ascii::is_letter) &&
                         cell.find_first_of(" @/") == cell.npos && !cell.contains("\\\\");
  const bool share = cell.size() > 2 && cell.starts_with("\\\\") && !cell.contains(' ') &&
                     ascii::is_letter(cell[2]);
  return drive || relative || file_name || share;
}

/// COPY TO writes CSV to a file of such a name, as spreadsheets do.
bool is_named_as_csv(std::string_view name) {
  std::string lower = lowered(name);
  if (lower.ends_with(".gz")) lower.resize(lower.size() - 3);
  return lower.ends_with(".csv") || lower.ends_with(".tsv");
}

}  // namespace

bool BackslashSurvey::step() {
  window_.resize(std::min<uint64_t>(window_bytes, file_->size - offset_));
  if (file_->access.read(file_->name, offset_, std::as_writable_bytes(std::span(window_))) !=
      window_.size())
    fail("58030", "the file became shorter while it was read");
  std::string_view text = window_;
  if (offset_ + text.size() < file_->size && text.find_last_of(cell_ends) != text.npos)
    text = text.substr(0, text.find_last_of(cell_ends) + 1);
  offset_ += text.size();
  for (size_t at = text.find('\\'); at != text.npos; at = text.find('\\')) {
    const size_t start = text.find_last_of(cell_ends, at) + 1;
    const size_t end = std::min(text.find_first_of(cell_ends, at), text.size());
    line_ += std::count(text.begin(), text.begin() + start, '\n');
    add_cell(text.substr(start, end - start));
    text.remove_prefix(end);
  }
  line_ += std::count(text.begin(), text.end(), '\n');
  return offset_ == file_->size;
}

void BackslashSurvey::add_cell(std::string_view cell) {
  const auto offer = [&](Example& example) {
    if (!example) example.offer(line_, cell.substr(0, valid_utf8_prefix(cell)));
  };
  if (cell == "\\N" || cell == "\\.") return offer(cell == "\\N" ? null_mark_ : doubled_);
  bool single = false;
  for (size_t at = cell.find('\\'); at != cell.npos; at = cell.find('\\', at + 2)) {
    const char next = at + 1 < cell.size() ? cell[at + 1] : ' ';
    single = single || next != '\\';
    offer(next == '\\'                                      ? doubled_
          : std::string_view("nrt").contains(next)          ? usual_escape_
          : std::string_view("bfvx01234567").contains(next) ? rare_escape_
                                                            : literal_);
  }
  if (single && is_path(cell)) offer(literal_);
}

bool BackslashSurvey::is_text_format(std::vector<std::string>& notices) const {
  const auto refuse = [&](const Example& example) {
    throw at_line({.code = "22P04",
                   .message = "cannot tell whether a backslash starts an escape",
                   .hint = "Add the option FORMAT text if it does, as in PostgreSQL's dumps, and "
                           "FORMAT auto if it is a plain character, as in a path."},
                  file_->table_name, example.line, {}, example.text);
  };
  if (literal_ && null_mark_) refuse(literal_);
  if (literal_) {
    notices.push_back(concat("backslashes, as in \"", literal_.text, "\" on line ", literal_.line,
                             ", were kept; FORMAT text reads them as escapes"));
    return false;
  }
  const bool as_csv = is_named_as_csv(file_->written_name);
  if (null_mark_) return true;
  if (doubled_ && !as_csv) return true;
  if (rare_escape_) refuse(rare_escape_);
  if (as_csv && (usual_escape_ || doubled_)) refuse(usual_escape_ ? usual_escape_ : doubled_);
  if (usual_escape_) {
    notices.push_back(concat("backslashes, as in \"", usual_escape_.text, "\" on line ",
                             usual_escape_.line, ", were read as escapes; FORMAT auto keeps them"));
  }
  return !as_csv;
}

}  // namespace hotshard
