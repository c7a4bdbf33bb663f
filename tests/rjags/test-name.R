# Taking the name rjags, and giving it back.

is_stand_in <- function() exists("new_run", asNamespace("rjags"))

test_that("it is undone whole", {
  before <- list(.libPaths(), Sys.getenv(c("R_LIBS", "PATH"), NA))
  expect_false(manychain::use_as_rjags())
  expect_true(manychain::use_as_rjags())
  expect_true(is_stand_in())
  expect_true(manychain::use_as_rjags(FALSE))
  expect_identical(list(.libPaths(), Sys.getenv(c("R_LIBS", "PATH"), NA)), before)
  expect_false(isNamespaceLoaded("rjags"))
})

test_that("it takes the place of an rjags that is attached", {
  skip_if(!"rjags" %in% .packages(TRUE), "rjags is not installed")
  withr::local_package("rjags")
  manychain::use_as_rjags()
  expect_output(jags.model(textConnection("model { a ~ dnorm(0, 1) }")), "manychain")
  manychain::use_as_rjags(FALSE)
  expect_output(jags.model(textConnection("model { a ~ dnorm(0, 1) }")), "Compiling model graph")
})

test_that("socket workers reach it, and give different chains", {
  with_stand_in()
  cluster <- parallel::makePSOCKcluster(2)
  withr::defer(parallel::stopCluster(cluster))
  work <- function(inits) {
    model <- rjags::jags.model(textConnection("model { mu ~ dnorm(0, 1) }"), NULL, inits)
    list(exists("new_run", asNamespace("rjags")), c(rjags::coda.samples(model, "mu", 5)[[1]]))
  }
  environment(work) <- globalenv()
  for (inits in list(seeded(1.25, 1.5), rjags::parallel.seeds("base::BaseRNG", 5)[c(1, 5)], list(NULL, NULL))) {
    results <- parallel::parLapply(cluster, inits, work)
    expect_true(results[[1]][[1]] && results[[2]][[1]])
    expect_true(all(results[[1]][[2]] != results[[2]][[2]]))
  }
})

test_that("the routines that R2jags calls are there", {
  with_stand_in()
  model <- normal_model(n.adapt = 0)
  expect_true(.Call("is_adapting", model$ptr(), PACKAGE = "rjags"))
  .Call("update", model$ptr(), 2.5, PACKAGE = "rjags")
  expect_identical(model$iter(), 2L)
})

test_that("the jags program tells runjags a version", {
  with_stand_in()
  script <- withr::local_tempfile(lines = "exit")
  expect_match(processx::run("jags", script)$stdout, "^Welcome to JAGS 4.3.1 as manychain")
})
