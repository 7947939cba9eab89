#include "emit/module_builder.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/error.h"
#include "emit/binaryen_api.h"
#include "emit/datum.h"
#include "types/definition.h"

namespace hotshard {
namespace {

/// Writing the module and loading it are steps that cannot be interrupted.
constexpr uint32_t max_statements = 1'000'000;

BinaryenModuleRef as_module(void* handle) { return static_cast<BinaryenModuleRef>(handle); }

std::vector<BinaryenType> binaryen_types(std::span<const WasmType> types) {
  std::vector<BinaryenType> converted(types.size());
  std::ranges::transform(types, converted.begin(), binaryen_type);
  return converted;
}

BinaryenType tuple_of(std::span<const WasmType> types) {
  std::vector<BinaryenType> converted = binaryen_types(types);
  return BinaryenTypeCreate(converted.data(), converted.size());
}

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};

}  // namespace

BinaryenType binaryen_type(WasmType type) {
  switch (type) {
    case WasmType::i32: return BinaryenTypeInt32();
    case WasmType::i64: return BinaryenTypeInt64();
    case WasmType::f32: return BinaryenTypeFloat32();
    case WasmType::f64: return BinaryenTypeFloat64();
    case WasmType::none: break;
  }
  return BinaryenTypeNone();
}

ModuleBuilder::ModuleBuilder() : handle_(BinaryenModuleCreate()) {
  BinaryenModuleSetFeatures(as_module(handle_), BinaryenFeatureBulkMemory() |
                                                    BinaryenFeatureNontrappingFPToInt() |
                                                    BinaryenFeatureSignExt());
  BinaryenAddMemoryImport(as_module(handle_), "memory", "env", "memory", 0);
}

ModuleBuilder::~ModuleBuilder() { BinaryenModuleDispose(as_module(handle_)); }

// Binaryen keeps every name for the life of the process, so names are a literal plus a number.
uint32_t ModuleBuilder::declare_function(std::string_view role) {
  function_names_.push_back(concat(role, '.', function_names_.size()));
  return function_names_.size() - 1;
}

const char* ModuleBuilder::function_name(uint32_t function) const {
  return function_names_[function].c_str();
}

void ModuleBuilder::define_function(uint32_t function, uint32_t parameter_count, WasmType result,
                                    std::span<const WasmType> locals, void* body) {
  std::vector<BinaryenType> types = binaryen_types(locals);
  BinaryenAddFunction(as_module(handle_), function_name(function),
                      tuple_of(std::vector(parameter_count, WasmType::i32)), binaryen_type(result),
                      types.data(), types.size(), static_cast<BinaryenExpressionRef>(body));
}

KernelId ModuleBuilder::export_function(uint32_t function) {
  BinaryenAddFunctionExport(as_module(handle_), function_name(function), function_name(function));
  return export_count_++;
}

void ModuleBuilder::count_statement() {
  if (++statement_count_ <= max_statements) return;
  throw SqlError{.code = "54001",
                 .message = concat("statement is too complex: its code would have more than ",
                                   max_statements, " operations"),
                 .hint = "Select fewer columns, or store a part of the query in a table first."};
}

const char* ModuleBuilder::import_function(std::string_view name, void (*function)(),
                                           WasmType result, std::span<const WasmType> parameters) {
  const auto [entry, is_new] = import_names_.try_emplace(function);
  std::string& unique = entry->second;
  if (is_new) {
    unique = name;
    while (BinaryenGetFunction(as_module(handle_), unique.c_str()) != nullptr) {
      unique += '_';
    }
    BinaryenAddFunctionImport(as_module(handle_), unique.c_str(), "runtime", unique.c_str(),
                              tuple_of(parameters), binaryen_type(result));
    imports_.push_back(function);
  }
  return unique.c_str();
}

uint32_t ModuleBuilder::add_constant(std::string_view bytes) {
  const uint32_t offset = constants_.size();
  const std::span added = std::as_bytes(std::span(bytes));
  constants_.insert(constants_.end(), added.begin(), added.end());
  constants_.resize((constants_.size() + 7) / 8 * 8);
  return offset;
}

uint32_t ModuleBuilder::add_datum(const Literal& literal, Type type) {
  const uint32_t offset = constants_.size();
  constants_.resize(offset + sizeof(uint64_t));
  write_datum(constants_, offset, literal.peek(), type);
  if (literal.input() != nullptr) datum_sites_.push_back({literal.input(), offset});
  return offset;
}

uint32_t ModuleBuilder::add_workspace(uint32_t bytes) {
  const uint32_t offset = workspace_bytes_;
  workspace_bytes_ += (bytes + 7) / 8 * 8;
  return offset;
}

void ModuleBuilder::finish(Program& program, std::string* text) {
  const BinaryenModuleAllocateAndWriteResult written =
      BinaryenModuleAllocateAndWrite(as_module(handle_), nullptr);
  const std::unique_ptr<std::byte, Free> binary(static_cast<std::byte*>(written.binary));
  program.wasm.assign(binary.get(), binary.get() + written.binaryBytes);
  program.imports = std::move(imports_);
  program.constants = std::move(constants_);
  program.workspace_bytes = workspace_bytes_;
  program.types = describe_types(types_);
  if (text != nullptr) {
    const std::unique_ptr<char, Free> printed(
        BinaryenModuleAllocateAndWriteText(as_module(handle_)));
    *text = printed.get();
  }
}

}  // namespace hotshard
