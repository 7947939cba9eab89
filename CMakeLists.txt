# Builds engine.wasm, canvas.wasm and the C++ tests with Emscripten. See docs/building.md.
cmake_minimum_required(VERSION 3.25)
project(hotshard C CXX)

if(NOT EMSCRIPTEN)
  message(FATAL_ERROR "Hotshard needs Emscripten: run `npm run build`, or `emcmake cmake --preset dev`.")
endif()

set(HOTSHARD_CACHE "" CACHE PATH "The set-up's cache. Without it, the libraries are fetched and built here.")
set(HOTSHARD_TESTS "." CACHE STRING "A regular expression: the test files to compile")
option(HOTSHARD_SANITIZE "Compile with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
include(wasm/toolchain/dependencies.cmake)
include(wasm/toolchain/flags.cmake)

# What runs once per row is compiled for speed, and what runs once per query for size. A path that
# names nothing is an error, so that a file cannot lose its speed by being moved.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS engine/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS engine/layers.json)
file(READ engine/layers.json layers)
function(sources_listed result key)
  string(JSON count LENGTH ${layers} ${key})
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON path GET ${layers} ${key} ${index})
    file(GLOB_RECURSE found engine/${path}/*.cpp)
    if(path MATCHES "\\.cpp$")
      file(GLOB found engine/${path})
    endif()
    if(NOT found)
      message(FATAL_ERROR "engine/layers.json lists ${path} in ${key}, but no source is there.")
    endif()
    list(APPEND all ${found})
  endforeach()
  set(${result} ${all} PARENT_SCOPE)
endfunction()
sources_listed(per_row_sources perRow)
sources_listed(exceptions notPerRow)
list(REMOVE_ITEM per_row_sources ${exceptions})
set(per_query_sources ${engine_sources})
list(REMOVE_ITEM per_query_sources ${per_row_sources})
compile_sources(FOR speed ${per_row_sources})
compile_sources(FOR size ${per_query_sources} wasm/bindings/module_loader.cpp)

add_library(engine_objects OBJECT ${engine_sources} wasm/bindings/module_loader.cpp)
target_include_directories(engine_objects PUBLIC engine wasm)
target_link_libraries(engine_objects PUBLIC binaryen pg_query postgres_parts fixed_notation
                                            header_libraries)

# engine.wasm has no JavaScript glue: wasm/worker/engine.ts supplies its few imports.
if(NOT HOTSHARD_SANITIZE)
  compile_sources(FOR size wasm/bindings/worker_host.cpp)
  add_executable(engine wasm/bindings/worker_host.cpp)
  set_target_properties(engine PROPERTIES SUFFIX .wasm)
  # The test programs keep the whole locale, which GoogleTest needs.
  target_link_libraries(engine PRIVATE engine_objects stream_locale)
  # At -Oz, Emscripten would link a smaller libc, whose log and pow differ from PostgreSQL's in the
  # last digit, and whose memcmp is slower.
  target_link_options(engine PRIVATE ${engine_link_flags} --no-entry -sSTANDALONE_WASM
                      $<IF:$<CONFIG:Release>,-Os,-O1>)
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    shrink_for_download(engine)
  else()
    target_link_options(engine PRIVATE --profiling-funcs)
  endif()
endif()

# add_test_program(NAME SOURCE...) makes a GoogleTest program, which CTest runs under Node.
enable_testing()
add_custom_target(test_programs)
function(add_test_program name)
  compile_sources(FOR tests ${ARGN})
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES SUFFIX .cjs)
  target_link_libraries(${name} PRIVATE gtest)
  target_link_options(${name} PRIVATE ${engine_link_flags} -O1 --profiling-funcs -sEXIT_RUNTIME
                      -sENVIRONMENT=node)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  add_dependencies(test_programs ${name})
endfunction()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/unit/*.cpp tests/simulation/*.cpp)
list(FILTER test_sources EXCLUDE REGEX /tests/unit/canvas/)
set(test_helpers ${test_sources})
list(FILTER test_helpers EXCLUDE REGEX "_test\\.cpp$")
list(FILTER test_sources INCLUDE REGEX "/tests/.*(${HOTSHARD_TESTS})")
list(APPEND test_sources ${test_helpers})
list(REMOVE_DUPLICATES test_sources)

set(test_imports ${CMAKE_SOURCE_DIR}/wasm/bindings/test_imports.js)
configure_file(wasm/bindings/module_loader.cjs module_loader.cjs COPYONLY)
add_test_program(engine_tests ${test_sources})
set_target_properties(engine_tests PROPERTIES LINK_DEPENDS ${test_imports})
target_include_directories(engine_tests PRIVATE tests)
target_link_libraries(engine_tests PRIVATE engine_objects)
target_link_options(engine_tests PRIVATE --js-library=${test_imports})

if(EXISTS ${CMAKE_SOURCE_DIR}/web/canvas/CMakeLists.txt AND NOT HOTSHARD_SANITIZE)
  add_subdirectory(web/canvas)
endif()
