#include "leader/copy/copy_program.h"

#include <algorithm>

#include "catalog/surveyed_table.h"
#include "types/definition.h"

namespace hotshard {
namespace {

/// A smaller share is not worth another reader.
constexpr uint64_t least_share_bytes = 1U << 20U;
constexpr double least_window_bytes = 16 * 1024;
constexpr double most_window_bytes = 256 * 1024 * 1024;

enum OperatorId : uint8_t { gather_id, write_id, redistribute_id, scan_id, operator_count };

/// Its stride is a multiple of 8. A NOT NULL column that every part has needs no NULL byte.
RowLayout layout_of(const Table& table, std::span<const CopyPart> parts) {
  RowLayout layout;
  for (const Column& column : table.columns) {
    layout.fields.push_back(
        {.type = column.type, .form = form_of(column.type), .scale = column.type.scale});
  }
  for (const uint32_t size : {8U, 4U}) {
    for (Field& field : layout.fields) {
      if (size_of(field.form) != size) continue;
      field.offset = layout.stride;
      layout.stride += size;
    }
  }
  std::vector<uint32_t> parts_without_null(layout.fields.size());
  for (const CopyPart& part : parts) {
    for (const FileColumn& column : part.columns) {
      if (column.field != FileColumn::skipped && column.not_null)
        ++parts_without_null[column.field];
    }
  }
  for (size_t i = 0; i < layout.fields.size(); ++i) {
    if (parts_without_null[i] < parts.size()) layout.fields[i].null_offset = layout.stride++;
  }
  layout.stride = (layout.stride + 7) & ~7U;
  return layout;
}

WriteSpec write_spec(const Table& table) {
  WriteSpec spec{.table_name = table.name.name,
                 .distribution = table.distribution,
                 .key_columns = table.key_columns,
                 .records = surveyed_table(table).records};
  for (const Column& column : table.columns) {
    spec.columns.push_back({column.name, {column.storage_id, column.type}, column.not_null});
  }
  return spec;
}

}  // namespace

Program copy_program(const Table& table, std::vector<CopyPart> parts, double mean_line_bytes,
                     const Settings& settings, uint32_t nodes) {
  const bool replicated = table.distribution == DistributionKind::replicated;
  const RowLayout rows = layout_of(table, parts);
  const RowLayout count{
      .stride = sizeof(RowHeader) + sizeof(int64_t),
      .fields = {{.type = {TypeId::int8}, .form = Form::i64, .offset = sizeof(RowHeader)}}};
  uint64_t bytes = 0;
  for (const CopyPart& part : parts) {
    const FileLines& lines = part.lines;
    const uint32_t unit = lines.dialect.format == FileFormat::columns ? rows.stride : 1;
    bytes += (lines.end_offset - lines.start_offset) * unit;
  }
  const uint64_t shares = bytes / least_share_bytes;
  const auto readers = static_cast<uint32_t>(
      std::clamp<uint64_t>(shares, 1, std::min(nodes, settings.import_max_dop)));
  CopySpec copy{.parts = std::move(parts),
                .table_name = table.name.name,
                .readers = replicated ? 0 : readers,
                .step_rows = settings.batch_size,
                .window_bytes = static_cast<uint32_t>(std::clamp(
                    settings.batch_size * mean_line_bytes, least_window_bytes, most_window_bytes))};
  if (table.distribution == DistributionKind::hashed) copy.key_fields = table.key_columns;
  copy.to_first_node = table.distribution == DistributionKind::single;

  OperatorSpec scan{.details = std::move(copy), .id = scan_id, .layout = rows};
  OperatorSpec write{.details = write_spec(table), .id = write_id, .layout = count};
  write.inputs.push_back(
      replicated ? scan
                 : OperatorSpec{.details = ReceiveSpec{2}, .id = redistribute_id, .layout = rows});

  std::vector<Type> types;
  for (const Column& column : table.columns) types.push_back(column.type);
  Program program{.operator_count = operator_count, .types = describe_types(types)};
  program.stages.push_back(
      {.root = {.details = ReceiveSpec{1}, .id = gather_id, .layout = count}, .on_leader = true});
  program.stages.push_back({.root = std::move(write),
                            .node_count = nodes,
                            .output = StageOutput::gather,
                            .motion_id = gather_id});
  if (!replicated) {
    program.stages.push_back({.root = std::move(scan),
                              .node_count = readers,
                              .output = StageOutput::redistribute,
                              .motion_id = redistribute_id});
  }
  return program;
}

}  // namespace hotshard
