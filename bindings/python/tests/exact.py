"""Models whose answers are known, and the tolerance of comparisons with those."""

import math

import numpy as np

import manychain

ERRORS = 5  # standard errors, for a false alarm in about a million comparisons

NORMAL = """model {
  for (i in 1:length(y)) { y[i] ~ dnorm(mu, 1) }
  mu ~ dnorm(0, 0.25)
}"""
Y = np.array([1.2, 0.4, np.nan, 2.1, 1.7, 0.9, 1.1, 1.5])
SEEN = Y[~np.isnan(Y)]

GROUPS = """model {
  for (i in 1:length(y)) { y[i] ~ dnorm(effect[site[i]], 1) }
  for (j in 1:max(site)) { effect[j] ~ dnorm(0, 0.25) }
}"""

# The chains need many minutes for this.
ENDLESS = {"model": NORMAL, "data": {"y": Y}, "ess": 1e11}


def posterior(seen, prior_precision=0.25):
    """The mean and sd of `mu` in NORMAL."""
    precision = prior_precision + len(seen)
    return np.sum(seen) / precision, precision**-0.5


def log_normal(x, mean, variance):
    return -0.5 * (np.log(2 * np.pi * variance) + (x - mean) ** 2 / variance)


def leave_one_out(seen, prior_precision=0.25):
    """The elpd of each observation of NORMAL, and the sd of one draw's part in the estimate of their sum."""
    others = [posterior(np.delete(seen, i), prior_precision) for i in range(len(seen))]
    elpds = np.array([log_normal(y, mean, 1 + sd**2) for y, (mean, sd) in zip(seen, others, strict=True)])
    mu = np.random.default_rng(1).normal(*posterior(seen, prior_precision), size=(100_000, 1))
    return elpds, np.exp(elpds - log_normal(seen, mu, 1)).sum(axis=1).std()


def assert_estimates(estimate: manychain.Estimate, mean, sd):
    assert abs(estimate.mean - mean) < ERRORS * estimate.mcse
    assert abs(estimate.sd / sd - 1) < ERRORS / math.sqrt(2 * estimate.ess)


def assert_draws(draws, mean, sd):
    """For draws that are independent, as those of conjugate models are."""
    assert abs(draws.mean() - mean) < ERRORS * sd / math.sqrt(draws.size)
    assert abs(draws.std() / sd - 1) < ERRORS / math.sqrt(2 * draws.size)
