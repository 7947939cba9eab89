// AddressSanitizer's options for the C++ tests.

/// GoogleTest and Binaryen are compiled once, without the sanitizer. A string that they grow keeps
/// the marks of its old size, so the check on a container's spare capacity would misfire.
/// Recording where a block was allocated takes a JavaScript stack trace each time, which is too
/// slow for the fault tests: raise malloc_context_size to trace a report.
extern "C" const char* __asan_default_options() {
  return "detect_container_overflow=0:malloc_context_size=0";
}
