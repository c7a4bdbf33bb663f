"""Gamma and beta functions from the logarithms of their arguments, accurate for tiny and huge ones alike."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import special

from calibration.exact.number import Array, log1mexp, softplus, times

Tails = tuple[Array, Array]  # the log probabilities below and above a point

LOG_2PI = float(np.log(2 * np.pi))
LOG_STIRLING = float(np.log(30))  # from here up, three terms of Stirling's series are exact to 1e-13
LOG_EPSILON = -40
LAGUERRE = np.polynomial.laguerre.laggauss(16)


def patch(values: Array, wanted: Array, function: Callable[..., Array], *arguments: Array) -> Array:
    """Replaces the wanted values by a costly function, which sees only those points."""
    if not np.any(wanted):
        return values
    values, wanted, *given = np.broadcast_arrays(values, wanted, *arguments)
    values = values.copy()
    values[wanted] = function(*(each[wanted] for each in given))
    return values


def log_poisson(log_count: Array, log_mean: Array, log_ratio: Array | None = None) -> Array:
    """Poisson's mass at any real count, in Loader's saddle-point form where lgamma would cancel.

    `log_ratio` is log(mean / count), for a caller who knows it better than the difference would give it.
    """
    count = np.exp(log_count)
    plain = times(count, log_mean) - np.exp(log_mean) - special.gammaln(count + 1)
    if not np.any(log_count > LOG_STIRLING):
        return plain
    d = log_mean - log_count if log_ratio is None else log_ratio
    excess = np.where(np.abs(d) < 1e-5, d * d * (0.5 + d / 6), np.expm1(d) - d)
    stirling = (1 / 12 - (1 / 360 - 1 / (1260 * count * count)) / (count * count)) / count
    saddle = -np.exp(log_count + np.log(excess)) - (LOG_2PI + log_count) / 2 - stirling
    return np.where(log_count > LOG_STIRLING, saddle, plain)


def log_binomial(log_hits: Array, log_misses: Array, log_p: Array, log_q: Array) -> Array:
    """The binomial mass at any real counts, as a ratio of Poisson masses."""
    log_size = np.logaddexp(log_hits, log_misses)
    hits = log_poisson(log_hits, log_size + log_p, log_p + softplus(log_misses - log_hits))
    misses = log_poisson(log_misses, log_size + log_q, log_q + softplus(log_hits - log_misses))
    return hits + misses - log_poisson(log_size, log_size, 0.0)


def log_gamma_density(y: Array, log_shape: Array) -> Array:
    """The density of y = log(x), where x is gamma with a rate of 1."""
    return log_poisson(log_shape, y) + log_shape


def log_beta_density(y: Array, log_a: Array, log_b: Array) -> Array:
    """The density of y = logit(x), where x is beta."""
    return log_binomial(log_a, log_b, -softplus(-y), -softplus(y)) - np.logaddexp(-log_a, -log_b)


def steep_tail(log_density: Callable[..., Array]) -> Callable[..., Array]:
    """The mass beyond a point where a log density falls almost in a line, by Gauss-Laguerre quadrature."""

    def log_mass(y: Array, slope: Array, *parameters: Array) -> Array:
        terms = [np.log(w) + t + log_density(y - t / slope, *parameters) for t, w in zip(*LAGUERRE, strict=True)]
        return np.logaddexp.reduce(terms) - np.log(np.abs(slope))

    return log_mass


def mend_tails(tails: Tails, log_density: Callable[..., Array], y: Array, shape: Tails, *parameters: Array) -> Tails:
    """Far tails underflow, or lose their digits, in SciPy. `shape` is the log density's slope and curvature at y."""
    slope, curvature = shape
    far = np.where(slope > 0, *tails)
    is_steep = (slope * slope > 16 * curvature) & np.isfinite(slope) & np.isfinite(y) & ~(far > np.log(1e-5))
    far = patch(far, is_steep, steep_tail(log_density), y, slope, *parameters)
    near = np.where(is_steep, log1mexp(far), np.where(slope > 0, tails[1], tails[0]))
    return np.where(slope > 0, far, near), np.where(slope > 0, near, far)


def gamma_tails(y: Array, log_shape: Array) -> Tails:
    shape, x = np.exp(log_shape), np.exp(y)
    is_tiny = y < LOG_EPSILON
    below = np.where(is_tiny, log_poisson(log_shape, y), np.log(special.gammainc(shape, x)))
    needs_digits = (below > -1e-4) & ~is_tiny & (shape < 1)
    above = patch(log1mexp(np.minimum(below, 0)), needs_digits, lambda a, x: np.log(special.gammaincc(a, x)), shape, x)
    return mend_tails((below, above), log_gamma_density, y, (shape - x, x), log_shape)


def beta_tails(y: Array, log_a: Array, log_b: Array) -> Tails:
    is_high = y > 0  # mirrored, since only the smaller of x and 1 - x has all its digits
    y, log_a, log_b = -np.abs(y), np.where(is_high, log_b, log_a), np.where(is_high, log_a, log_b)
    a, b, x = np.exp(log_a), np.exp(log_b), special.expit(y)
    is_gamma = log_b - 2 * softplus(log_a) > -LOG_EPSILON
    is_tiny = y + softplus(log_b) < LOG_EPSILON
    is_plain = ~is_gamma & ~is_tiny
    below = patch(np.nan, is_plain, lambda *given: np.log(special.betainc(*given)), a, b, x)
    below = patch(below, is_tiny, lambda y, a, b: log_beta_density(y, a, b) - a, y, log_a, log_b)
    needs_digits = (below > -1e-4) & is_plain & (a < 1)
    above = patch(log1mexp(np.minimum(below, 0)), needs_digits, lambda *e: np.log(special.betaincc(*e)), a, b, x)
    shape = a * (1 - x) - b * x, (a + b) * x * (1 - x)
    below, above = mend_tails((below, above), log_beta_density, y, shape, log_a, log_b)
    below = patch(below, is_gamma, lambda *given: gamma_tails(*given)[0], y + log_b, log_a)
    above = patch(above, is_gamma, lambda *given: gamma_tails(*given)[1], y + log_b, log_a)
    return np.where(is_high, above, below), np.where(is_high, below, above)
