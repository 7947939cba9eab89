#include "sql/constraint/declare.h"

#include <algorithm>
#include <utility>

#include "base/quoting.h"
#include "catalog/notes.h"
#include "sql/constraint/admission.h"
#include "sql/constraint/naming.h"
#include "sql/parse/tokens.h"
#include "sql/partition/family_alteration.h"

namespace hotshard::sql {
namespace {

/// One constraint as it was written, with the attributes that follow a column's.
struct Written {
  Constraint syntax;
  std::vector<std::string> columns;
};

bool is_key(const Constraint& syntax) {
  return syntax.contype == CONSTR_PRIMARY || syntax.contype == CONSTR_UNIQUE;
}

void apply_attribute(Constraint* owner, const Constraint& attribute) {
  const ConstrType type = attribute.contype;
  if (owner == nullptr || owner->contype == CONSTR_CHECK) {
    fail("42601",
         concat("misplaced ",
                type == CONSTR_ATTR_DEFERRABLE       ? "DEFERRABLE"
                : type == CONSTR_ATTR_NOT_DEFERRABLE ? "NOT DEFERRABLE"
                : type == CONSTR_ATTR_DEFERRED       ? "INITIALLY DEFERRED"
                                                     : "INITIALLY IMMEDIATE",
                " clause"),
         attribute.location);
  }
  if (type == CONSTR_ATTR_NOT_DEFERRABLE && owner->initdeferred)
    fail("42601", "constraint declared INITIALLY DEFERRED must be DEFERRABLE", attribute.location);
  owner->deferrable |= type == CONSTR_ATTR_DEFERRABLE || type == CONSTR_ATTR_DEFERRED;
  owner->initdeferred |= type == CONSTR_ATTR_DEFERRED;
}

void collect(const Node* element, std::vector<Written>& all) {
  if (tag_of(element) == T_Constraint) {
    const auto& syntax = as<Constraint>(element);
    all.push_back(
        {syntax, names_of(syntax.contype == CONSTR_FOREIGN ? syntax.fk_attrs : syntax.keys)});
  }
  if (tag_of(element) != T_ColumnDef) return;
  bool follows_one = false;
  for (const Constraint* syntax : Items<Constraint>(as<ColumnDef>(element).constraints)) {
    if (syntax->contype >= CONSTR_ATTR_DEFERRABLE) {
      apply_attribute(follows_one ? &all.back().syntax : nullptr, *syntax);
      continue;
    }
    follows_one =
        is_key(*syntax) || syntax->contype == CONSTR_CHECK || syntax->contype == CONSTR_FOREIGN;
    if (follows_one) all.push_back({*syntax, {as<ColumnDef>(element).colname}});
  }
}

KeyAction action_of(char code) {
  switch (code) {
    case FKCONSTR_ACTION_RESTRICT: return KeyAction::restrict_;
    case FKCONSTR_ACTION_CASCADE: return KeyAction::cascade;
    case FKCONSTR_ACTION_SETNULL: return KeyAction::set_null;
    case FKCONSTR_ACTION_SETDEFAULT: return KeyAction::set_default;
    default: return KeyAction::no_action;
  }
}

/// The text from one token up to another.
std::string text_between(const Tokens& tokens, size_t from, size_t to) {
  return {tokens[from].text.data(), tokens[to - 1].end() - tokens[from].offset};
}

/// Keeps the CREATE INDEX of a key, or else of the table's last index, for introspection.
void note_index(Definer& definer, const Table& table, const TableConstraint* key, std::string sql) {
  Note& note = edit_note(definer.catalog, table.oid,
                         key != nullptr ? NoteKey{NoteKind::index, key->number}
                                        : NoteKey{NoteKind::index, 0, table.indexes.back()});
  note.sql = std::move(sql);
  note.reads.clear();
  const Tokens tokens(note.sql);
  for (size_t at = tokens.find(0, {'('}); at < tokens.size(); ++at) {
    if (!tokens[at].is_name() || tokens[at - 1].is(':') || tokens[at + 1].is('(')) continue;
    if (const auto column = find_column(table, tokens[at].value()))
      note.reads.push_back({tokens[at].value(), table.columns[*column].storage_id});
  }
}

std::string quoted_list(std::vector<std::string> names) {
  for (std::string& name : names) name = always_quote(name);
  return concat('(', join(names, ", "), ')');
}

class Declarer {
 public:
  Declarer(Definer& definer, Table& table)
      : definer_(definer), table_(table), tokens_(definer.dialect.text) {}

