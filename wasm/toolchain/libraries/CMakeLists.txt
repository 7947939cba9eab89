# The third-party libraries, compiled to wasm. The set-up builds this project once into the user's
# cache, where every checkout and configuration finds it. A plain CMake build adds it as a subdirectory.
cmake_minimum_required(VERSION 3.25)
project(hotshard_libraries C CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-w -Oz -DNDEBUG -msimd128)

include(FetchContent)
function(fetch_source name repository tag)
  # The missing SOURCE_SUBDIR keeps CMake from running the library's own build.
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag}
                       GIT_SHALLOW ON SOURCE_SUBDIR unused)
  FetchContent_MakeAvailable(${name})
  set(${name} ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

fetch_source(binaryen WebAssembly/binaryen version_120)
fetch_source(libpg_query pganalyze/libpg_query 17-6.1.0)
fetch_source(postgres postgres/postgres REL_17_12)
fetch_source(imgui ocornut/imgui v1.90.1)
fetch_source(googletest google/googletest v1.16.0)

# Binaryen: only the builder, the binary writer, the text printer and the validator.
set(binaryen_files
    binaryen-c passes/Print
    wasm/literal wasm/parsing wasm/wasm wasm/wasm-binary wasm/wasm-debug wasm/wasm-stack
    wasm/wasm-type wasm/wasm-type-shape wasm/wasm-validator
    ir/ExpressionAnalyzer ir/ExpressionManipulator ir/LocalGraph ir/LocalStructuralDominance
    ir/ReFinalize ir/debuginfo ir/drop ir/effects ir/eh-utils ir/intrinsics ir/lubs ir/memory-utils
    ir/names ir/properties ir/stack-utils ir/table-utils ir/type-updating
    support/bits support/colors support/debug support/istring support/name support/safe_integer
    support/string support/threads support/utilities)
list(TRANSFORM binaryen_files REPLACE "(.+)" "${binaryen}/src/\\1.cpp")
file(CONFIGURE OUTPUT generated/config.h CONTENT "#define PROJECT_VERSION \"120\"\n")
include(without_calls.cmake)
without_calls(binaryen_files ${binaryen}/src/wasm/wasm-binary.cpp
              " writeDylinkSection()" " writeSourceMapProlog()" " writeTableDeclarations()"
              " writeTags()" " writeStrings()" " writeGlobals()" " writeElementSegments()"
              " writeDataSegments()" " writeNames()" " writeSourceMapUrl()" " writeSymbolMap()"
              " writeSourceMapEpilog()" " writeLateCustomSections()" " writeFeaturesSection()")
without_calls(binaryen_files ${binaryen}/src/wasm/wasm-stack.cpp "finder.walk(func->body)")
add_library(binaryen STATIC ${binaryen_files} heap_types.cpp pass_runner.cpp stack_optimizer.cpp)
target_include_directories(binaryen SYSTEM PUBLIC ${binaryen}/src)
target_include_directories(binaryen PRIVATE ${binaryen}/third_party/FP16/include
                                            ${CMAKE_CURRENT_BINARY_DIR}/generated)
include(bound_expression_ids.cmake)
set(bounded_header ${CMAKE_CURRENT_BINARY_DIR}/generated/bounded_wasm.h)
bound_expression_ids(${binaryen}/src/wasm.h ${bounded_header})
# The copy comes first, so its include guard shuts out the original.
target_compile_options(binaryen PRIVATE -ffile-prefix-map=${binaryen}=binaryen
                       --include=${bounded_header})
# The writer runs for every node of every new query's code.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/generated/wasm-binary.cpp
                            ${CMAKE_CURRENT_BINARY_DIR}/generated/wasm-stack.cpp PROPERTIES
                            COMPILE_OPTIONS -Os)
set_source_files_properties(${binaryen}/src/binaryen-c.cpp PROPERTIES
                            COMPILE_OPTIONS "-include;${CMAKE_CURRENT_SOURCE_DIR}/no_keepalive.h")

