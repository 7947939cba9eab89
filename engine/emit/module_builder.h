// One module while it is being emitted: its functions, imports, constants and workspace.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "emit/emitter.h"
#include "plan/literal.h"
#include "program/program.h"

namespace hotshard {

/// Where in a program's constants an input's value is.
struct DatumSite {
  Input* input = nullptr;
  uint32_t offset = 0;
};

class ModuleBuilder {
 public:
  ModuleBuilder();
  ModuleBuilder(const ModuleBuilder&) = delete;
  ModuleBuilder& operator=(const ModuleBuilder&) = delete;
  ~ModuleBuilder();

  /// `role` is a literal that names the function in the module's text.
  uint32_t declare_function(std::string_view role);
  [[nodiscard]] const char* function_name(uint32_t function) const;
  void define_function(uint32_t function, uint32_t parameter_count, WasmType result,
                       std::span<const WasmType> locals, void* body);
  KernelId export_function(uint32_t function);
  /// Fails with 54001 as soon as the module has too many.
  void count_statement();

  /// Gives the import's name in the module.
  const char* import_function(std::string_view name, void (*function)(), WasmType result,
                              std::span<const WasmType> parameters);

  /// Both give an offset.
  uint32_t add_constant(std::string_view bytes);
  uint32_t add_workspace(uint32_t bytes);
  /// As write_datum, in a new word.
  uint32_t add_datum(const Literal& literal, Type type);
  [[nodiscard]] const std::vector<DatumSite>& datum_sites() const { return datum_sites_; }

  /// Has the program bring the nodes this type's definition.
  void add_type(Type type) { types_.push_back(type); }

  /// Fills in the program's module, imports, constants and workspace size.
  void finish(Program& program, std::string* text);

  /// The BinaryenModuleRef.
  [[nodiscard]] void* handle() const { return handle_; }

 private:
  void* handle_;
  std::vector<std::string> function_names_;
  uint32_t export_count_ = 0;
  uint32_t statement_count_ = 0;
  std::vector<void (*)()> imports_;
  std::unordered_map<void (*)(), std::string> import_names_;
  std::vector<std::byte> constants_;
  uint32_t workspace_bytes_ = 0;
  std::vector<Type> types_;
  std::vector<DatumSite> datum_sites_;
};

}  // namespace hotshard