  /// In PostgreSQL's order, which decides their names, and lets a table refer to its own key.
  void declare(std::vector<Written> all) {
    for (const ConstrType type :
         {CONSTR_CHECK, CONSTR_PRIMARY, CONSTR_UNIQUE, CONSTR_EXCLUSION, CONSTR_FOREIGN}) {
      for (Written& each : all) {
        if (each.syntax.contype != type) continue;
        if (is_key(each.syntax)) absorb_repeats(each, all);
        with_position(each.syntax.location, [&] { declare(each); });
      }
    }
  }

 private:
  [[nodiscard]] bool is_enforced(const Constraint& syntax, ConstraintKind kind) const {
    const auto& stated = definer_.dialect.enforcement;
    const auto found = stated.find(syntax.location);
    return found != stated.end() ? found->second : enforces(table_.warehouse, kind);
  }

  /// A key that one statement has twice is made once.
  void absorb_repeats(Written& key, std::vector<Written>& all) const {
    const auto traits = [&](const Constraint& syntax) {
      return std::tuple(syntax.deferrable, syntax.initdeferred, syntax.nulls_not_distinct,
                        length(syntax.including), is_enforced(syntax, ConstraintKind::unique));
    };
    for (Written& other : all) {
      if (&other == &key || other.syntax.contype != CONSTR_UNIQUE || other.columns.empty() ||
          other.columns != key.columns || traits(other.syntax) != traits(key.syntax))
        continue;
      if (key.syntax.conname == nullptr) key.syntax.conname = other.syntax.conname;
      other.syntax.contype = CONSTR_NULL;
    }
  }

  void declare(const Written& written) {
    const Constraint& syntax = written.syntax;
    const ConstraintKind kind = syntax.contype == CONSTR_CHECK     ? ConstraintKind::check
                                : syntax.contype == CONSTR_PRIMARY ? ConstraintKind::primary_key
                                : syntax.contype == CONSTR_FOREIGN ? ConstraintKind::foreign_key
                                                                   : ConstraintKind::unique;
    TableConstraint constraint{.kind = kind,
                               .name = std::string(view_of(syntax.conname)),
                               .is_enforced = is_enforced(syntax, kind),
                               .is_valid = !syntax.skip_validation,
                               .is_deferrable = syntax.deferrable,
                               .is_initially_deferred = syntax.initdeferred,
                               .nulls_match = syntax.nulls_not_distinct,
                               .is_inheritable = !syntax.is_no_inherit};
    if (syntax.contype == CONSTR_EXCLUSION) return exclude(std::move(constraint));
    if (kind == ConstraintKind::check) {
      const size_t open = tokens_.find(tokens_.at_offset(syntax.location), {'('});
      constraint.condition = text_between(tokens_, open + 1, tokens_.skip(open) - 1);
      return admit_constraint(definer_, table_, std::move(constraint), {});
    }
    if (syntax.indexname != nullptr) return adopt_index(std::move(constraint), syntax.indexname);
    for (const uint32_t id : storage_ids(table_, written.columns, kind))
      constraint.parts.push_back({id});
    if (kind == ConstraintKind::foreign_key && !refer(constraint, syntax)) return;
    std::vector<std::string> name_parts = written.columns;
    for (std::string& name : names_of(syntax.including)) {
      column_index(table_, name);
      name_parts.push_back(std::move(name));
    }
    admit_constraint(definer_, table_, std::move(constraint), name_parts);
    if (syntax.including == nullptr) return;
    note_index(definer_, table_, table_.constraints.back().get(),
               concat("CREATE INDEX ON t ", quoted_list(written.columns), " INCLUDE ",
                      quoted_list(names_of(syntax.including))));
  }

