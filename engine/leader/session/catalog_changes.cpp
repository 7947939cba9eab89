#include "leader/session/catalog_changes.h"

#include <algorithm>

#include "catalog/notes.h"
#include "types/definition.h"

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

bool uses_lasting_object(const Table& table) {
  const auto is_declared = [](const Column& column) {
    return column.domain != 0 || definition_of(column.type).oid != 0;
  };
  return !table.parents.empty() || std::ranges::any_of(table.columns, is_declared) ||
         std::ranges::any_of(table.constraints,
                             [](const ConstraintPointer& each) { return !each->sources.empty(); });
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
                    (was ? changed_sequences : new_sequences).push_back(name);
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
  if (before.notes == after.notes || !before.notes || !after.notes) return;
  compare_entries(
      before.notes->by_owner, after.notes->by_owner,
      [&](uint32_t owner, const auto* was, const auto* is) {
        // Owner 0 also gets the numbers of temporary schemas and of opaque types.
        const auto comments = [](const auto* notes) {
          std::string all;
          for (const Note& each : notes ? (*notes)->notes : std::vector<Note>())
            all += each.comment;
          return all;
        };
        if (owner == 0 ? comments(was) != comments(is) : !(*(is ? is : was))->is_temporary)
          has_lasting_notes = true;
      });
}

bool CatalogChanges::are_private_to(std::string_view schema) const {
  const auto is_inside = [&](const QualifiedName& name) { return name.schema == schema; };
  return !has_lasting_notes && std::ranges::all_of(written, is_inside, &Table::name) &&
         std::ranges::all_of(redefined,
                             [&](const Table* table) {
                               return is_inside(table->name) && !uses_lasting_object(*table);
                             }) &&
         std::ranges::all_of(new_sequences, is_inside) &&
         std::ranges::all_of(changed_sequences, is_inside) && others.empty();
}

}  // namespace hotshard
