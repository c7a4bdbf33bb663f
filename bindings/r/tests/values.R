# What R's values become on their way to the program.
library(manychain)

model <- "model {
  for (i in 1:length(y)) { y[i] ~ dnorm(mu[group[i]], 1) }
  for (k in 1:2) { mu[k] ~ dnorm(0, 1) }
}"
sound <- list(y = c(1, 2, NA, 6), group = c(1, 1, 2, 2))
fit_of <- function(data, ...) suppressWarnings(manychain(model, data, ...), classes = "manychain_warning")
expect_refusal <- function(message, data, ...) {
  error <- tryCatch(fit_of(data, ...), manychain_input_error = conditionMessage)
  if (!is.character(error) || !grepl(message, error, fixed = TRUE)) stop("expected ", message, ", not ", format(error))
}

# As bit64 lays them out: 10, -2, 2^32 + 1, 0 and NA, each as two halves.
halves <- c(10L, 0L, -2L, -1L, 1L, 1L, 0L, 0L, 0L, NA)
long <- structure(readBin(writeBin(halves, raw(), endian = "little"), "double", 5, endian = "little"),
                  class = "integer64")
frame <- data.frame(dose = c(0.5, 2), site = factor(c("b", "a")), alive = c(TRUE, FALSE))
frame$count <- structure(unclass(long)[1:2], class = "integer64")
frame$pair <- matrix(5:8, 2)
others <- list(f = function(x) x, formula = y ~ x, environment = globalenv(), text = "a", date = Sys.Date(),
               nested = list(y = list(1), 2), s4 = getClass("numeric"), none = NULL, complex = 1i, 7, `a "b"` = 1,
               twice = 1, twice = 2, names = data.frame(name = "a"), symbol = quote(a), empty = data.frame())
fit <- fit_of(c(sound, list(long = long, frame = frame), others), monitor = c("mu", "y[3]", "long", "frame"))
means <- summary(fit)[, "mean", drop = FALSE]
stopifnot(abs(means[1:3, ] - c(1, 3, 3)) < 4.5 * summary(fit)$mcse[1:3])
stopifnot(identical(means[startsWith(rownames(means), "long"), ], c(10, -2, 2^32 + 1, 0)))
stopifnot(identical(means[startsWith(rownames(means), "frame"), ], c(0.5, 2, 2, 1, 1, 0, 10, -2, 5, 6, 7, 8)))
stopifnot("frame[2,6]" %in% rownames(means))

expect_refusal("`y` is given twice", c(sound, list(y = 1:4)))
expect_refusal("`mu` is given twice", sound, inits = list(mu = c(0, 0), mu = c(1, 1)))
expect_refusal("`y` is not numeric", list(y = c("1", "2"), group = 1:2))
expect_refusal("`mu` is not numeric", sound, inits = list(first = list(mu = c("0", "0"))))
expect_refusal("need names", unname(sound))

# A response that is not read must not leave the prior in place of the posterior.
model <- "model { for (i in 1:3) { y[i] ~ dnorm(mu, tau) }  mu ~ dnorm(0, 1) }"
expect_refusal("`y` is NULL: to draw it on purpose, leave it out or give NA", list(y = frame$misspelt, tau = 1))
expect_refusal("no data for `y`", list(Y = 1:3, tau = 1))
expect_refusal("no data for `y`", list(1:3, tau = 1))
expect_refusal("no data for `y`", list(table = data.frame(y = 1:3, name = "a"), tau = 1))
