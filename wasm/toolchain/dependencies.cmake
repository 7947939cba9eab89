# Defines header_libraries, and the targets that libraries/CMakeLists.txt exports.
add_library(header_libraries INTERFACE)

if(HOTSHARD_CACHE)
  include(${HOTSHARD_CACHE}/libraries/build/libraries.cmake)
  target_include_directories(header_libraries SYSTEM INTERFACE ${HOTSHARD_CACHE}/include)
  return()
endif()

add_subdirectory(wasm/toolchain/libraries)
fetch_source(nlohmann_json nlohmann/json v3.12.0)
fetch_source(fast_float fastfloat/fast_float v8.1.0)
target_include_directories(header_libraries SYSTEM INTERFACE ${nlohmann_json}/single_include
                                                             ${fast_float}/include)
