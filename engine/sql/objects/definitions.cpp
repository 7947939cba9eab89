#include "sql/objects/definitions.h"

#include <utility>

#include "sql/catalog/comments.h"
#include "sql/objects/checked_rows.h"
#include "sql/objects/dependents.h"
#include "sql/objects/domains.h"
#include "sql/objects/functions.h"
#include "sql/objects/materialized_views.h"
#include "sql/objects/object_names.h"
#include "sql/objects/sequences.h"

namespace hotshard::sql {
namespace {

bool is_function(ObjectType type) { return type == OBJECT_FUNCTION || type == OBJECT_ROUTINE; }

void move_sequence(Definer& definer, Sequence sequence, const QualifiedName& to) {
  if (!definer.claim(to, false, -1)) return;
  definer.catalog.sequences.erase(std::exchange(sequence.name, to));
  definer.catalog.sequences[to] = std::make_shared<const Sequence>(std::move(sequence));
}

void move_domain(Definer& definer, Domain domain, const QualifiedName& to) {
  claim_type_name(definer, to);
  definer.catalog.domains.erase(std::exchange(domain.name, to));
  store(definer, std::move(domain));
}

/// What RENAME and SET SCHEMA say. One of the two new names is null.
struct Move {
  ObjectType type;
  const RangeVar* relation = nullptr;
  const Node* object = nullptr;
  bool missing_ok = false;
  const char* schema = nullptr;
  const char* name = nullptr;
};

bool move_object(Definer& definer, const Move& move) {
  const BindContext& context = definer.context;
  const auto destination = [&](const QualifiedName& from) -> std::optional<QualifiedName> {
    if (move.name != nullptr) return QualifiedName{from.schema, move.name};
    if (from.schema == context.temporary_schema) unsupported("SET SCHEMA on a temporary object");
    definer.search_path().require_schema(move.schema, -1);
    if (from.schema == move.schema) return std::nullopt;
    return QualifiedName{move.schema, from.name};
  };
  if (move.type == OBJECT_SEQUENCE || move.type == OBJECT_TABLE) {
    const QualifiedName written = written_name(context, *move.relation);
    if (move.type == OBJECT_TABLE && (definer.search_path().find(written) ||
                                      !find_object(context, definer.catalog.sequences, written)))
      return false;
    const Sequence* sequence = find_sequence(definer, written, move.missing_ok);
    if (sequence == nullptr) return true;
    if (move.schema != nullptr && sequence->owner_table != 0)
      fail("0A000", "cannot move an owned sequence into another schema");
    if (const auto to = destination(sequence->name)) move_sequence(definer, *sequence, *to);
  } else if (move.type == OBJECT_DOMAIN || move.type == OBJECT_TYPE) {
    const QualifiedName written = written_name(context, &as<List>(move.object));
    if (move.type == OBJECT_TYPE && !find_object(context, definer.catalog.domains, written))
      return false;
    const Domain& domain = require_domain(definer, written);
    if (const auto to = destination(domain.name)) move_domain(definer, domain, *to);
  } else if (is_function(move.type)) {
    const FoundFunction found = *find_function(definer, as<ObjectWithArgs>(move.object), false);
    if (const auto to = destination(found.name))
      add_function(definer, *to, remove_function(definer, found));
  } else {
    return false;
  }
  return true;
}

struct Dropped {
  uint32_t oid = 0;
  std::string what;
};

/// Nothing for one that is missing and may be.
std::optional<Dropped> remove_object(Definer& definer, const DropStmt& syntax, const Node* object) {
  Catalog& catalog = definer.catalog;
  if (is_function(syntax.removeType)) {
    const auto found = find_function(definer, as<ObjectWithArgs>(object), syntax.missing_ok);
    if (!found) return std::nullopt;
    const SqlFunction function = remove_function(definer, *found);
    return Dropped{function.oid, "function " + signature_of(catalog, function)};
  }
  if (syntax.removeType == OBJECT_SEQUENCE) {
    const QualifiedName written = written_name(definer.context, &as<List>(object));
    const Sequence* sequence = find_sequence(definer, written, syntax.missing_ok);
    if (sequence == nullptr) return std::nullopt;
    Dropped dropped{sequence->oid, "sequence " + written.name};
    refuse_if_identity(catalog, *sequence, "2BP01",
                       concat("cannot drop ", dropped.what, " because a column requires it"));
    catalog.sequences.erase(QualifiedName(sequence->name));
    return dropped;
  }
  const QualifiedName written = written_name(definer.context, as<TypeName>(object).names);
  if (syntax.missing_ok && !find_object(definer.context, catalog.domains, written)) {
    definer.notice(concat("type ", quoted(dotted(written)), " does not exist, skipping"));
    return std::nullopt;
  }
  const Domain domain = require_domain(definer, written);
  refuse_if_field_of(catalog, domain);
  catalog.domains.erase(domain.name);
  return Dropped{domain.oid, "type " + written.name};
}

bool drop_named_objects(Definer& definer, const DropStmt& syntax) {
  const ObjectType type = syntax.removeType;
  // DROP TYPE takes a domain too.
  const bool is_domain =
      type == OBJECT_DOMAIN ||
      (type == OBJECT_TYPE &&
       find_object(definer.context, definer.catalog.domains,
                   written_name(definer.context, Items<TypeName>(syntax.objects)[0]->names)));
  if (!is_domain && type != OBJECT_SEQUENCE && !is_function(type)) return false;
  // Objects that use only one another go together without CASCADE.
  std::vector<Dropped> all;
  for (const Node* object : Items(syntax.objects)) {
    if (auto dropped = remove_object(definer, syntax, object)) all.push_back(std::move(*dropped));
  }
  for (const Dropped& dropped : all)
    drop_users(definer, dropped.oid, dropped.what, syntax.behavior);
  return true;
}

}  // namespace

bool defines_object(const Node* node) {
  switch (tag_of(node)) {
    case T_CommentStmt:
    case T_CreateSeqStmt:
    case T_AlterSeqStmt:
    case T_CreateDomainStmt:
    case T_AlterDomainStmt:
    case T_CreateFunctionStmt:
    case T_RefreshMatViewStmt: return true;
    default: return false;
  }
}

bool bind_object_definition(Definer& definer, const Node* node) {
  switch (tag_of(node)) {
    case T_CommentStmt: comment_on(definer, as<CommentStmt>(node)); break;
    case T_CreateSeqStmt: create_sequence(definer, as<CreateSeqStmt>(node)); break;
    case T_AlterSeqStmt: alter_sequence(definer, as<AlterSeqStmt>(node)); break;
    case T_CreateDomainStmt: create_domain(definer, as<CreateDomainStmt>(node)); break;
    case T_AlterDomainStmt: alter_domain(definer, as<AlterDomainStmt>(node)); break;
    case T_CreateFunctionStmt: create_function(definer, as<CreateFunctionStmt>(node)); break;
    case T_RefreshMatViewStmt:
      refresh_materialized_view(definer, as<RefreshMatViewStmt>(node));
      break;
    case T_CreateTableAsStmt:
      if (as<CreateTableAsStmt>(node).objtype != OBJECT_MATVIEW) return false;
      create_materialized_view(definer, as<CreateTableAsStmt>(node));
      break;
    case T_DropStmt: return drop_named_objects(definer, as<DropStmt>(node));
    case T_RenameStmt: {
      const auto& syntax = as<RenameStmt>(node);
      if (syntax.renameType != OBJECT_DOMCONSTRAINT) {
        return move_object(definer, {syntax.renameType, syntax.relation, syntax.object,
                                     syntax.missing_ok, nullptr, syntax.newname});
      }
      rename_domain_constraint(definer, syntax);
      break;
    }
    case T_AlterObjectSchemaStmt: {
      const auto& syntax = as<AlterObjectSchemaStmt>(node);
      return move_object(definer, {syntax.objectType, syntax.relation, syntax.object,
                                   syntax.missing_ok, syntax.newschema});
    }
    default: return false;
  }
  return true;
}

void drop_objects_in(Definer& definer, const std::string& schema, DropBehavior behavior) {
  Catalog& catalog = definer.catalog;
  if (!has_objects_in(catalog, schema)) return;
  if (behavior != DROP_CASCADE) {
    throw SqlError{"2BP01",
                   concat("cannot drop schema ", schema, " because other objects depend on it"),
                   "It holds a sequence, a domain or a function.",
                   "Use DROP ... CASCADE to drop the dependent objects too."};
  }
  const Catalog before = catalog;
  std::vector<uint32_t> oids;
  for (const auto& [name, sequence] : before.sequences) {
    if (name.schema == schema && catalog.sequences.erase(name) > 0) oids.push_back(sequence->oid);
  }
  for (const auto& [name, domain] : before.domains) {
    if (name.schema == schema && catalog.domains.erase(name) > 0) oids.push_back(domain->oid);
  }
  for (const auto& [name, functions] : before.functions) {
    if (name.schema != schema) continue;
    catalog.functions.erase(name);
    for (const SqlFunction& function : functions->overloads) oids.push_back(function.oid);
  }
  for (const uint32_t oid : oids) drop_users(definer, oid, schema, DROP_CASCADE);
}

void move_objects(Definer& definer, const std::string& from, const std::string& to) {
  Catalog& catalog = definer.catalog;
  const Catalog before = catalog;
  for (const auto& [name, sequence] : before.sequences) {
    if (name.schema == from) move_sequence(definer, *sequence, {to, name.name});
  }
  for (const auto& [name, domain] : before.domains) {
    if (name.schema == from) move_domain(definer, *domain, {to, name.name});
  }
  for (const auto& [name, functions] : before.functions) {
    if (name.schema != from) continue;
    catalog.functions.erase(name);
    catalog.functions[{to, name.name}] = functions;
  }
}

void move_owned_sequences(Definer& definer, uint32_t table, const std::string& schema) {
  const auto before = definer.catalog.sequences;
  for (const auto& [name, sequence] : before) {
    if (sequence->owner_table == table && name.schema != schema)
      move_sequence(definer, *sequence, {schema, name.name});
  }
}

}  // namespace hotshard::sql
