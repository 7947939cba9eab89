# The compiler's and the linker's flags, and the precompiled headers that go with them.
set(CMAKE_CXX_FLAGS_DEBUG "")
set(CMAKE_CXX_FLAGS_RELEASE "")

set(compile_flags -std=c++23 -fwasm-exceptions -sSUPPORT_LONGJMP=wasm -msimd128 -fno-rtti -Wall
                  -Wextra -Wno-missing-field-initializers)
set(engine_link_flags -fwasm-exceptions -sSUPPORT_LONGJMP=wasm -msimd128 -sALLOW_MEMORY_GROWTH
                      -sMAXIMUM_MEMORY=4GB -sALLOW_TABLE_GROWTH -sSTACK_SIZE=4MB
                      -Wno-version-check)
if(HOTSHARD_SANITIZE)
  list(APPEND compile_flags -fsanitize=address,undefined -fno-sanitize-recover=undefined)
  list(APPEND engine_link_flags -fsanitize=address,undefined -sSTACK_OVERFLOW_CHECK=2)
else()
  # With the stack below the data, an overflow traps instead of overwriting it.
  list(APPEND engine_link_flags -Wl,--stack-first)
endif()

set(standard_headers algorithm array bit charconv cmath cstddef cstdint cstring deque functional
    limits map memory numeric optional set span stdexcept string string_view unordered_map
    unordered_set utility variant vector)

# Precompiles the headers once into the cache. Every checkout then names the same file, so ccache
# shares objects between them, which it cannot do with target_precompile_headers.
function(precompile_headers result flags headers)
  list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n")
  string(JOIN "" text ${headers})
  string(MD5 key "${EMSCRIPTEN_VERSION} ${flags} ${text}")
  set(header ${HOTSHARD_CACHE}/headers/${key}.h)
  file(LOCK ${header}.lock GUARD FUNCTION)
  if(NOT EXISTS ${header}.pch)
    file(WRITE ${header} "${text}")
    get_target_property(gtest_headers gtest INTERFACE_INCLUDE_DIRECTORIES)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} -isystem ${gtest_headers}
                            -fpch-instantiate-templates -Xclang -fno-pch-timestamp
                            -x c++-header -c ${header} -o ${header}.pch
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()
  set(${result} -Xclang -include-pch -Xclang ${header}.pch PARENT_SCOPE)
endfunction()

# compile_sources(FOR speed|size|tests FILE...)
function(compile_sources keyword purpose)
  set(flags ${compile_flags} -O1)
  set(headers ${standard_headers})
  if(purpose STREQUAL tests)
    set(flags ${compile_flags} -O0)
    list(APPEND headers gtest/gtest.h)
  elseif(CMAKE_BUILD_TYPE STREQUAL Release AND purpose STREQUAL speed)
    set(flags ${compile_flags} -O2)
  elseif(CMAKE_BUILD_TYPE STREQUAL Release)
    set(flags ${compile_flags} -Oz)
  endif()
  if(HOTSHARD_CACHE)
    precompile_headers(precompiled "${flags}" "${headers}")
  endif()
  list(APPEND flags ${precompiled})
  set_property(SOURCE ${ARGN} PROPERTY COMPILE_OPTIONS ${flags})
endfunction()

# For a target that is linked without its functions' names. Functions that are alike are put side by
# side, where gzip finds them. Inlining each into its one caller would part them.
# Small ones are still inlined, since a recursion through them would take more of the stack.
# The data stays in one piece: gzip takes its zeros for less than the segments that would skip them.
function(shrink_for_download target)
  execute_process(COMMAND ${EMSCRIPTEN_ROOT_PATH}/em-config BINARYEN_ROOT OUTPUT_VARIABLE binaryen
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(options --one-caller-inline-max-function-size=40 --skip-pass=memory-packing)
  list(JOIN options , passes)
  target_link_options(${target} PRIVATE -sBINARYEN_EXTRA_PASSES=${passes},--reorder-functions)
  set(order_functions ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/order_functions.mjs)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${order_functions})
  set(features simd exception-handling bulk-memory sign-ext mutable-globals nontrapping-float-to-int
               reference-types multivalue)
  list(TRANSFORM features PREPEND --enable-)
  # --low-memory-unused folds an added constant into a load's offset, and so traps where the sum
  # would wrap round into the first kilobyte. That is the stack's last, where a trap is due anyway.
  add_custom_command(TARGET ${target} POST_BUILD
                     COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${order_functions} $<TARGET_FILE:${target}>
                     COMMAND ${binaryen}/bin/wasm-opt ${features} --generate-global-effects -Oz ${options}
                             --low-memory-unused --reorder-functions-by-name --strip-debug
                             $<TARGET_FILE:${target}> -o $<TARGET_FILE:${target}>)
endfunction()
