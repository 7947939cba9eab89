#include "catalog/objects.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "catalog/constraints.h"

namespace hotshard {
namespace {

bool has_any_in(const auto& objects, const std::string& schema) {
  const auto first = objects.lower_bound({schema, ""});
  return first != objects.end() && first->first.schema == schema;
}

bool is_unchanged(const auto& objects, const auto& entry) {
  const auto found = objects.find(entry.first);
  return found != objects.end() && found->second == entry.second;
}

bool relies_on(const Catalog& catalog, const Column& column, uint32_t oid) {
  for (const Column* at = &column; at != nullptr;) {
    if (at->domain == oid || names_object(at->default_sources, oid)) return true;
    const Domain* domain = with_oid(catalog.domains, at->domain);
    at = domain != nullptr ? &domain->base : nullptr;
  }
  return false;
}

/// Whether something that has changed since `base` uses the object.
bool has_new_user(const Catalog& base, const Catalog& now, uint32_t oid) {
  for (const auto& entry : now.tables) {
    if (is_unchanged(base.tables, entry)) continue;
    const Table& table = *entry.second;
    if (table.materialized && names_object(table.materialized->sources, oid)) return true;
    for (const ConstraintPointer& constraint : table.constraints) {
      if (names_object(constraint->sources, oid)) return true;
    }
    for (const Column& column : table.columns) {
      if (relies_on(now, column, oid)) return true;
    }
  }
  for (const auto& entry : now.views) {
    if (!is_unchanged(base.views, entry) && names_object(entry.second->sources, oid)) return true;
  }
  for (const auto& entry : now.domains) {
    if (!is_unchanged(base.domains, entry) && relies_on(now, entry.second->base, oid)) return true;
  }
  return false;
}

}  // namespace

bool names_object(const std::vector<ViewSource>& sources, uint32_t oid) {
  return std::ranges::contains(sources, oid, &ViewSource::oid);
}

void require_populated(const Table& table) {
  if (table.is_populated) return;
  throw SqlError{"55000",
                 concat("materialized view \"", table.name.name, "\" has not been populated"), "",
                 "Use the REFRESH MATERIALIZED VIEW command."};
}

bool has_objects_in(const Catalog& catalog, const std::string& schema) {
  return has_any_in(catalog.sequences, schema) || has_any_in(catalog.domains, schema) ||
         has_any_in(catalog.functions, schema);
}

bool has_anything_in(const Catalog& catalog, const std::string& schema) {
  return has_any_in(catalog.tables, schema) || has_any_in(catalog.views, schema) ||
         has_objects_in(catalog, schema);
}

void retype_objects(Catalog& catalog, const FunctionRef<Type(Type)>& replace) {
  bool has_changed = false;
  const auto retype = [&](Type& type) {
    const Type old = std::exchange(type, replace(type));
    has_changed = has_changed || type != old;
  };
  for (auto& [name, stored] : catalog.domains) {
    Domain domain = *stored;
    retype(domain.base.type);
    if (std::exchange(has_changed, false))
      stored = std::make_shared<const Domain>(std::move(domain));
  }
  for (auto& [name, stored] : catalog.functions) {
    SqlFunctions functions = *stored;
    for (SqlFunction& function : functions.overloads) {
      for (FunctionSlot& slot : function.parameters) retype(slot.type);
      for (FunctionSlot& slot : function.results) retype(slot.type);
    }
    if (std::exchange(has_changed, false))
      stored = std::make_shared<const SqlFunctions>(std::move(functions));
  }
}

void separate_counters(Catalog& catalog) {
  for (auto& [name, sequence] : catalog.sequences) {
    auto own = std::make_shared<Sequence>(*sequence);
    own->counter = std::make_shared<SequenceCounter>(*own->counter);
    sequence = std::move(own);
  }
}

std::shared_ptr<const Catalog> after_commit(const Catalog& catalog, const std::string& schema) {
  std::shared_ptr<Catalog> after;
  std::vector<uint32_t> dropped;
  for (auto entry = catalog.tables.lower_bound({schema, ""});
       entry != catalog.tables.end() && entry->first.schema == schema; ++entry) {
    const Table& table = *entry->second;
    if (table.on_commit == OnCommit::preserve_rows ||
        (table.on_commit == OnCommit::delete_rows && table.records.empty()))
      continue;
    if (!after) after = std::make_shared<Catalog>(catalog);
    if (table.on_commit == OnCommit::drop) {
      dropped.push_back(table.oid);
      after->tables.erase(table.name);
      continue;
    }
    auto emptied = table.without_rows();
    emptied->statistics.reset();
    after->tables[table.name] = std::move(emptied);
  }
  for (size_t i = 0; i < dropped.size(); ++i) {
    for (const auto& [name, child] : catalog.tables) {
      if (std::ranges::contains(child->parents, dropped[i]) && after->tables.erase(name) > 0)
        dropped.push_back(child->oid);
    }
    for (const auto& [name, sequence] : catalog.sequences) {
      if (sequence->owner_table == dropped[i]) after->sequences.erase(name);
    }
    for (const auto& [name, view] : catalog.views) {
      if (names_object(view->sources, dropped[i]) && after->views.erase(name) > 0)
        dropped.push_back(view->oid);
    }
  }
  return after;
}

bool undermines(const Catalog& base, const Catalog& own, const Catalog& other) {
  std::vector<uint32_t> changed;
  for (const auto& entry : base.sequences) {
    if (!is_unchanged(own.sequences, entry) && !with_oid(own.sequences, entry.second->oid))
      changed.push_back(entry.second->oid);
  }
  for (const auto& entry : base.domains) {
    if (!is_unchanged(own.domains, entry)) changed.push_back(entry.second->oid);
  }
  for (const auto& entry : base.functions) {
    if (is_unchanged(own.functions, entry)) continue;
    for (const SqlFunction& function : entry.second->overloads) changed.push_back(function.oid);
  }
  for (const auto& [name, sequence] : other.sequences) {
    if (own.tables.contains(name) || own.views.contains(name)) {
      if (!base.sequences.contains(name) && !base.tables.contains(name) &&
          !base.views.contains(name))
        return true;
    }
  }
  for (const std::string& schema : base.schemas) {
    if (!own.schemas.contains(schema) && other.schemas.contains(schema) &&
        has_objects_in(other, schema) && !has_objects_in(base, schema))
      return true;
  }
  return std::ranges::any_of(changed, [&](uint32_t oid) { return has_new_user(base, other, oid); });
}

}  // namespace hotshard
