# Puts a package named rjags, made of the files in inst/rjags, before any other of that name.

# While it is in place: its `library`, and what was there `before`.
stand_in <- new.env()

use_as_rjags <- function(use = TRUE) {
  if (!isTRUE(use) && !isFALSE(use)) refuse("`use` takes TRUE or FALSE")
  # A worker inherits the stand-in of its parent.
  is_in_place <- nzchar(system.file("manychain-library", package = "rjags"))
  if (use == is_in_place) return(invisible(is_in_place))
  if (use && !nzchar(system.file(package = "coda"))) refuse("the package coda is needed, as it is for rjags")
  if (!use && is.null(stand_in$library)) refuse("only the process that called `use_as_rjags()` can undo that")
  attached <- unload_with_users("rjags")
  if (use) put_stand_in_first() else remove_stand_in()
  for (package in attached) suppressPackageStartupMessages(require(package, character.only = TRUE, quietly = TRUE))
  invisible(is_in_place)
}

# Returns those that were attached, in an order in which to attach them again.
unload_with_users <- function(package) {
  if (!isNamespaceLoaded(package)) return(character())
  is_attached <- package %in% .packages()
  depends <- function(other) package %in% as.environment(paste0("package:", other))$.Depends
  users <- unlist(lapply(union(getNamespaceUsers(package), Filter(depends, .packages())), unload_with_users))
  unloadNamespace(package)
  c(if (is_attached) package, users)
}

put_stand_in_first <- function() {
  library <- stand_in$library <- tempfile("manychain-as-rjags")
  write_stand_in(file.path(library, "rjags"))
  before <- stand_in$before <- Sys.getenv(c("R_LIBS", "PATH"), NA)
  .libPaths(c(library, .libPaths()))
  # Socket workers take their libraries from R_LIBS.
  first <- c(library, file.path(library, "rjags", "bin"))
  do.call(Sys.setenv, as.list(stats::setNames(ifelse(is.na(before), first, paste0(first, ":", before)), names(before))))
}

remove_stand_in <- function() {
  .libPaths(setdiff(.libPaths(), normalizePath(stand_in$library)))
  before <- stand_in$before
  Sys.unsetenv(names(before))
  do.call(Sys.setenv, as.list(before[!is.na(before)]))
  stand_in$library <- NULL
}

# As R CMD INSTALL would leave it, which takes longer than many a script's whole run.
write_stand_in <- function(folder) {
  own <- getNamespaceInfo("manychain", "path")
  sources <- system.file("rjags", package = "manychain")
  for (part in c("R", "Meta", "libs", "bin")) dir.create(file.path(folder, part), recursive = TRUE)
  info <- readRDS(file.path(own, "Meta", "package.rds"))
  info$DESCRIPTION <- c(Package = "rjags", Version = "4-17", Title = "A Stand-In that Runs manychain", Depends = "coda",
                        info$DESCRIPTION[c("License", "Built")])
  info[c("Imports", "LinkingTo", "Suggests")] <- list(list())
  info$Depends <- list(coda = list(name = "coda"))
  saveRDS(info, file.path(folder, "Meta", "package.rds"))
  write.dcf(t(info$DESCRIPTION), file.path(folder, "DESCRIPTION"))
  writeLines(dirname(own), file.path(folder, "manychain-library"))
  writeLines(unlist(lapply(dir(sources, "\\.R$", full.names = TRUE), readLines)), file.path(folder, "R", "rjags"))
  file.copy(c(file.path(own, "Meta", "features.rds"), file.path(sources, c("NAMESPACE", "jags"))),
            file.path(folder, c("Meta/features.rds", "NAMESPACE", "bin/jags")))
  if (nzchar(Sys.which("jags"))) file.symlink(Sys.which("jags"), file.path(folder, "bin", "real-jags"))
  Sys.chmod(file.path(folder, "bin", "jags"), "700")
  file.symlink(getLoadedDLLs()$manychain[["path"]], file.path(folder, "libs", paste0("rjags", .Platform$dynlib.ext)))
}
