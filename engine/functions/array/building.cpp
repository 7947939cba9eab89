// The functions that make arrays: constructors, concatenation, splitting, and array_agg's end.
#include <algorithm>

#include "base/error.h"
#include "functions/definition.h"
#include "functions/native.h"

namespace hotshard {
namespace {

using MaybeArray = std::optional<std::string>;

MaybeArray unchanged(const ArrayView& array) {
  return array.is_null() ? std::nullopt : MaybeArray(array.bytes().view());
}

std::string list(Items elements) {
  ArrayBuilder items(elements[0].type);
  for (const Item element : elements) items.add(element);
  return items.finish();
}

/// Arrays of one shape, as the slices of one with a dimension more.
std::string stack(TypeId element, Items arrays, const char* mismatch) {
  ArrayBuilder items(element);
  Dimensions dimensions = ArrayView(arrays[0].bytes()).dimensions();
  for (const Item each : arrays) {
    const ArrayView array(each.bytes());
    if (array.dimensions() != dimensions) fail("2202E", mismatch);
    items.add_all(array);
  }
  if (dimensions.empty()) return items.finish();
  dimensions.insert(dimensions.begin(), {static_cast<int32_t>(arrays.size())});
  return items.finish(dimensions);
}

std::string nested_list(Items arrays, ResultType type) {
  return stack(type.element, arrays,
               "multidimensional arrays must have array expressions with matching dimensions");
}

Bytes collected(FunctionContext& context, std::string_view state, ResultType type) {
  return array_of_collected(context, state, type.element);
}

std::string collected_arrays(std::string_view state, ResultType type) {
  std::vector<Item> arrays;
  while (!state.empty()) {
    const Item array = arrays.emplace_back(take_collected(state, TypeId::array));
    if (array.is_null) fail("22004", "cannot accumulate null arrays");
    if (ArrayView(array.bytes()).size() == 0) fail("2202E", "cannot accumulate empty arrays");
  }
  return stack(type.element, arrays, "cannot accumulate arrays of different dimensionality");
}

MaybeArray concatenate_arrays(ArrayView first, ArrayView second) {
  if (first.is_null() || (first.size() == 0 && !second.is_null())) return unchanged(second);
  if (second.size() == 0) return unchanged(first);
  // One with a dimension less is one slice of the other.
  const bool is_first_outer = first.dimension_count() >= second.dimension_count();
  Dimensions outer = (is_first_outer ? first : second).dimensions();
  Dimensions inner = (is_first_outer ? second : first).dimensions();
  if (inner.size() < outer.size()) inner.insert(inner.begin(), {1});
  if (!std::ranges::equal(std::span(outer).subspan(1), std::span(inner).subspan(1)))
    fail("2202E", "cannot concatenate incompatible arrays");
  outer[0].length += inner[0].length;
  ArrayBuilder items(first.element());
  items.add_all(first);
  items.add_all(second);
  return items.finish(outer);
}

std::string add_element(const ArrayView& array, Item element, bool at_end) {
  if (array.dimension_count() > 1) fail("22000", "argument must be empty or one-dimensional array");
  Dimension dimension = array.size() == 0 ? Dimension{} : array.dimension(0);
  ++dimension.length;
  if (!at_end && dimension.lower == INT32_MIN) fail("22003", "integer out of range");
  ArrayBuilder items(element.type);
  if (!at_end) items.add(element);
  items.add_all(array);
  if (at_end) items.add(element);
  return items.finish({&dimension, 1});
}

std::string append(ArrayView array, Item element) { return add_element(array, element, true); }
std::string prepend(Item element, ArrayView array) { return add_element(array, element, false); }

MaybeArray remove(ArrayView array, Item unwanted) {
  if (array.size() == 0) return unchanged(array);
  if (array.dimension_count() > 1)
    fail("0A000", "removing elements from multidimensional arrays is not supported");
  ArrayBuilder items(array.element());
  for (uint32_t i = 0; i < array.size(); ++i) {
    if (compare_items(array[i], unwanted) != 0) items.add(array[i]);
  }
  const Dimension left{static_cast<int32_t>(items.size()), array.dimension(0).lower};
  return items.finish({&left, 1});
}

MaybeArray replace(ArrayView array, Item unwanted, Item replacement) {
  if (array.is_null()) return std::nullopt;
  ArrayBuilder items(array.element());
  for (uint32_t i = 0; i < array.size(); ++i)
    items.add(compare_items(array[i], unwanted) == 0 ? replacement : array[i]);
  return items.finish(array.dimensions());
}

/// The slices of the first dimension with those numbers, in that order.
std::string pick_slices(const ArrayView& array, std::span<const uint32_t> picked) {
  ArrayBuilder items(array.element());
  if (picked.empty()) return items.finish();
  Dimensions dimensions = array.dimensions();
  const uint32_t each = array.size() / dimensions[0].length;
  for (const uint32_t slice : picked) {
    for (uint32_t i = 0; i < each; ++i) items.add(array[(slice * each) + i]);
  }
  dimensions[0].length = picked.size();
  return items.finish(dimensions);
}

std::vector<uint32_t> slice_numbers(const ArrayView& array) {
  std::vector<uint32_t> numbers(array.size() == 0 ? 0 : array.dimension(0).length);
  for (uint32_t i = 0; i < numbers.size(); ++i) numbers[i] = i;
  return numbers;
}

std::string trim(ArrayView array, int32_t count) {
  const std::vector<uint32_t> all = slice_numbers(array);
  if (count < 0 || static_cast<size_t>(count) > all.size())
    fail("2202E", concat("number of elements to trim must be between 0 and ", all.size()));
  const std::string kept = pick_slices(array, std::span(all).first(all.size() - count));
  const ArrayView view{Bytes(kept)};
  Dimensions dimensions = view.dimensions();
  for (Dimension& dimension : dimensions) dimension.lower = 1;
  ArrayBuilder items(array.element());
  items.add_all(view);
  return items.finish(dimensions);
}

std::string reverse(ArrayView array) {
  std::vector<uint32_t> numbers = slice_numbers(array);
  std::ranges::reverse(numbers);
  return pick_slices(array, numbers);
}

/// `rest` holds the lengths, and perhaps the lower bounds.
std::string fill(Item value, Items rest) {
  Dimensions dimensions;
  for (size_t argument = 0; argument < rest.size(); ++argument) {
    if (rest[argument].is_null) fail("22004", "dimension array or low bound array cannot be null");
    const ArrayView numbers(rest[argument].bytes());
    if (argument == 0) dimensions.resize(std::min<size_t>(numbers.size(), max_dimensions + 1));
    check_dimension_count(dimensions.size());
    if (numbers.dimension_count() > 1 || numbers.size() != dimensions.size())
      fail("2202E", "wrong number of array subscripts");
    for (uint32_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i].is_null) fail("22004", "dimension values cannot be null");
      (argument == 0 ? dimensions[i].length : dimensions[i].lower) = numbers[i].integer();
    }
  }
  ArrayBuilder items(value.type);
  for (uint32_t left = count_items(dimensions); left > 0; --left) items.add(value);
  return items.finish(dimensions);
}

