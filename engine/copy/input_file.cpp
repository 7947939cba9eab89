#include "copy/input_file.h"

#include <algorithm>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"

namespace hotshard {
namespace {

constexpr uint32_t head_bytes = 4096;

/// A text file may start with the same four letters, as the word PARENT does.
bool is_parquet(const InputFile& file, std::string_view head) {
  if (head.starts_with("PAR1\x15")) return true;
  if (!head.starts_with("PAR1") && !head.starts_with("PARE")) return false;
  std::string tail(5, ' ');
  if (file.size < tail.size()) return false;
  file.access.read(file.name, file.size - tail.size(), std::as_writable_bytes(std::span(tail)));
  return tail == concat('\0', head.substr(0, 4));
}

/// Before 0.15 a stream had no mark, but only a message's length and then a small, aligned offset.
bool is_old_arrow_stream(std::string_view head) {
  constexpr uint32_t offsets[] = {4, 8, 12, 16, 20};
  return head.size() >= 8 && head[3] == '\0' &&
         std::ranges::contains(offsets, load<uint32_t>(head.data() + 4));
}

}  // namespace

InputFile::InputFile(FileAccess files, std::string path, std::string written, std::string table)
    : access(std::move(files)),
      name(std::move(path)),
      written_name(std::move(written)),
      table_name(std::move(table)),
      size(access.size(name)),
      head(std::min<uint64_t>(size, head_bytes), '\0') {
  head.resize(access.read(name, 0, std::as_writable_bytes(std::span(head))));
}

bool has_columns(const InputFile& file) {
  const std::string_view head = file.head;
  using namespace std::string_view_literals;
  return head.starts_with("ARROW1\0"sv) || head.starts_with("\xFF\xFF\xFF\xFF") ||
         is_parquet(file, head) || is_old_arrow_stream(head);
}

bool is_packed(const InputFile& file, bool is_stated) {
  const std::string_view head = file.head;
  using namespace std::string_view_literals;
  for (const std::string_view magic : {"\x1F\x8B"sv, "\xFF\xFE"sv, "\xFE\xFF"sv}) {
    if (head.starts_with(magic)) return true;
  }
  if (head.starts_with("PK\x03\x04") || head.starts_with("\xD0\xCF\x11\xE0")) {
    throw SqlError{.code = "0A000",
                   .message = "a spreadsheet or zip file is not supported",
                   .hint = "Save the sheet as CSV, or unzip the file."};
  }
  constexpr std::pair<std::string_view, std::string_view> others[] = {{"\x28\xB5\x2F\xFD", "zstd"},
                                                                      {"BZh91AY&SY", "bzip2"},
                                                                      {"\xFD\x37zXZ", "xz"},
                                                                      {"\x04\x22\x4D\x18", "lz4"},
                                                                      {"Obj\x01", "Avro"},
                                                                      {"FEA1\0"sv, "Feather 1"},
                                                                      {"%PDF-", "PDF"},
                                                                      {"<!DOCTYPE html", "HTML"},
                                                                      {"<!doctype html", "HTML"},
                                                                      {"<?xml ", "XML"},
                                                                      {"```", "Markdown"}};
  for (const auto& [magic, name] : others) {
    if (!head.starts_with(magic) || is_stated) continue;
    throw SqlError{.code = "0A000",
                   .message = concat("a file in the format ", name, " is not supported"),
                   .hint = "Use CSV, TSV, JSON, Parquet or Arrow, plain or in gzip."};
  }
  return false;
}

}  // namespace hotshard
