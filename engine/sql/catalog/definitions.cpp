#include "sql/catalog/definitions.h"

#include <algorithm>
#include <utility>

#include "base/quoting.h"
#include "base/text.h"
#include "catalog/partitions.h"
#include "sql/catalog/deparse.h"
#include "sql/names.h"
#include "sql/parse/tokens.h"

namespace hotshard::sql {
namespace {

// The bits of indoption.
constexpr int32_t descends = 1;
constexpr int32_t nulls_come_first = 2;

std::string column_list(const Table& table, std::span<const uint32_t> storage_ids) {
  std::vector<std::string> names;
  for (const uint32_t id : storage_ids)
    names.push_back(quote_identifier(stored_column_name(table, id)));
  return concat('(', join(names, ", "), ')');
}

std::string bracketed(const Deparsed& expression) {
  return expression.is_call ? expression.text : concat('(', expression.text, ')');
}

class IndexReader {
 public:
  IndexReader(Inventory& inventory, const DescribedRelation& index)
      : inventory_(inventory), index_(index), table_(*index.table) {}

  IndexDefinition read() {
    const Note& note = inventory_.note(table_.oid, index_.note);
    const TableConstraint* key = index_.key;
    around_ = {table_.columns, note.reads, key != nullptr ? &key->sources : nullptr, table_.name};
    if (!note.sql.empty()) {
      read_statement(note.sql);
    } else if (key != nullptr) {
      around_.reads = key->reads;
      for (const KeyPart& part : key->parts)
        part.sql.empty() ? add_column(part.storage_id) : add_expression(part.sql);
      result_.key_count = key->parts.size();
      if (!key->condition.empty())
        result_.predicate = deparse(inventory_, around_, key->condition).text;
    }
    if (!result_.columns.empty()) print();
    return std::move(result_);
  }

 private:
  void add_column(uint32_t storage_id) {
    const Column& column = table_.columns[stored_column_index(table_, storage_id)];
    result_.columns.push_back({{.name = column.name,
                                .type = column.type,
                                .opaque_type = column.opaque_type,
                                .domain = column.domain},
                               static_cast<int32_t>(storage_id + 1),
                               quote_identifier(column.name)});
  }

  void add_expression(std::string_view sql) {
    const Deparsed expression = deparse(inventory_, around_, sql);
    const std::string name =
        expression.is_call ? Tokens(sql)[sql.starts_with('(')].value() : "expr";
    result_.columns.push_back({{.name = name, .type = expression.type}, 0, bracketed(expression)});
  }

  void add_named(std::string_view name) {
    const auto read = std::ranges::find(around_.reads, name, &NamedColumn::name);
    read != around_.reads.end() ? add_column(read->storage_id) : add_expression(name);
  }

  void read_statement(const std::string& sql) {
    const ParseTree tree(sql);
    const auto& syntax = as<IndexStmt>(tree.root());
    const Tokens tokens(sql);
    const size_t open = tokens.find(tokens.at_offset(syntax.relation->location), {'('});
    const auto between = [&](size_t from, size_t to) {
      return std::string_view(sql).substr(tokens[from].offset,
                                          tokens[to - 1].end() - tokens[from].offset);
    };
    size_t at = open + 1;
    for (const IndexElem* element : Items<IndexElem>(syntax.indexParams)) {
      element->name != nullptr ? add_named(element->name)
                               : add_expression(between(at, tokens.skip(tokens.find(at, {'('}))));
      at = tokens.find(at, {',', ')'}) + 1;
      IndexColumn& column = result_.columns.back();
      if (element->opclass != nullptr) column.operator_class = last_name(element->opclass);
      const bool is_descending = element->ordering == SORTBY_DESC;
      const bool nulls_first = element->nulls_ordering == SORTBY_NULLS_DEFAULT
                                   ? is_descending
                                   : element->nulls_ordering == SORTBY_NULLS_FIRST;
      column.options = (is_descending ? descends : 0) | (nulls_first ? nulls_come_first : 0);
    }
    result_.key_count = result_.columns.size();
    for (const IndexElem* element : Items<IndexElem>(syntax.indexIncludingParams))
      add_named(view_of(element->name));
    result_.method = syntax.accessMethod;
    if (syntax.whereClause == nullptr) return;
    for (at = open; tokens[at].kind != TokenKind::word || tokens[at].value() != "where";)
      at = tokens.skip(at);
    result_.predicate = deparse(inventory_, around_, between(at + 1, tokens.find(at, {';'}))).text;
  }

