# JAGS's modules and factories. manychain chooses its own samplers, so these only keep the lists that callers check.

session <- list2env(list(modules = c("basemod", "bugs"), factories_off = character(), has_told_of_excess = FALSE))

factories <- list(
  basemod = list(sampler = c("base::Finite", "base::Slice"), monitor = c("base::Variance", "base::Mean", "base::Trace"),
                 rng = "base::BaseRNG"),
  bugs = list(sampler = paste0("bugs::", c("BinomSlice", "RW1", "Censored", "Sum", "DSum", "Conjugate", "Dirichlet",
                                           "MNormal"))),
  dic = list(monitor = paste0("dic::", c("WAIC", "PDTrace", "PD", "Deviance"))),
  glm = list(sampler = paste0("glm::", c("Holmes-Held", "Generic", "ScaledWishart", "ScaledGamma"))),
  lecuyer = list(rng = "lecuyer::RngStream"),
  mix = list(sampler = "mix::TemperedMix"),
  msm = list()
)

list.modules <- function() session$modules

load.module <- function(name, path, quiet = FALSE) {
  if (!isTRUE(name %in% names(factories))) {
    core$refuse("manychain has no module ", name, ". It has ", toString(names(factories)))
  }
  if (!quiet && !name %in% session$modules) message("module ", name, " loaded")
  session$modules <- union(session$modules, name)
  invisible()
}

unload.module <- function(name, quiet = FALSE) {
  if (!name %in% session$modules) {
    warning("module ", name, " not loaded")
  } else if (!quiet) {
    cat("Module", name, "unloaded\n")
  }
  session$modules <- setdiff(session$modules, name)
  invisible()
}

list.factories <- function(type) {
  names <- as.character(field_of(factories[rev(session$modules)], match.arg(type, c("sampler", "monitor", "rng"))))
  data.frame(factory = names, status = !names %in% session$factories_off)
}

set.factory <- function(name, type, state) {
  session$factories_off <- (if (as.logical(state)) setdiff else union)(session$factories_off, name)
  invisible()
}

jags.version <- function() package_version("4.3.1")
