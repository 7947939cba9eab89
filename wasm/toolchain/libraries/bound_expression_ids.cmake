# Writes a copy of Binaryen's wasm.h in which the kinds of expression end with bulk memory's. That
# covers every feature that emit/module_builder.cpp enables, and leaves out references, tables,
# exceptions, garbage collection and strings.
function(bound_expression_ids source copy)
  file(READ ${source} text)
  string(REPLACE "  Id _id;" "  BoundedId<Id, MemoryFillId> _id;" bounded "${text}")
  if(bounded STREQUAL text)
    message(FATAL_ERROR "${source} has no member _id.")
  endif()
  file(WRITE ${copy}.new "#include \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bounded_id.h\"\n${bounded}")
  file(COPY_FILE ${copy}.new ${copy} ONLY_IF_DIFFERENT)
endfunction()