  void print() {
    constexpr std::string_view orders[] = {"", " DESC NULLS LAST", " NULLS FIRST", " DESC"};
    const std::string schema = quote_identifier(table_.name.schema) + '.';
    std::string& text = result_.text;
    text = concat("CREATE ", index_.key != nullptr ? "UNIQUE " : "", "INDEX ",
                  quote_identifier(index_.name.name), table_.partitioning ? " ON ONLY " : " ON ",
                  inventory_.relation(table_.oid)->is_visible ? unless_pretty(schema) : schema,
                  quote_identifier(table_.name.name), " USING ", result_.method, " (");
    for (size_t i = 0; const IndexColumn& column : result_.columns) {
      if (i > 0) text += i == result_.key_count ? ") INCLUDE (" : ", ";
      text += concat(column.text, column.operator_class.empty() ? "" : " ", column.operator_class,
                     orders[column.options]);
      ++i;
    }
    text += index_.key != nullptr && index_.key->nulls_match ? ") NULLS NOT DISTINCT" : ")";
    if (!result_.predicate.empty()) text += " WHERE " + result_.predicate;
  }

  Inventory& inventory_;
  const DescribedRelation& index_;
  const Table& table_;
  Surroundings around_;
  IndexDefinition result_;
};

std::string reference_text(Inventory& inventory, const Table& table, const TableConstraint& key) {
  constexpr std::string_view actions[] = {"", "RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT"};
  const Reference& reference = key.reference;
  std::string text = "FOREIGN KEY " + column_list(table, key.columns());
  if (const DescribedRelation* other = inventory.relation(reference.table))
    text += concat(" REFERENCES ", other->shown, column_list(*other->table, reference.columns));
  if (reference.matches_full) text += " MATCH FULL";
  if (reference.on_update != KeyAction::no_action)
    text += concat(" ON UPDATE ", actions[std::to_underlying(reference.on_update)]);
  if (reference.on_delete != KeyAction::no_action)
    text += concat(" ON DELETE ", actions[std::to_underlying(reference.on_delete)]);
  if (!reference.reset_on_delete.empty())
    text += ' ' + column_list(table, reference.reset_on_delete);
  return text;
}

std::string key_text(Inventory& inventory, const Table& table, const TableConstraint& key) {
  std::string text =
      concat(key.kind == ConstraintKind::unique ? "UNIQUE " : "PRIMARY KEY ",
             key.nulls_match ? "NULLS NOT DISTINCT " : "", column_list(table, key.columns()));
  const DescribedRelation* index =
      inventory.relation(inventory.note(table.oid, {NoteKind::index, key.number}).oid);
  if (index == nullptr) return text;
  const IndexDefinition definition = index_definition(inventory, *index);
  std::vector<std::string> included;
  for (size_t i = definition.key_count; i < definition.columns.size(); ++i)
    included.push_back(definition.columns[i].text);
  return included.empty() ? text : concat(text, " INCLUDE (", join(included, ", "), ')');
}

std::string bound_value(const Value& value, Type type) {
  if (is_null(value)) return "NULL";
  const std::string text = format_value(value, type);
  if (type.id == TypeId::boolean) return text == "t" ? "true" : "false";
  const bool is_bare = text[0] != '-' && (type.id == TypeId::int4 ||
                                          (type.id == TypeId::numeric && text.contains('.')));
  return is_bare ? text : quote_literal(text);
}

std::string cuts_text(const Cuts& cuts, const Partitioning& partitioning) {
  std::vector<std::string> texts;
  for (const Cut& cut : cuts) {
    texts.push_back(cut.kind == Cut::Kind::minimum ? "MINVALUE"
                    : cut.kind == Cut::Kind::maximum
                        ? "MAXVALUE"
                        : bound_value(cut.value, partitioning.keys[texts.size()].type));
    // Only Greenplum's syntax can put a bound just after a value.
    if (cut.kind == Cut::Kind::after) texts.back().insert(0, "AFTER ");
  }
  return concat('(', join(texts, ", "), ')');
}

std::vector<std::string> partition_keys(Inventory& inventory, const Table& table) {
  std::vector<std::string> keys;
  for (const PartitionKey& key : table.partitioning->keys) {
    std::vector<NamedColumn> reads;
    for (const KeyColumn& column : key.columns) reads.push_back({column.name, column.column});
    keys.push_back(
        key.sql.empty()
            ? quote_identifier(stored_column_name(table, reads[0].storage_id))
            : lay_out(bracketed(
                          deparse(inventory, {table.columns, reads, nullptr, table.name}, key.sql)),
                      false));
  }
  return keys;
}

std::string connected(std::span<const std::string> terms, std::string_view word) {
  return terms.size() == 1 ? terms[0] : concat('(', join(terms, word), ')');
}

/// Words the bounds of one table's partitions as conditions.
class BoundTests {
 public:
  BoundTests(Inventory& inventory, const Table& parent)
      : inventory_(inventory), parent_(parent), keys_(partition_keys(inventory, parent)) {}

