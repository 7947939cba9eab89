#include "leader/session/plan_cache.h"

#include <algorithm>
#include <utility>

#include "catalog/constraints.h"
#include "leader/jobs/compiled_query.h"

namespace hotshard {
namespace {

constexpr size_t max_entries = 128;
/// A statement whose plan depends on its values must not push all others out.
constexpr size_t max_entries_of_key = 4;
/// A plan is linear in its text and values, so this bounds its memory.
constexpr size_t max_text_bytes = 16 * 1024;

/// Plans that never name it may have been made with it in mind.
bool is_tied_to_others(const Table& table) {
  return !table.parents.empty() ||
         std::ranges::any_of(table.constraints, [](const ConstraintPointer& constraint) {
           return constraint->reference.table != 0;
         });
}

bool has_same_type(const Parameter& a, const Parameter& b) {
  return a.type == b.type && a.declared_oid == b.declared_oid &&
         a.json.has_value() == b.json.has_value();
}

}  // namespace

ReadTable::ReadTable(const Table& table)
    : name(table.name), oid(table.oid), rows(table.row_count()) {
  for (const Column& column : table.columns) columns.push_back(table.summary(column));
}

bool ReadTable::holds_for(const Table& table) const {
  const auto is_within = [&](const Column& column, const ColumnSummary& planned) {
    const ColumnSummary now = table.summary(column);
    return (now.nulls == 0 || planned.nulls > 0) && now.bounds.min >= planned.bounds.min &&
           now.bounds.max <= planned.bounds.max;
  };
  return table.row_count() <= most_rows_served(rows) &&
         std::ranges::equal(table.columns, columns, is_within);
}

bool PlanSources::reads(uint32_t table) const {
  return reads_family || std::ranges::contains(scanned, table, &ReadTable::oid);
}

bool PlanSources::reads_written(const CatalogChanges& changes) const {
  return std::ranges::any_of(changes.written, [&](const Table* each) { return reads(each->oid); });
}

bool PlanSources::are_spoiled_by(const CatalogChanges& changes) const {
  const auto is_sought = [&](const QualifiedName& name) { return names.contains(name.name); };
  return !changes.others.empty() || !changes.changed_sequences.empty() ||
         std::ranges::any_of(changes.new_sequences, is_sought) ||
         (reads_family && reads_written(changes)) ||
         std::ranges::any_of(changes.redefined, [&](const Table* each) {
           return reads(each->oid) || is_sought(each->name) || is_tied_to_others(*each);
         });
}

bool PlanCache::Entry::has(const PlanKey& key) const {
  return sql == key.sql && is_execution == key.is_execution &&
         temporary_schema == key.temporary_schema &&
         std::ranges::equal(parameters, key.parameters, has_same_type) && settings == key.settings;
}

std::shared_ptr<CompiledQuery> PlanCache::find(const PlanKey& key, const Test& test) {
  for (auto entry = entries_.end(); entry != entries_.begin();) {
    if (!(*--entry)->has(key) || !test((*entry)->query, (*entry)->sources)) continue;
    std::rotate(entry, entry + 1, entries_.end());
    return entries_.back()->query;
  }
  return nullptr;
}

void PlanCache::add(const PlanKey& key, PlanSources sources, std::shared_ptr<CompiledQuery> query) {
  size_t bytes = key.sql.size();
  for (const Parameter& parameter : key.parameters) bytes += parameter.text.value_or("").size();
  if (bytes > max_text_bytes) return;
  const auto has_key = [&](const auto& entry) { return entry->has(key); };
  if (std::cmp_equal(std::ranges::count_if(entries_, has_key), max_entries_of_key))
    entries_.erase(std::ranges::find_if(entries_, has_key));
  if (entries_.size() == max_entries) entries_.erase(entries_.begin());
  entries_.push_back(
      std::make_unique<Entry>(std::string(key.sql), key.settings, std::string(key.temporary_schema),
                              std::vector(key.parameters.begin(), key.parameters.end()),
                              key.is_execution, std::move(sources), std::move(query)));
}

void PlanCache::note_commit(const Catalog& before, const Catalog& after) {
  if (entries_.empty()) return;
  const CatalogChanges changes(before, after);
  std::erase_if(entries_,
                [&](const auto& entry) { return entry->sources.are_spoiled_by(changes); });
  for (const auto& entry : entries_) {
    if (entry->sources.reads_written(changes)) entry->query->follows_writes = true;
  }
  release_rows();
}

void PlanCache::release_rows() {
  for (const auto& entry : entries_) {
    if (entry->query->follows_writes && entry->query.use_count() == 1) entry->query->release_rows();
  }
}

void PlanCache::drop_readers(uint32_t table) {
  std::erase_if(entries_, [&](const auto& entry) { return entry->sources.reads(table); });
}

}  // namespace hotshard