  void exclude(TableConstraint constraint) {
    if (!constraint.is_enforced) return definer_.notice("EXCLUDE is not enforced");
    const std::string_view obstacle = "an EXCLUDE constraint is not supported";
    if (!is_restoring_dump(definer_.context.settings))
      throw SqlError{"0A000", std::string(obstacle), "", "Declare the constraint NOT ENFORCED."};
    constraint.kind = ConstraintKind::check;
    constraint.is_enforced = false;
    constraint.obstacle = obstacle;
    admit_constraint(definer_, table_, std::move(constraint), {});
  }

  static std::vector<uint32_t> storage_ids(const Table& table, std::span<const std::string> names,
                                           ConstraintKind kind) {
    std::vector<uint32_t> ids;
    for (const std::string& name : names) {
      const uint32_t id = table.columns[column_index(table, name)].storage_id;
      if (kind != ConstraintKind::foreign_key && std::ranges::contains(ids, id)) {
        fail("42701",
             concat("column ", quoted(name), " appears twice in ",
                    kind == ConstraintKind::unique ? "unique" : "primary key", " constraint"));
      }
      ids.push_back(id);
    }
    return ids;
  }

  /// USING INDEX. The key keeps its number, by which foreign keys know it.
  void adopt_index(TableConstraint key, const std::string& name) {
    auto& all = table_.constraints;
    const auto found = std::ranges::find_if(
        all, [&](const ConstraintPointer& each) { return each->is_key() && each->name == name; });
    if (found == all.end() && !std::ranges::contains(table_.indexes, name))
      fail("42704", concat("index ", quoted(name), " does not exist"));
    if (found == all.end()) fail("42809", concat(quoted(name), " is not a unique index"));
    const ConstraintPointer index = std::exchange(*found, nullptr);
    if (!index->is_index)
      fail("55000", concat("index ", quoted(name), " is already associated with a constraint"));
    if (!index->condition.empty()) fail("42809", concat(quoted(name), " is a partial index"));
    if (!index->is_plain()) fail("42809", concat("index ", quoted(name), " contains expressions"));
    key.parts = index->parts;
    key.nulls_match = index->nulls_match;
    key.is_enforced = index->is_enforced;
    if (key.name.empty()) key.name = name;
    const auto place = all.erase(found) - all.begin();
    const auto to_validate = definer_.command.to_validate;
    admit_constraint(definer_, table_, std::move(key), {});
    definer_.command.to_validate = to_validate;
    auto admitted = std::make_shared<TableConstraint>(*all.back());
    admitted->number = index->number;
    all.pop_back();
    all.insert(all.begin() + place, std::move(admitted));
  }

  /// False for one that is not enforced and names no table, as in the DDL of one pasted table.
  bool refer(TableConstraint& key, const Constraint& syntax) {
    const QualifiedName written = written_name(definer_.context, *syntax.pktable);
    const bool is_own = written.name == table_.name.name &&
                        (written.schema.empty() || written.schema == table_.name.schema);
    if (!is_own && !key.is_enforced && !definer_.search_path().find(written)) {
      definer_.notice("REFERENCES is not enforced");
      return false;
    }
    const std::shared_ptr<const Table> other =
        is_own ? nullptr : definer_.search_path().table(written, syntax.location);
    const Table& referenced = is_own ? table_ : *other;
    key.reference = {
        .table = referenced.oid,
        .columns = storage_ids(referenced, names_of(syntax.pk_attrs), ConstraintKind::foreign_key),
        .on_delete = action_of(syntax.fk_del_action),
        .on_update = action_of(syntax.fk_upd_action),
        .reset_on_delete =
            storage_ids(table_, names_of(syntax.fk_del_set_cols), ConstraintKind::foreign_key),
        .matches_full = syntax.fk_matchtype == FKCONSTR_MATCH_FULL};
    if (key.is_enforced || key.reference.columns.empty()) {
      const ConstraintPointer target =
          referenced_key(referenced, key.reference.columns, key.is_enforced);
      if (!target) {
        definer_.notice("REFERENCES is not enforced");
        return false;
      }
      if (key.reference.columns.empty()) key.reference.columns = target->columns();
      if (key.is_enforced) key.obstacle = target->obstacle;
      key.is_enforced = key.is_enforced && target->is_enforced;
      if (key.is_enforced) key.reference.key = target->number;
    }
    if (key.reference.columns.size() != key.parts.size())
      fail("42830", "number of referencing and referenced columns for foreign key disagree");
    if (key.is_enforced) check_reference(key, referenced);
    return true;
  }

