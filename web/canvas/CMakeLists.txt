# canvas.wasm, and the tests of its layout. model/ and layout/ know neither ImGui nor GL.
file(GLOB layout_sources CONFIGURE_DEPENDS model/*.cpp layout/*.cpp)
list(APPEND layout_sources ${PROJECT_SOURCE_DIR}/engine/advice/symptoms.cpp)
compile_sources(FOR size ${layout_sources})
add_library(canvas_layout OBJECT ${layout_sources})
target_include_directories(canvas_layout PUBLIC .. ${PROJECT_SOURCE_DIR}/engine)
target_link_libraries(canvas_layout PRIVATE header_libraries)

foreach(shader list.vert list.frag cells.frag)
  file(READ ${PROJECT_SOURCE_DIR}/shaders/${shader} ${shader})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               ${PROJECT_SOURCE_DIR}/shaders/${shader})
endforeach()
configure_file(backend/shader_sources.h.in shader_sources.h @ONLY)

file(GLOB backend_sources CONFIGURE_DEPENDS backend/*.cpp)
compile_sources(FOR size ${backend_sources})
add_executable(canvas ${backend_sources})
set_target_properties(canvas PROPERTIES SUFFIX .mjs
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(canvas PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(canvas PRIVATE canvas_layout imgui)
target_link_options(canvas PRIVATE "$<IF:$<CONFIG:Release>,-Oz,-O1>" -fwasm-exceptions -msimd128
                    -Wno-version-check --no-entry -sENVIRONMENT=web -sFILESYSTEM=0
                    -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB
                    -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2
                    -sEXPORTED_FUNCTIONS=_malloc,_free
                    -sEXPORTED_RUNTIME_METHODS=GL,HEAPU8,UTF8ToString,stringToNewUTF8
                    -sINCOMING_MODULE_JS_API=wasmBinary,locateFile)

file(GLOB canvas_test_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/canvas/*.cpp)
add_test_program(canvas_tests ${canvas_test_sources})
target_link_libraries(canvas_tests PRIVATE canvas_layout)
