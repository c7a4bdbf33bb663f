# JAGS's generators are not run. Their names, seeds and states decide the one seed of manychain's own.

state_lengths <- c("base::Wichmann-Hill" = 3, "base::Marsaglia-Multicarry" = 2, "base::Super-Duper" = 2,
                   "base::Mersenne-Twister" = 625, "lecuyer::RngStream" = 6)
base_generators <- names(state_lengths)[1:4]

scrambled <- function(numbers, count) core$rjags_scramble(writeBin(as.double(unlist(numbers)), raw()), count)

scrambled_seed <- function(numbers) sum(scrambled(numbers, 2) %% 2^26 * c(1, 2^26))

generators_of <- function(inits) {
  usual <- rep_len(base_generators, length(inits))
  vapply(seq_along(inits), function(chain) {
    name <- as.character(c(inits[[chain]][[".RNG.name"]], usual[chain]))[1]
    if (!name %in% names(state_lengths)) core$refuse("there is no generator \"", name, "\" for `.RNG.name`")
    name
  }, "")
}

# A chain without a seed or state takes one from R's generator. Workers may differ in nothing but a generator's name.
seed_of <- function(inits) {
  numbers <- lapply(inits, function(values) c(values[[".RNG.seed"]], values[[".RNG.state"]]))
  unseeded <- lengths(numbers) == 0
  numbers[unseeded] <- lapply(numbers[unseeded], function(none) stats::runif(2))
  if (!is.numeric(unlist(numbers)) || anyNA(unlist(numbers))) core$refuse("`.RNG.seed` and `.RNG.state` take numbers")
  scrambled_seed(list(numbers, match(generators_of(inits), names(state_lengths))))
}

# In the ranges that the generator allows.
generator_state <- function(generator, numbers) {
  words <- scrambled(numbers, state_lengths[[generator]])
  if (generator == "base::Mersenne-Twister") words[1] <- 623
  1 + words %% (if (generator == "base::Wichmann-Hill") 30268 else 2^31 - 2)
}

parallel.seeds <- function(factory, nchain) {
  if (!isTRUE(factory %in% list.factories("rng")$factory)) stop("RNG factory not found: ", factory)
  generators <- rep_len(if (factory == "base::BaseRNG") base_generators else factory, whole_number(nchain))
  lapply(generators, function(generator) {
    list(.RNG.name = generator, .RNG.state = as.integer(generator_state(generator, stats::runif(2))))
  })
}