  /// The key on exactly these columns, or with none the primary key.
  static ConstraintPointer referenced_key(const Table& table, const std::vector<uint32_t>& columns,
                                          bool is_needed) {
    ConstraintPointer best;
    const auto worth = [](const ConstraintPointer& key) {
      return key ? 1 + int{key->is_enforced} + (2 * int{!key->is_deferrable}) : 0;
    };
    for (const ConstraintPointer& key : table.constraints) {
      const bool matches = columns.empty()
                               ? key->kind == ConstraintKind::primary_key
                               : key->is_key() && key->is_plain() &&
                                     std::ranges::is_permutation(key->columns(), columns);
      if (matches && worth(key) > worth(best)) best = key;
    }
    if (!is_needed || (best && !best->is_deferrable)) return best;
    const std::string whose = concat(" for referenced table ", quoted(table.name.name));
    if (best) {
      fail("55000", concat("cannot use a deferrable ",
                           columns.empty() ? "primary key" : "unique constraint", whose));
    }
    if (columns.empty()) fail("42704", "there is no primary key" + whose);
    fail("42830", "there is no unique constraint matching given keys" + whose);
  }

  void check_reference(TableConstraint& key, const Table& referenced) const {
    const std::string_view temporary = definer_.context.temporary_schema;
    const std::string_view kind = table_.name.schema == temporary ? "temporary" : "permanent";
    if ((table_.name.schema == temporary) != (referenced.name.schema == temporary))
      fail("42P16",
           concat("constraints on ", kind, " tables may reference only ", kind, " tables"));
    if (referenced.on_commit > table_.on_commit)
      unsupported("a foreign key to a table that ON COMMIT empties or drops, from one that stays");
    if (referenced.materialized)
      fail("42809",
           concat("referenced relation ", quoted(referenced.name.name), " is not a table"));
    const Reference& reference = key.reference;
    const std::vector<uint32_t> columns = key.columns();
    for (const uint32_t id : reference.reset_on_delete) {
      if (std::ranges::contains(columns, id)) continue;
      fail("42P10", concat("column ", quoted(stored_column_name(table_, id)),
                           " referenced in ON DELETE SET action must be part of foreign key"));
    }
    const bool sets_on_update = reference.on_update >= KeyAction::cascade;
    for (const uint32_t id : columns) {
      if (!table_.columns[stored_column_index(table_, id)].generated ||
          (!sets_on_update && reference.on_delete <= KeyAction::cascade))
        continue;
      fail("42601", concat("invalid ", sets_on_update ? "ON UPDATE" : "ON DELETE",
                           " action for foreign key constraint containing generated column"));
    }
    TableConstraint named = key;
    if (named.name.empty()) {
      std::vector<std::string> names;
      for (const uint32_t id : columns) names.push_back(stored_column_name(table_, id));
      named.name = make_up_name(definer_, table_, names, "fkey");
    }
    require_comparable(definer_, table_, named, referenced);
    // A dump adds its foreign keys after its rows, of which this may be a sample.
    if (definer_.context.settings.session_replication_role == Settings::ReplicationRole::replica &&
        table_.row_count() > 0 && std::exchange(key.is_valid, false))
      definer_.notice(
          "REFERENCES is added as NOT VALID, since session_replication_role is replica");
  }