  /// They all hold of the partition's rows.
  std::vector<std::string> of(const PartitionBound& bound) {
    if (bound.is_default) {
      std::vector<std::string> others;
      for (const auto& sibling : children_of(inventory_.catalog, parent_)) {
        if (!sibling->bound->is_default) others.push_back(connected(of(*sibling->bound), " AND "));
      }
      if (others.empty()) return {};
      return {concat("(NOT ", connected(others, " OR "), ')')};
    }
    if (bound.modulus != 0) {
      return {concat("satisfies_hash_partition('", parent_.oid, "'::oid, ", bound.modulus, ", ",
                     bound.remainder, ", ", join(keys_, ", "), ')')};
    }
    if (!bound.values.empty()) return of_list(bound.values);
    std::vector<std::string> terms;
    for (const std::string& key : keys_) terms.push_back(concat('(', key, " IS NOT NULL)"));
    for (const std::string& end : {beyond(bound.lower, 0, true), beyond(bound.upper, 0, false)}) {
      if (end != "true") terms.push_back(end);
    }
    return terms;
  }

 private:
  std::string literal(const Value& value, size_t key) {
    const Type type = parent_.partitioning->keys[key].type;
    const std::string text = bound_value(value, type);
    return text[0] == '\'' ? concat(text, "::", inventory_.type_text({.type = type})) : text;
  }

  std::vector<std::string> of_list(std::span<const Value> values) {
    const std::string is_missing = concat('(', keys_[0], " IS NULL)");
    std::vector<std::string> listed;
    for (const Value& value : values) {
      if (!is_null(value)) listed.push_back(literal(value, 0));
    }
    if (listed.empty()) return {is_missing};
    const std::string test = concat(
        '(', keys_[0], " = ",
        listed.size() == 1 ? listed[0] : concat("ANY (ARRAY[", join(listed, ", "), "])"), ')');
    if (listed.size() < values.size()) return {concat('(', is_missing, " OR ", test, ')')};
    return {concat('(', keys_[0], " IS NOT NULL)"), test};
  }

  /// Whether the keys from `at` on lie above the cuts, or below them.
  std::string beyond(const Cuts& cuts, size_t at, bool is_above) {
    const Cut& cut = cuts[at];
    if (is_null(cut.value)) return (cut.kind == Cut::Kind::minimum) == is_above ? "true" : "false";
    const auto compared = [&](std::string_view symbol) {
      return concat('(', keys_[at], symbol, literal(cut.value, at), ')');
    };
    const bool holds_equal = (cut.kind == Cut::Kind::before) == is_above;
    const std::string rest = at + 1 < cuts.size() ? beyond(cuts, at + 1, is_above)
                             : holds_equal        ? "true"
                                                  : "false";
    if (rest == "true") return compared(is_above ? " >= " : " <= ");
    const std::string strictly = compared(is_above ? " > " : " < ");
    return rest == "false" ? strictly
                           : concat('(', strictly, " OR (", compared(" = "), " AND ", rest, "))");
  }

