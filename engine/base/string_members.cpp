// Emscripten's libc++ is built for size, so that adding one character to a string makes a dozen
// calls. The linker takes these copies of its members instead, which are compiled for speed.
#include <string>

template void std::string::push_back(char);
template std::string& std::string::append(const char*, size_t);
template void std::string::__grow_by_and_replace(size_t, size_t, size_t, size_t, size_t, size_t,
                                                 const char*);