  Definer& definer_;
  Table& table_;
  Tokens tokens_;
};

/// Takes the text of the index's expressions and of its WHERE from the statement.
void read_index_sql(const Definer& definer, const IndexStmt& syntax, TableConstraint& key) {
  const Tokens tokens(definer.dialect.text);
  const size_t open = tokens.find(tokens.at_offset(syntax.relation->location), {'('});
  size_t at = open + 1;
  for (size_t i = 0; i < key.parts.size(); ++i, at = tokens.find(at, {',', ')'}) + 1) {
    if (Items<IndexElem>(syntax.indexParams)[i]->name != nullptr) continue;
    const size_t group = tokens.find(at, {'(', ',', ')'});
    key.parts[i].sql = text_between(tokens, at, tokens[group].is('(') ? tokens.skip(group) : group);
  }
  if (syntax.whereClause == nullptr) return;
  for (at = open; tokens[at].kind != TokenKind::word || tokens[at].value() != "where";)
    at = tokens.skip(at);
  key.condition = text_between(tokens, at + 1, tokens.find(at, {';'}));
}

}  // namespace

void declare_constraints(Definer& definer, Table& table, const List* elements) {
  std::vector<Written> all;
  for (const Node* element : Items(elements)) collect(element, all);
  if (!all.empty()) Declarer(definer, table).declare(std::move(all));
}

void declare_constraints(Definer& definer, Table& table, const Node* element) {
  std::vector<Written> all;
  collect(element, all);
  if (!all.empty()) Declarer(definer, table).declare(std::move(all));
}

void create_index(Definer& definer, const IndexStmt& syntax) {
  const int32_t position = syntax.relation->location;
  Table table =
      *definer.search_path().table(written_name(definer.context, *syntax.relation), position);
  TableConstraint key{.kind = ConstraintKind::unique,
                      .name = std::string(view_of(syntax.idxname)),
                      .is_enforced = enforces(table.warehouse, ConstraintKind::unique),
                      .is_index = true,
                      .nulls_match = syntax.nulls_not_distinct};
  std::vector<std::string> names;
  for (const IndexElem* element : Items<IndexElem>(syntax.indexParams)) {
    const bool is_column = element->name != nullptr;
    names.push_back(is_column ? element->name : column_name_of(element->expr));
    if (names.back() == "?column?") names.back() = "expr";
    key.parts.push_back(
        {is_column ? table.columns[column_index(table, element->name, position)].storage_id : 0});
  }
  for (const IndexElem* element : Items<IndexElem>(syntax.indexIncludingParams))
    names.emplace_back(view_of(element->name));
  if (key.name.empty()) key.name = make_up_name(definer, table, names, "idx");
  if (is_relation_name_taken(definer, table, key.name)) {
    const std::string message = concat("relation ", quoted(key.name), " already exists");
    if (!syntax.if_not_exists) fail("42P07", message);
    return definer.notice(message + ", skipping");
  }
  if (syntax.unique) {
    read_index_sql(definer, syntax, key);
    admit_constraint(definer, table, std::move(key), {});
  } else {
    definer.notice("the index is not built");
    table.indexes.push_back(std::move(key.name));
  }
  note_index(definer, table, syntax.unique ? table.constraints.back().get() : nullptr,
             definer.dialect.text);
  const auto before = definer.catalog.tables.at(table.name);
  definer.store(std::move(table));
  if (syntax.unique) pass_on_constraints(definer, before, syntax.relation->inh);
}

void require_comparable(const Definer& definer, const Table& table, const TableConstraint& key,
                        const Table& referenced) {
  Binder binder(definer.context, definer.catalog);
  for (size_t i = 0; i < key.parts.size(); ++i) {
    const Column& own = table.columns[stored_column_index(table, key.parts[i].storage_id)];
    const Column& other =
        referenced.columns[stored_column_index(referenced, key.reference.columns[i])];
    const TypeId from = own.type.id;
    const TypeId to = other.type.id;
    const bool is_one_family = (is_integer(from) && is_integer(to)) ||
                               (is_float(from) && is_float(to)) ||
                               (is_timestamp(from) && casts_implicitly(to, from));
    if (is_one_family ||
        binder.build.try_cast(binder.build.null(own.type), other.type, CastContext::implicit))
      continue;
    throw SqlError{"42804",
                   concat("foreign key constraint ", quoted(key.name), " cannot be implemented"),
                   concat("Key columns ", quoted(own.name), " and ", quoted(other.name),
                          " are of incompatible types: ", standard_name(from), " and ",
                          standard_name(to), '.')};
  }
}

}  // namespace hotshard::sql
