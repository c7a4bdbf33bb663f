// R2jags holds a copy of the `update` method of rjags, which calls two routines of a library named rjags. The stand-in
// loads this same library under that name.
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include <array>
#include <cpp11/R.hpp>

namespace {

SEXP call_stand_in(const char* function, SEXP arguments) {
  PROTECT(arguments);
  const SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("rjags"))));
  const SEXP result = Rf_eval(PROTECT(Rf_lcons(Rf_install(function), arguments)), package);
  UNPROTECT(4);
  return result;
}

SEXP is_adapting(SEXP run) { return call_stand_in("is_adapting", Rf_list1(run)); }
SEXP update(SEXP run, SEXP sweeps) { return call_stand_in("burn_in", Rf_list2(run, sweeps)); }

template <class Function>
DL_FUNC routine(Function* function) {
  return reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(function));
}

}  // namespace

extern "C" attribute_visible void R_init_rjags(DllInfo* library) {  // NOLINT(readability-identifier-naming)
  const std::array<R_CallMethodDef, 3> routines{
      {{"is_adapting", routine(is_adapting), 1}, {"update", routine(update), 2}, {nullptr, nullptr, 0}}};
  R_registerRoutines(library, nullptr, routines.data(), nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
}
