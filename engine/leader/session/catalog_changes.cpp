#include "leader/session/catalog_changes.h"

#include <algorithm>

namespace hotshard {
namespace {

/// Calls `note` with each entry that differs, and with null for a side that lacks it.
template <class Map>
void compare_entries(const Map& before, const Map& after, auto note) {
  using Entry = const typename Map::mapped_type*;
  auto old = before.begin();
  for (const auto& [name, entry] : after) {
    for (; old != before.end() && old->first < name; ++old) note(old->first, &old->second, Entry{});
    const Entry was = old != before.end() && old->first == name ? &old++->second : nullptr;
    if (was == nullptr || *was != entry) note(name, was, &entry);
  }
  for (; old != before.end(); ++old) note(old->first, &old->second, Entry{});
}

bool has_same_definition(Table before, const Table& after) {
  before.records = after.records;
  before.statistics = after.statistics;
  before.truncations = after.truncations;
  return before == after;
}

}  // namespace

CatalogChanges::CatalogChanges(const Catalog& before, const Catalog& after) {
  if (&before == &after) return;
  compare_entries(before.tables, after.tables, [&](const auto&, const auto* was, const auto* is) {
    if (was && is && has_same_definition(**was, **is)) return written.push_back(is->get());
    if (was) redefined.push_back(was->get());
    if (is) redefined.push_back(is->get());
  });
  compare_entries(before.sequences, after.sequences,
                  [&](const QualifiedName& name, const auto* was, const auto*) {
                    (was ? others : new_sequences).push_back(name);
                  });
  const auto note = [&](const QualifiedName& name, const auto*, const auto*) {
    others.push_back(name);
  };
  compare_entries(before.views, after.views, note);
  compare_entries(before.declared_types, after.declared_types, note);
  compare_entries(before.domains, after.domains, note);
  compare_entries(before.functions, after.functions, note);
  if (before.schemas != after.schemas || before.shard_map.nodes != after.shard_map.nodes)
    others.emplace_back();
}

bool CatalogChanges::are_within(std::string_view schema) const {
  const auto is_inside = [&](const QualifiedName& name) { return name.schema == schema; };
  return std::ranges::all_of(written, is_inside, &Table::name) &&
         std::ranges::all_of(redefined, is_inside, &Table::name) &&
         std::ranges::all_of(new_sequences, is_inside) && std::ranges::all_of(others, is_inside);
}

}  // namespace hotshard