  Inventory& inventory_;
  const Table& parent_;
  std::vector<std::string> keys_;
};

}  // namespace

IndexDefinition index_definition(Inventory& inventory, const DescribedRelation& index) {
  return IndexReader(inventory, index).read();
}

std::string check_definition(Inventory& inventory, const Table& table,
                             const TableConstraint& check) {
  return deparse(inventory, {table.columns, check.reads, &check.sources, check.table_name},
                 check.condition, {TypeId::boolean})
      .text;
}

std::string check_definition(Inventory& inventory, const Domain& domain, const DomainCheck& check) {
  const Column value{.name = "value", .type = domain.base.type};
  return deparse(inventory, {{&value, 1}, {}, &check.sources}, check.sql, {TypeId::boolean}).text;
}

std::string constraint_definition(Inventory& inventory, const Table& table,
                                  const TableConstraint& constraint) {
  std::string text = constraint.is_key() ? key_text(inventory, table, constraint)
                     : constraint.kind == ConstraintKind::foreign_key
                         ? reference_text(inventory, table, constraint)
                         : concat("CHECK (", check_definition(inventory, table, constraint),
                                  constraint.is_inheritable ? ")" : ") NO INHERIT");
  if (constraint.is_deferrable) text += " DEFERRABLE";
  if (constraint.is_initially_deferred) text += " INITIALLY DEFERRED";
  // A warehouse prints its keys plainly, though it enforces none.
  if (!constraint.is_enforced && enforces(table.warehouse, constraint.kind))
    return text + " NOT ENFORCED";
  return constraint.is_valid ? text : text + " NOT VALID";
}

std::string default_definition(Inventory& inventory, const Table* table, const Column& column) {
  Surroundings around{.sources = &column.default_sources};
  if (table != nullptr) {
    around.columns = table->columns;
    around.table = table->name;
  }
  const Tokens tokens(*column.default_sql);
  if (!column.opaque_type.empty() && tokens.size() == 1 && tokens[0].kind == TokenKind::string)
    return concat(*column.default_sql, "::", inventory.type_of(column).shown);
  return deparse(inventory, around, *column.default_sql, column.type).text;
}

std::string partition_key_definition(Inventory& inventory, const Table& table) {
  constexpr std::string_view strategies[] = {"LIST", "RANGE", "HASH"};
  return concat(strategies[std::to_underlying(table.partitioning->strategy)], " (",
                join(partition_keys(inventory, table), ", "), ')');
}

std::string partition_condition(Inventory& inventory, const Table& table) {
  std::vector<std::string> terms;
  for (const Table* at = &table; at->bound;) {
    const Table& parent = *inventory.relation(at->parents[0])->table;
    terms.insert_range(terms.begin(), BoundTests(inventory, parent).of(*at->bound));
    at = &parent;
  }
  return terms.empty() ? "" : connected(terms, " AND ");
}

std::string partition_bound_definition(const Table& parent, const PartitionBound& bound) {
  const Partitioning& partitioning = *parent.partitioning;
  if (bound.is_default) return "DEFAULT";
  if (partitioning.strategy == PartitionStrategy::hash)
    return concat("FOR VALUES WITH (modulus ", bound.modulus, ", remainder ", bound.remainder, ')');
  if (partitioning.strategy == PartitionStrategy::range) {
    return concat("FOR VALUES FROM ", cuts_text(bound.lower, partitioning), " TO ",
                  cuts_text(bound.upper, partitioning));
  }
  std::vector<std::string> values;
  for (const Value& value : bound.values)
    values.push_back(bound_value(value, partitioning.keys[0].type));
  return concat("FOR VALUES IN (", join(values, ", "), ')');
}

}  // namespace hotshard::sql
