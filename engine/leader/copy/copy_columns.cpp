#include "leader/copy/copy_columns.h"

#include <algorithm>
#include <set>

#include "base/json_writer.h"
#include "copy/escapes.h"
#include "copy/shape/column_names.h"
#include "types/numeric/numeric.h"
#include "types/parse.h"
#include "types/text/utf8.h"

namespace hotshard {
namespace {

/// PostgreSQL's parser cuts a name at 63 bytes, and a repeated one needs room for its number.
constexpr size_t max_name_bytes = 58;

std::string base_name(std::string_view source, size_t index) {
  std::string base = plain_name(source);
  if (base.empty()) base = concat("column", index + 1);
  size_t size = std::min(base.size(), max_name_bytes);
  while (is_continuation(base[size])) --size;
  base.resize(size);
  return base;
}

/// A name that is made up is none of `written`, which another column of the file will want.
std::string unused_name(std::string_view source, size_t index, const std::set<std::string>& taken,
                        const std::set<std::string>& written) {
  const std::string base = base_name(source, index);
  const auto is_free = [&](const std::string& name) {
    return !taken.contains(name) && (name == plain_name(source) || !written.contains(name));
  };
  std::string name = base;
  for (uint32_t number = 2; !is_free(name); ++number) name = concat(base, '_', number);
  return name;
}

/// The name that a new table's column would have got, with or without a number.
bool is_made_from(std::string_view name, std::string_view source, size_t index) {
  const std::string base = base_name(source, index);
  return name == base || (name.starts_with(base + '_') &&
                          name.find_first_not_of("0123456789", base.size() + 1) == name.npos);
}

/// An empty column under a blank name is only a delimiter at the start or end of each line.
bool is_padding(const ExaminedColumn& column, const FileShape& shape) {
  return shape.lines.dialect.format == FileFormat::csv && column.source.empty() &&
         !column.guess.saw_anything();
}

void describe_rows(JsonWriter& json, const FilePreview& preview, std::span<const size_t> shown) {
  const auto rows = json.array("rows");
  for (const FileExaminer::Row& row : preview.rows) {
    const auto cells = json.array();
    for (const size_t i : shown) {
      i < row.size() && row[i] ? json.string({}, *row[i]) : json.raw({}, "null");
    }
  }
}

void refuse_ambiguous(std::span<const std::string> names, std::string_view source) {
  const std::vector<size_t> found = columns_named(names, source);
  if (found.size() < 2) return;
  throw SqlError{.code = "42702",
                 .message = concat("the file's column \"", excerpt(source), "\" could be \"",
                                   names[found[0]], "\" or \"", names[found[1]], '"'),
                 .hint = "List the columns that the file has: COPY t (a, b) FROM ..."};
}

/// Fails on the file's column `index`, which has no place in the table.
[[noreturn]] void refuse_column(const CopyTarget& target, std::span<const SourceColumn> sources,
                                size_t index, const FileShape& shape) {
  const std::string& source = sources[index].source;
  const size_t named = find_column(target.names, source);
  for (const SourceColumn& earlier : sources.first(named < target.names.size() ? index : 0)) {
    if (earlier.source == source || find_column(target.names, earlier.source) != named) continue;
    throw SqlError{
        .code = "42702",
        .message = concat("the file's columns \"", excerpt(earlier.source), "\" and \"",
                          excerpt(source), "\" both match column \"", target.names[named], '"'),
        .hint = "Load the file into a new table, which gets a column for each."};
  }
  const bool may_go_by_place = shape.header.size() == target.names.size() && !target.header_stated;
  throw SqlError{.code = "42703",
                 .message = concat("the file's column \"", excerpt(source),
                                   "\" has no column in table \"", target.table->name.name, '"'),
                 .hint = may_go_by_place
                             ? "With the option HEADER true, it goes to the column in its place."
                             : ""};
}

}  // namespace

Type type_named(std::string_view spelled) {
  const std::string text = lowered(trimmed(spelled));
  if (text.size() > 2 && text.ends_with("[]")) {
    const size_t end = text.find_last_not_of("[] ") + 1;
    return array_of(type_named(std::string_view(text).substr(0, end)));
  }
  const size_t open = std::min(text.find('('), text.size());
  const std::string_view name = trimmed(std::string_view(text).substr(0, open));
  Type type{find_type(name).value_or(TypeId::unknown)};
  if (name == "char") type.id = TypeId::bpchar;
  for (const TypeFacts& facts : all_types()) {
    if (name == facts.standard_name) type.id = facts.id;
  }
  bool valid = type.id != TypeId::unknown && !is_container(type.id) &&
               type.id != TypeId::anyelement && type.id != TypeId::enumeration;
  if (open < text.size()) {
    const std::string_view inside = std::string_view(text).substr(open + 1, text.size() - open - 2);
    const size_t comma = std::min(inside.find(','), inside.size());
    type.length = parse_integer(inside.substr(0, comma), TypeId::int4).value_or(0);
    if (comma < inside.size())
      type.scale = parse_integer(inside.substr(comma + 1), TypeId::int4).value_or(-1);
    const bool numeric = type.id == TypeId::numeric && type.length <= max_numeric_digits &&
                         type.scale >= 0 && type.scale <= type.length;
    const bool string = facts_of(type.id).modifier == TypeModifier::length &&
                        comma == inside.size() &&
                        type.length <= static_cast<int32_t>(max_line_bytes);
    valid = text.back() == ')' && type.length > 0 && (numeric || string);
  } else if (type.id == TypeId::bpchar) {
    type.length = 1;
  }
  if (!valid) fail("42704", concat("type \"", spelled, "\" does not exist"));
  return type;
}

TableForFile infer_table(const QualifiedName& name, std::span<const ExaminedColumn> examined,
                         const FileShape& shape, const CopyOptions& options) {
  TableForFile result{.table = {.name = name}};
  Table& table = result.table;
  std::set<std::string> taken{"hg_shard_id", "gp_segment_id", "tableoid"};
  for (const auto& [index, stated] : options.names) {
    if (stated.empty() || stated.size() > 63)
      fail("42602", concat("invalid column name \"", stated, '"'));
    if (!taken.insert(stated).second)
      fail("42701", concat("column \"", stated, "\" specified more than once"));
  }
  std::set<std::string> written;
  for (const ExaminedColumn& column : examined) written.insert(plain_name(column.source));
  std::vector<std::string> names;
  for (uint32_t i = 0; i < examined.size(); ++i) {
    const ExaminedColumn& column = examined[i];
    const auto stated = options.names.find(i);
    FileColumn& file_column = result.columns.emplace_back(FileColumn{
        .name = stated != options.names.end() ? stated->second
                                              : unused_name(column.source, i, taken, written),
        .force_null = column.force_null,
        .spelling = column.spelling,
        .json_key = column.source,
        .takes_json_array = true});
    if (is_padding(column, shape)) continue;
    taken.insert(file_column.name);
    names.push_back(file_column.name);
    file_column.field = table.next_storage_id;
    table.columns.push_back({.name = file_column.name,
                             .type = column.guess.type(column.spelling),
                             .storage_id = table.next_storage_id++});
  }
  if (table.columns.empty())
    fail("22P04", "the file is empty, so there are no columns for a new table");
  table.key_columns = listed_columns(options.key, names, "KEY");
  table.distribution_declared = options.replicated || !table.key_columns.empty();
  if (table.distribution_declared) {
    table.distribution =
        options.replicated ? DistributionKind::replicated : DistributionKind::hashed;
  }
  return result;
}

CopyTarget::CopyTarget(const Table& target, std::vector<uint32_t> indexes, bool stated)
    : table(&target), listed(std::move(indexes)), header_stated(stated) {
  for (const uint32_t index : listed) names.push_back(target.columns[index].name);
}

FileColumn CopyTarget::file_column(size_t listed_index) const {
  const Column& column = table->columns[listed[listed_index]];
  return {.name = column.name, .field = listed[listed_index], .not_null = column.not_null};
}

std::vector<FileColumn> CopyTarget::in_order(const CopyOptions& options,
                                             const FileShape& shape) const {
  std::vector<FileColumn> columns;
  for (size_t i = 0; i < listed.size(); ++i) columns.push_back(file_column(i));
  for (const uint32_t i : listed_columns(options.force_null, names, "FORCE_NULL"))
    columns[i].force_null = true;
  for (const uint32_t i : listed_columns(options.force_not_null, names, "FORCE_NOT_NULL"))
    columns[i].force_not_null = true;
  if (!options.header_must_match) return columns;
  if (shape.header.size() != names.size()) {
    fail("22P04", concat("wrong number of fields in header line: got ", shape.header.size(),
                         ", expected ", names.size()));
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (shape.header[i] == names[i]) continue;
    fail("22P04", concat("column name mismatch in header line field ", i + 1, ": got \"",
                         excerpt(shape.header[i]), "\", expected \"", names[i], '"'));
  }
  return columns;
}

size_t CopyTarget::find(const FileShape& shape, uint32_t index, std::string_view source) const {
  if (shape.lines.dialect.format == FileFormat::json) return find_column(names, source);
  if (shape.header.empty()) return std::min<size_t>(index, names.size());
  const size_t named = find_column(names, source);
  const auto header = std::span(shape.header);
  const bool repeated = std::ranges::any_of(header.first(index), [&](const std::string& earlier) {
    return find_column({&earlier, 1}, source) == 0 && find_column(names, earlier) == named;
  });
  if (named < names.size() && !repeated) return named;
  const bool free =
      header.size() == names.size() && find_column(header, names[index]) == header.size();
  const bool by_place =
      free && (header_stated || source.empty() || is_made_from(names[index], source, index));
  return by_place ? index : names.size();
}

std::vector<FileColumn> CopyTarget::match(std::span<const SourceColumn> sources,
                                          std::span<const ExaminedColumn> shared,
                                          const FileShape& shape,
                                          std::vector<std::string>& notices) const {
  const bool by_name = goes_by_name(shape);
  std::vector<FileColumn> columns;
  std::vector<bool> filled(names.size());
  for (uint32_t i = 0; i < (by_name ? sources.size() : names.size()); ++i) {
    if (by_name) refuse_ambiguous(names, sources[i].source);
    const size_t index = by_name ? find(shape, i, sources[i].source) : i;
    if (index == names.size() && is_padding(shared[sources[i].shared], shape)) {
      columns.push_back({.name = concat(i + 1)});
      continue;
    }
    if (index == names.size() || filled[index]) refuse_column(*this, sources, i, shape);
    filled[index] = true;
    FileColumn& column = columns.emplace_back(file_column(index));
    if (i >= sources.size()) continue;
    const ExaminedColumn& examined = shared[sources[i].shared];
    column.force_null = sources[i].force_null;
    column.spelling = examined.spelling;
    column.json_key = sources[i].source;
    column.takes_json_array = true;
    const Type declared = type(index);
    if (declared.id == TypeId::numeric && declared.length > 0 &&
        static_cast<int32_t>(examined.guess.scale(examined.spelling)) > declared.scale) {
      notices.push_back(
          concat("values of column ", names[index], " were rounded to fit ", type_name(declared)));
    }
  }
  for (size_t index = 0; index < names.size() && !sources.empty(); ++index) {
    const Column& column = table->columns[listed[index]];
    if (filled[index]) continue;
    if (column.default_sql || column.identity_sequence != 0) {
      throw SqlError{
          .code = "22P04",
          .message = concat("the file has no column \"", column.name, "\", which has a default"),
          .hint = concat("To use the default, list the file's columns: COPY ", table->name.name,
                         " (a, b) FROM ...")};
    }
    notices.push_back(concat("the file has no column ", column.name, ", so it is NULL"));
  }
  return columns;
}

std::string describe_file(const Table& table, std::span<const FileColumn> columns,
                          std::span<const ExaminedColumn> examined, const FilePreview& first_rows,
                          const FileShape& shape, std::span<const std::string> notices) {
  const Dialect& dialect = shape.lines.dialect;
  std::vector<size_t> shown;
  for (size_t i = 0; i < std::min(columns.size(), examined.size()); ++i) {
    if (columns[i].field != FileColumn::skipped) shown.push_back(i);
  }
  JsonWriter json;
  {
    const auto preview = json.object();
    json.raw("header", shape.header.empty() ? "false" : "true");
    json.integer("skip", shape.skipped_lines);
    json.raw("complete", first_rows.complete ? "true" : "false");
    if (dialect.format == FileFormat::csv && dialect.delimiter != no_delimiter) {
      json.string("delimiter", {&dialect.delimiter, 1});
    }
    describe_rows(json, first_rows, shown);
    {
      const auto list = json.array("columns");
      for (const size_t i : shown) {
        const auto column = json.object();
        json.integer("position", i + 1);
        json.string("source", examined[i].source);
        json.string("name", columns[i].name);
        json.string("type", type_name(table.columns[columns[i].field].type));
      }
    }
    const auto list = json.array("notices");
    for (const std::string& notice : notices) json.string({}, notice);
  }
  return std::move(json.text);
}

}  // namespace hotshard
