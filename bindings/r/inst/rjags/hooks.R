# `core` is the namespace of manychain, from where `use_as_rjags` found it.

core <- NULL

.onLoad <- function(libname, pkgname) {
  library <- readLines(file.path(libname, pkgname, "manychain-library"))
  assign("core", loadNamespace("manychain", c(library, .libPaths())), topenv())
  defaults <- list(jags.pb = "text", jags.moddir = file.path(libname, pkgname))
  options(defaults[setdiff(names(defaults), names(options()))])
}

.onAttach <- function(libname, pkgname) packageStartupMessage("manychain stands in for rjags and JAGS")

.onUnload <- function(libpath) {
  if (identical(getOption("jags.moddir"), libpath)) options(jags.moddir = NULL)
  library.dynam.unload("rjags", libpath)
}
