// Stands in for libc++'s locale and standard streams. The real locale links every facet, for money,
// dates and wide characters too, and builds them all at start-up. Only Binaryen uses streams, to
// write text and numbers. A stream that reads a number, or a file, would abort.
#include <cstdio>
#include <cstdlib>
#include <locale>
#include <ostream>

namespace {

/// A facet's destructor is protected.
template <class Facet>
const Facet* only_instance() {
  struct Instance : Facet {};
  static const Facet* const instance = new Instance;
  return instance;
}

class StandardError : public std::streambuf {
  int_type overflow(int_type character) override { return std::fputc(character, stderr); }
};

StandardError standard_error;

}  // namespace

extern "C" {

// All locales are the same one, so there is nothing to construct, copy, assign or destroy. Each
// constructor and destructor has two names, and libc++ itself calls the second.
std::locale* __wrap__ZNSt3__26localeC1Ev(std::locale* self) { return self; }
std::locale* __wrap__ZNSt3__26localeC2Ev(std::locale* self) { return self; }
std::locale* __wrap__ZNSt3__26localeC1ERKS0_(std::locale* self, const std::locale*) { return self; }
std::locale* __wrap__ZNSt3__26localeC2ERKS0_(std::locale* self, const std::locale*) { return self; }
std::locale* __wrap__ZNSt3__26localeaSERKS0_(std::locale* self, const std::locale*) { return self; }
std::locale* __wrap__ZNSt3__26localeD1Ev(std::locale* self) { return self; }
std::locale* __wrap__ZNSt3__26localeD2Ev(std::locale* self) { return self; }

// Only a file stream asks, for a facet that is not here.
bool __wrap__ZNKSt3__26locale9has_facetERNS0_2idE(const std::locale*, const std::locale::id*) {
  return false;
}

const std::locale::facet* __wrap__ZNKSt3__26locale9use_facetERNS0_2idE(const std::locale*,
                                                                       const std::locale::id* id) {
  if (id == &std::ctype<char>::id) return only_instance<std::ctype<char>>();
  if (id == &std::numpunct<char>::id) return only_instance<std::numpunct<char>>();
  if (id == &std::num_put<char>::id) return only_instance<std::num_put<char>>();
  std::abort();
}
}

// Binaryen writes to cout and cerr only to say why it gives up. The linker cannot wrap data, but
// with these defined it has no reason to load libc++'s.
std::ostream cout_stand_in asm("_ZNSt3__24coutE")(&standard_error);
std::ostream cerr_stand_in asm("_ZNSt3__24cerrE")(&standard_error);
