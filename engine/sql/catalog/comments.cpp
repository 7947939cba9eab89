#include "sql/catalog/comments.h"

#include <algorithm>

#include "sql/catalog/inventory.h"
#include "sql/objects/functions.h"
#include "sql/objects/object_names.h"

namespace hotshard::sql {
namespace {

struct Subject {
  uint32_t owner = 0;
  NoteKey key{};
};

template <class Object>
const Object* find_named(const BindContext& context, const std::vector<Object>& objects,
                         const QualifiedName& written) {
  for (const QualifiedName& name : candidate_names(context, written)) {
    const auto found = std::ranges::find(objects, name, &Described::name);
    if (found != objects.end()) return &*found;
  }
  return nullptr;
}

class SubjectFinder {
 public:
  explicit SubjectFinder(Definer& definer)
      : definer_(definer), inventory_(definer.context, definer.catalog) {}

  /// Nothing for what Hotshard accepts and does not keep.
  std::optional<Subject> find(ObjectType kind, const Node* object) {
    switch (kind) {
      case OBJECT_SCHEMA: {
        const std::string name = as<String>(object).sval;
        definer_.search_path().require_schema(name, -1);
        return Subject{0, {NoteKind::schema, 0, name}};
      }
      case OBJECT_FUNCTION: {
        const FoundFunction found = *find_function(definer_, as<ObjectWithArgs>(object), false);
        return Subject{definer_.catalog.functions.at(found.name)->overloads[found.overload].oid};
      }
      case OBJECT_TYPE:
      case OBJECT_DOMAIN: return Subject{type(as<TypeName>(object)).oid};
      case OBJECT_DOMCONSTRAINT: return domain_constraint(Items(object));
      case OBJECT_COLUMN:
      case OBJECT_TABCONSTRAINT: return part(kind, names_of(&as<List>(object)));
      default: return whole(kind, relation(names_of(&as<List>(object))));
    }
  }

 private:
  const DescribedRelation& relation(const std::vector<std::string>& parts) {
    if (parts.empty()) fail("42601", "column name must be qualified");
    const QualifiedName written{parts.size() > 1 ? parts.end()[-2] : "", parts.back()};
    namesakes_ = Inventory(definer_.context, definer_.catalog, written.name).relations();
    const DescribedRelation* found = find_named(definer_.context, namesakes_, written);
    if (found == nullptr) definer_.search_path().fail_missing(written, -1);
    return *found;
  }

  const DescribedType& type(const TypeName& syntax) {
    const QualifiedName written = written_name(definer_.context, syntax.names);
    const DescribedType* found = find_named(definer_.context, inventory_.types(), written);
    if (found == nullptr)
      fail("42704", concat("type ", quoted(dotted(written)), " does not exist"));
    if (found->domain == nullptr && found->declared.definition == 0)
      unsupported("a comment on a type that no CREATE TYPE made");
    return *found;
  }

  static Subject whole(ObjectType kind, const DescribedRelation& found) {
    const auto [kinds, what] = kind == OBJECT_TABLE     ? std::pair{"rp", "a table"}
                               : kind == OBJECT_VIEW    ? std::pair{"v", "a view"}
                               : kind == OBJECT_MATVIEW ? std::pair{"m", "a materialized view"}
                               : kind == OBJECT_INDEX   ? std::pair{"iI", "an index"}
                                                        : std::pair{"S", "a sequence"};
    if (!view_of(kinds).contains(found.kind))
      fail("42809", concat(quoted(found.name.name), " is not ", what));
    return {found.owner, found.note};
  }

  std::optional<Subject> part(ObjectType kind, std::vector<std::string> parts) {
    const std::string name = std::move(parts.back());
    parts.pop_back();
    const DescribedRelation& found = relation(parts);
    if (found.is_index() || found.sequence != nullptr)
      fail("42809", concat("cannot set comment on relation ", quoted(found.name.name)));
    if (kind == OBJECT_COLUMN) {
      const Table table{.name = found.name, .columns = Inventory::columns_of(found)};
      return Subject{found.owner,
                     {NoteKind::column, table.columns[column_index(table, name)].storage_id}};
    }
    if (found.table != nullptr) {
      if (const ConstraintPointer constraint = find_constraint(*found.table, name))
        return Subject{found.owner, {NoteKind::constraint, constraint->number}};
      // It may be a REFERENCES to a table that is not here, which was left out.
      if (!enforces(found.table->warehouse, ConstraintKind::foreign_key)) return std::nullopt;
    }
    fail("42704", concat("constraint ", quoted(name), " for table ", quoted(found.name.name),
                         " does not exist"));
  }

  Subject domain_constraint(Items<> parts) {
    const DescribedType& found = type(as<TypeName>(parts[0]));
    const std::string name = as<String>(parts[1]).sval;
    const bool is_not_null = found.domain != nullptr && found.domain->not_null_name == name;
    const NoteKey key{NoteKind::constraint, 0, is_not_null ? "" : name};
    if (inventory_.note(found.oid, key).oid != 0) return {found.oid, key};
    fail("42704",
         concat("constraint ", quoted(name), " for domain ", found.name.name, " does not exist"));
  }

  Definer& definer_;
  Inventory inventory_;
  std::vector<DescribedRelation> namesakes_;
};

}  // namespace

void comment_on(Definer& definer, const CommentStmt& syntax) {
  const std::optional<Subject> subject = SubjectFinder(definer).find(syntax.objtype, syntax.object);
  if (!subject) return definer.note_no_effect("COMMENT");
  edit_note(definer.catalog, subject->owner, subject->key).comment = view_of(syntax.comment);
}

}  // namespace hotshard::sql
