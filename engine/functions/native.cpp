#include "functions/native.h"

#include <cstddef>
#include <vector>

#include "base/error.h"
#include "types/text/ascii.h"

namespace hotshard {

SqlValue emit_native(const NativeCall& call, void (*function)(), const NativeShape& shape) {
  ensure(call.arguments.size() + call.omitted_arguments.size() == shape.parameter_count,
         "an argument for each parameter");
  Emitter& emitter = call.emitter;
  std::vector<Scalar> words;
  std::vector<WasmType> types;
  if (shape.takes_context) {
    words.push_back(emitter.context());
    types.push_back(WasmType::i32);
  }
  for (size_t i = 0; i < shape.parameter_count; ++i) {
    const WasmType type = types.emplace_back(shape.parameters[i]);
    if (i < call.arguments.size()) {
      words.push_back(convert(boxed(call.arguments[i]).value, type));
    } else {
      const std::string_view text = call.omitted_arguments[i - call.arguments.size()];
      words.push_back(type == WasmType::i64 ? emitter.bytes(text)
                                            : emitter.constant(type, ascii::value_of(text)));
    }
  }
  const Scalar word = emitter.call_import(call.name, function, shape.result, types, words);
  SqlValue result = make_value(call.result, convert(word, wasm_type(form_of(call.result))));
  if (shape.may_return_null) {
    result.null = emitter.load(WasmType::i32, words[0], FunctionContext::returned_null_offset, 1);
  }
  return result;
}

SqlValue emit_native(const FunctionCall& call, void (*function)(), const NativeShape& shape) {
  return emit_native(NativeCall{call.emitter,
                                call.function.name,
                                call.arguments,
                                {call.function.result},
                                call.function.omitted_arguments},
                     function, shape);
}

SqlValue constant_argument(Emitter& emitter, int32_t value) {
  return make_value({TypeId::int4}, emitter.i32(value));
}

SqlValue same_value(const FunctionCall& call) {
  SqlValue result = call.arguments[0];
  result.type = {call.function.result};
  return result;
}

}  // namespace hotshard
