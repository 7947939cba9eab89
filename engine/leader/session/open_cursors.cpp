#include "leader/session/open_cursors.h"

#include <utility>

#include "base/error.h"

namespace hotshard {

void OpenCursors::add(std::string name, Entry entry) {
  constexpr size_t max_cursors = 100;
  if (entries_.contains(name)) fail("42P03", concat("cursor \"", name, "\" already exists"));
  if (entries_.size() == max_cursors)
    fail("54000", concat("too many open cursors: the limit for a session is ", max_cursors));
  entries_.emplace(std::move(name), std::move(entry));
}

std::shared_ptr<Cursor> OpenCursors::find(const std::string& name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second.cursor;
}

std::shared_ptr<Cursor> OpenCursors::get(const std::string& name) const {
  if (std::shared_ptr<Cursor> cursor = find(name)) return cursor;
  fail("34000", concat("cursor \"", name, "\" does not exist"));
}

void OpenCursors::end_transaction(bool has_committed) {
  std::erase_if(entries_, [&](const auto& each) {
    return each.second.depth && !(has_committed && each.second.outlasts_transaction);
  });
  for (auto& [name, entry] : entries_) entry.depth.reset();
}

void OpenCursors::release_to(size_t savepoints) {
  for (auto& [name, entry] : entries_) {
    if (entry.depth > savepoints) entry.depth = savepoints;
  }
}

void OpenCursors::roll_back_to(size_t savepoints) {
  std::erase_if(entries_, [&](const auto& each) { return each.second.depth >= savepoints; });
}

}  // namespace hotshard
