// Binaryen marks its whole C API as exported, which would keep all of it in engine.wasm.
#include <emscripten.h>

#undef EMSCRIPTEN_KEEPALIVE
#define EMSCRIPTEN_KEEPALIVE
