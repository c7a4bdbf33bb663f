\name{manychain}
\alias{manychain}
\title{Sample the Posterior of a BUGS Model}
\description{
  Chooses and tunes the samplers, warms up until the chains agree, and samples until every monitored mean has the wanted
  effective sample size. Ctrl-C returns the fit so far.
}
\usage{
manychain(model, data = list(), inits = NULL, monitor = NULL, seed = NULL,
          ess = NULL, chains = NULL, report = NULL, criteria = FALSE,
          flags = character(), progress = interactive(), program = NULL,
          draws = NULL, warmup = NULL, thin = NULL, keep_chains = NULL,
          predict = NULL, summed_criteria = FALSE, pointwise = NULL,
          method = NULL, sampler = NULL, scan = NULL, sum_out = TRUE,
          backend = NULL, threads = NULL, execute = NULL, output = NULL,
          coda = NULL, checkpoint = NULL, resume = FALSE,
          checkpoint_every = NULL, array_order = NULL, dialect = NULL,
          evidence = FALSE, refit = FALSE, folds = NULL, leave_out = NULL,
          separately = FALSE, quantiles = NULL, summary = NULL)
}
\arguments{
  \item{model}{A file name, the model's text, a connection, a function whose body is the model, or what
    \code{nimbleCode} returns. In a function, \code{\%_\%} stands before \code{T(,)} or \code{I(,)}.}
  \item{data}{A named list or an environment of numbers, logicals, factors, arrays and data frames, or else names of
    files. Text serves as a factor where the model uses it as an index. \code{NA} is a missing value.
    What the model does not use may be anything.}
  \item{inits}{Optional initial values: a named list, a list of such lists, a function that returns one, or names of
    files. A function is called for each of up to eight groups of chains, and gets that number if it has an argument
    named \code{chain}.}
  \item{monitor}{Names such as \code{"alpha"} or \code{"Y[1,2]"}. By default, the scalars and small arrays.}
  \item{seed}{The same seed gives the same fit. By default it is drawn from \R's generator, so that
    \code{\link{set.seed}} sets it. With \code{checkpoint} it is 1.}
  \item{ess}{The least effective sample size. By default, 4000.}
  \item{chains}{The number of chains. By default, to suit the machine and the model.}
  \item{report}{A file name for an HTML page with plots.}
  \item{summary}{A file name that ends in \file{.csv}, \file{.md} or \file{.tex}, for the summary as a table.}
  \item{quantiles}{Probabilities, whose quantiles the tables show in place of the usual five.}
  \item{criteria}{Whether to add DIC, WAIC, PSIS-LOO and the pointwise log likelihoods.}
  \item{flags}{Flags of the command line, such as \code{c("--thin", "10")}. They override their arguments.}
  \item{progress}{Whether to show progress, with the time to go.}
  \item{program}{Has no effect.}
  \item{draws}{Draws per chain, in place of \code{ess}.}
  \item{warmup}{Discarded sweeps per chain. By default, until the chains agree.}
  \item{thin, keep_chains}{Which draws are saved. By default, four long chains.}
  \item{predict}{\code{"posterior"} or \code{"prior"}, to draw the observed nodes afresh.}
  \item{summed_criteria}{As \code{criteria}, with hidden discrete states summed out.}
  \item{refit}{Whether \code{elpd_loo} takes a new fit without each observation whose Pareto k is too high.}
  \item{folds}{A number of folds, for \code{cross_validation} by fitting again without each.}
  \item{leave_out}{For the same, the name of a vector or factor in \code{data}, or of a loop's counter, whose values
    make groups of observations.}
  \item{separately}{Whether each observation of a group is predicted alone, in place of all jointly.}
  \item{pointwise}{Whether the draws of predictions and log likelihoods are saved. By default they are if there are at
    most 20,000 of those.}
  \item{method}{\code{"mcmc"}, \code{"tempering"} or \code{"smc"}, the last two for several modes; or \code{"importance"}
    or \code{"rejection"}, which save no draws.}
  \item{evidence}{Whether to add \code{log_evidence} and \code{log_evidence_mcse}.}
  \item{sampler}{\code{"metropolis"}, \code{"slice"} or \code{"hmc"}, to force that update.}
  \item{scan}{\code{"fixed"} or \code{"random"}: the order of the updates.}
  \item{sum_out}{Whether hidden states may be summed out.}
  \item{backend}{\code{"cpu"} or \code{"cuda"}. By default, a GPU for a job that repays it.}
  \item{threads}{CPU threads, by default all cores. They do not change the result.}
  \item{execute}{\code{"interpret"} or \code{"compile"}. By default, a long run is compiled if there is a compiler. It
    does not change the result.}
  \item{output}{A file name for the draws, ending in \file{.csv} or \file{.nc}.}
  \item{coda}{A stem for CODA files.}
  \item{checkpoint, resume, checkpoint_every}{A file in which the run is saved at intervals, whether to go on from it,
    and the interval in seconds.}
  \item{dialect}{\code{"jags"}, \code{"winbugs"} or \code{"nimble"}: whose reading counts where the BUGS dialects
    differ.}
  \item{array_order}{\code{"row"} or \code{"column"}: how arrays in a file's \code{list(...)} are filled.}
}
\value{
  A list of the class \code{manychain}, with the keys of the command line's JSON, such as \code{parameters},
  \code{converged} and \code{seed}. \code{kept$draws} holds the saved draws as [iteration, chain, variable], and
  \code{interrupted} says whether Ctrl-C ended the run.
}
\section{Conditions}{
  Errors have the class \code{manychain_input_error} or \code{manychain_machine_error}, and \code{manychain_error}. A
  run that has not converged gives a warning of the class \code{manychain_not_converged}, and after Ctrl-C also
  \code{manychain_interrupted}. Other warnings have the class \code{manychain_warning}, and that of a high Pareto k also
  \code{manychain_pareto_k}.
}
\seealso{
  \code{\link{summary.manychain}}, \code{\link{variable_draws}}, \code{\link{update.manychain}},
  \code{\link{compare_fits}}, \code{\link{replicated}}, \code{\link{check_model}}
}
\examples{
manychain("model { p ~ dbeta(1, 1)  y ~ dbin(p, 10) }", list(y = 3), threads = 2)

model <- function() {
  for (i in 1:length(weight)) { weight[i] ~ dnorm(mu[group[i]], 1 / sigma^2) }
  for (k in 1:3) { mu[k] ~ dnorm(0, 0.01) }
  sigma ~ dnorm(0, 1) \%_\% T(0, )
}
manychain(model, PlantGrowth, threads = 2)
}