file(GLOB postgres_files ${libpg_query}/src/postgres/*.c)
list(FILTER postgres_files EXCLUDE REGEX "/src_backend_(nodes_copyfuncs|parser_scan|parser_gram)\\.c$")
include(split_scanner_table.cmake)
set(scanner ${CMAKE_CURRENT_BINARY_DIR}/generated/scan.c)
split_scanner_table(${libpg_query}/src/postgres/src_backend_parser_scan.c ${scanner})
set(parser ${CMAKE_CURRENT_BINARY_DIR}/generated/gram.c)
set(write_parser ${CMAKE_CURRENT_SOURCE_DIR}/parser_rows.mjs
                 ${libpg_query}/src/postgres/src_backend_parser_gram.c)
add_custom_command(OUTPUT ${parser} DEPENDS ${write_parser}
                   COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${write_parser} ${parser})
add_library(pg_query STATIC ${postgres_files} ${scanner} ${parser} copy_node.c
                            ${libpg_query}/src/pg_query.c ${libpg_query}/src/pg_query_parse.c)
target_include_directories(pg_query SYSTEM PUBLIC ${libpg_query} ${libpg_query}/src
                           ${libpg_query}/src/include ${libpg_query}/src/postgres/include
                           ${libpg_query}/vendor)
target_compile_options(pg_query PRIVATE -fno-strict-aliasing -fwrapv -fwasm-exceptions
                       -sSUPPORT_LONGJMP=wasm -ffile-prefix-map=${libpg_query}=libpg_query)

add_subdirectory(postgres)

# replace_in_libcxx(NAME SYMBOL...) makes a library of NAME.cpp, which defines __wrap_SYMBOL.
# Whatever links it gets those in the place of libc++'s own.
function(replace_in_libcxx name)
  add_library(${name} STATIC ${name}.cpp)
  target_compile_options(${name} PRIVATE -fwasm-exceptions)
  list(TRANSFORM ARGN PREPEND -Wl,--wrap=)
  target_link_options(${name} INTERFACE ${ARGN})
endfunction()
replace_in_libcxx(fixed_notation _ZNSt3__220__d2fixed_buffered_nEPcS0_dj)
replace_in_libcxx(stream_locale
                  _ZNSt3__26localeC1Ev _ZNSt3__26localeC1ERKS0_ _ZNSt3__26localeD1Ev
                  _ZNSt3__26localeC2Ev _ZNSt3__26localeC2ERKS0_ _ZNSt3__26localeD2Ev
                  _ZNSt3__26localeaSERKS0_ _ZNKSt3__26locale9has_facetERNS0_2idE
                  _ZNKSt3__26locale9use_facetERNS0_2idE)

add_library(imgui STATIC ${imgui}/imgui.cpp ${imgui}/imgui_draw.cpp ${imgui}/imgui_tables.cpp
                         ${imgui}/imgui_widgets.cpp)
target_include_directories(imgui SYSTEM PUBLIC ${imgui})
target_compile_options(imgui PRIVATE -Os -fno-exceptions)
# 32-bit indices let one draw list hold a graph of thousands of nodes.
target_compile_definitions(imgui PUBLIC IMGUI_DISABLE_OBSOLETE_FUNCTIONS IMGUI_DISABLE_DEMO_WINDOWS
                           IMGUI_DISABLE_DEBUG_TOOLS IMGUI_DISABLE_FILE_FUNCTIONS ImDrawIdx=unsigned)

add_library(gtest STATIC ${googletest}/googletest/src/gtest-all.cc
                         ${googletest}/googletest/src/gtest_main.cc)
target_include_directories(gtest SYSTEM PUBLIC ${googletest}/googletest/include)
target_include_directories(gtest PRIVATE ${googletest}/googletest)
target_compile_options(gtest PRIVATE -O1 -fwasm-exceptions)

export(TARGETS binaryen pg_query postgres_parts fixed_notation stream_locale imgui gtest
       FILE libraries.cmake)
