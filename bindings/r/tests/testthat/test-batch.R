counts_model <- "model { for (i in 1:N) { count[i] ~ dpois(rate) }  rate ~ dgamma(2, 0.5) }"

test_that("a data frame is split, and each part has its exact posterior", {
  table <- manychain_batch(counts_model, InsectSprays, split = "spray", rows = "N", seed = 1, ess = 400, threads = 2)
  expect_identical(table$data, levels(InsectSprays$spray))
  expect_identical(unique(table[c("variable", "verdict", "message")]),
                   data.frame(variable = "rate", verdict = "converged", message = NA_character_))
  sums <- tapply(InsectSprays$count, InsectSprays$spray, sum)
  expect_within_error(table$mean, (2 + sums) / 12.5, table$mcse)
})

test_that("a bad data set spoils no other, and a fit is that of its own seed", {
  good <- list(N = 2, count = c(3, 5))
  sets <- list(bad = list(N = 2, count = c(-1, 2)), good = good, list(N = 1, count = 4))
  expect_warning(table <- manychain_batch(counts_model, sets, seed = 1), "1 of 3", class = "manychain_refused")
  expect_identical(table$data, c("bad", "good", "3"))
  expect_identical(table$verdict, c("refused", "converged", "converged"))
  expect_match(table$message[1], "count[1]", fixed = TRUE)
  expect_identical(table$mean[1], NA_real_)
  seed <- jsonlite::parse_json(attr(table, "json")[["good"]])$seed
  expect_equal(table$mean[2], summary(manychain(counts_model, good, seed = seed))$mean, tolerance = 1e-12)
})

test_that("faults of the whole are errors", {
  sets <- list(list(count = 1), list(count = 2))
  expect_refusal(manychain_batch(counts_model, sets, folds = 1), "at least 2")
  expect_refusal(manychain_batch(counts_model, InsectSprays), "`split` must name")
  expect_refusal(manychain_batch(counts_model, InsectSprays, split = "Spray"), "`count`, `spray`")
  expect_refusal(manychain_batch(counts_model, list(N = 1, count = 1)), "must be a named list")
  expect_refusal(manychain_batch(counts_model, sets, output = "draws.csv"), "{}")
  expect_identical(nrow(manychain_batch(counts_model, list())), 0L)
})

test_that("Ctrl-C ends a batch with a warning", {
  endless <- function() manychain_batch(counts_model, list(list(N = 1, count = 4)), ess = 1e11, progress = TRUE)
  expect_warning(table <- interrupted_at("fitting", endless()), class = "manychain_interrupted")
  expect_identical(nrow(table), 0L)
})