/// The arguments are the text, the separator, and perhaps what stands for NULL. A NULL separator
/// splits the text into characters.
std::optional<Bytes> split(FunctionContext& context, Items arguments) {
  if (arguments[0].is_null) return std::nullopt;
  const auto text_at = [&](size_t i) {
    return i < arguments.size() && !arguments[i].is_null ? std::optional(arguments[i].text())
                                                         : std::nullopt;
  };
  return split_text(context, arguments[0].text(), text_at(1), text_at(2));
}

std::string subscripts_of(ArrayView array, int32_t number, bool is_reversed) {
  ArrayBuilder items(TypeId::int4);
  if (number < 1 || static_cast<uint32_t>(number) > array.dimension_count()) return items.finish();
  const Dimension dimension = array.dimension(number - 1);
  for (int32_t i = 0; i < dimension.length; ++i) {
    const int64_t subscript = is_reversed ? dimension.upper() - i : dimension.lower + i;
    items.add({TypeId::int4, static_cast<Datum>(subscript)});
  }
  return items.finish();
}

/// Those of an enum's values that lie between two. NULL is no bound.
std::string values_between(ArrayView all, Item first, Item last) {
  ArrayBuilder items(all.element());
  for (uint32_t i = 0; i < all.size(); ++i) {
    if ((first.is_null || compare_items(first, all[i]) <= 0) && compare_items(all[i], last) <= 0)
      items.add(all[i]);
  }
  return items.finish();
}

constexpr FunctionDefinition definitions[] = {
    {"$array(anyelement...) anyarray", native<list>, sees_null | never_fails},
    {"$nested_array(anyarray...) anyarray", native<nested_list>, sees_null},
    {"$collected(bytea) any", native<collected>},
    {"$collected_arrays(bytea) any", native<collected_arrays>},
    {"$enum_range(anyarray, anyelement, anyelement) anyarray", native<values_between>, sees_null},
    {"|| array_cat(anyarray, anyarray) anyarray", native<concatenate_arrays>, sees_null},
    {"|| array_append(anyarray, anyelement) anyarray", native<append>, sees_null},
    {"|| array_prepend(anyelement, anyarray) anyarray", native<prepend>, sees_null},
    {"array_remove(anyarray, anyelement) anyarray", native<remove>, sees_null},
    {"array_replace(anyarray, anyelement, anyelement) anyarray", native<replace>, sees_null},
    {"trim_array(anyarray, int4) anyarray", native<trim>},
    {"array_reverse(anyarray) anyarray", native<reverse>, never_fails},
    {"array_fill(anyelement, int4[]) anyarray", native<fill>, sees_null},
    {"array_fill(anyelement, int4[], int4[]) anyarray", native<fill>, sees_null},
    {"string_to_array(text, text) text[]", native<split>, sees_null | never_fails},
    {"string_to_array(text, text, text) text[]", native<split>, sees_null | never_fails},
    {"string_to_table(text, text) text[]", native<split>, sees_null | returns_set},
    {"string_to_table(text, text, text) text[]", native<split>, sees_null | returns_set},
    {"unnest(anyarray) anyarray", same_value, never_fails | returns_set},
    {"generate_subscripts(anyarray, int4, boolean='0') int4[]", native<subscripts_of>, returns_set},
};

}  // namespace

FunctionDefinitions array_building_functions() { return definitions; }

}  // namespace hotshard
