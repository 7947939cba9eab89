#include "canvas/model/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace hotshard::canvas {
namespace {

using Value = nlohmann::json;

const Value& value_of(const std::shared_ptr<const void>& pointer) {
  static const Value missing;
  return pointer ? *static_cast<const Value*>(pointer.get()) : missing;
}

}  // namespace

Json Json::parse(std::string_view text) {
  return Json(
      std::make_shared<const Value>(Value::parse(text, nullptr, /*allow_exceptions=*/false)));
}

std::string Json::quote(std::string_view text) {
  return Value(text).dump(-1, ' ', false, Value::error_handler_t::replace);
}

Json Json::operator[](const char* name) const {
  const Value& value = value_of(value_);
  const auto found = value.find(name);
  return found == value.end() ? Json(nullptr) : Json({value_, &*found});
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (const Value& value = value_of(value_); value.is_array()) {
    for (const Value& item : value) items.push_back(Json({value_, &item}));
  }
  return items;
}

std::optional<double> Json::optional_number() const {
  const Value& value = value_of(value_);
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

int Json::integer(int otherwise) const {
  // Small enough that the sum of two cannot overflow.
  constexpr double kLargest = 1e9;
  return static_cast<int>(std::clamp(optional_number().value_or(otherwise), -kLargest, kLargest));
}

bool Json::boolean() const { return value_of(value_).is_boolean() && value_of(value_).get<bool>(); }

std::string Json::text() const {
  return value_of(value_).is_string() ? value_of(value_).get<std::string>() : "";
}

std::string Json::literal() const {
  const Value& value = value_of(value_);
  if (!value_ || value.is_structured()) return "";
  if (value.is_null()) return "NULL";
  return value.is_string() ? "'" + text() + "'" : value.dump();
}

}  // namespace hotshard::canvas
