// A read-only view of a JSON document in which a missing or mistyped value reads as empty.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hotshard::canvas {

/// Hides nlohmann/json, which is slow to compile, from the files that read JSON.
class Json {
 public:
  static Json parse(std::string_view text);
  static std::string quote(std::string_view text);

  Json operator[](const char* name) const;
  [[nodiscard]] bool exists() const { return value_ != nullptr; }
  [[nodiscard]] std::vector<Json> items() const;
  [[nodiscard]] std::optional<double> optional_number() const;
  [[nodiscard]] double number() const { return optional_number().value_or(0); }
  [[nodiscard]] int integer(int otherwise = 0) const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string text() const;
  /// A scalar as SQL would spell it; empty if the value is missing.
  [[nodiscard]] std::string literal() const;

 private:
  explicit Json(std::shared_ptr<const void> value) : value_(std::move(value)) {}

  /// Points into the document, and shares its ownership. Null for a missing value.
  std::shared_ptr<const void> value_;
};

}  // namespace hotshard::canvas
