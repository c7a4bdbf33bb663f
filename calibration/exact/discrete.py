"""The discrete distributions, as docs/language.md defines them."""

from __future__ import annotations

import numpy as np
from scipy import special

from calibration.exact.law import Bulk, Law, Shape
from calibration.exact.number import Array, Number, Scale, log_sum, softplus
from calibration.exact.special import Tails, beta_tails, gamma_tails, log_binomial, log_poisson

LOGIT = Scale.LOGIT


def count_bulk(mean: Array, variance: Array) -> Bulk:
    return Bulk(mean, np.sqrt(variance))


def bernoulli(p: Number) -> Shape:
    return Shape(lambda x: np.where(x == 1, p.log, p.log1m), None, Bulk(0.5, 1.0), (0, 1))


def binomial(p: Number, size: Number) -> Shape:
    n = size.value

    def tails(x: Array) -> Tails:
        return beta_tails(LOGIT.free(p), np.log(x + 1), np.log(n - x))[::-1]

    bulk = count_bulk(n * p.value, n * np.exp(p.log + p.log1m))
    return Shape(lambda x: log_binomial(np.log(x), np.log(n - x), p.log, p.log1m), tails, bulk, (0, n))


def categorical(*weights: Number) -> Shape:
    total = log_sum([weight.log for weight in weights])

    def log_mass(x: Array) -> Array:
        return sum(np.where(x == k, weight.log, 0.0) for k, weight in enumerate(weights, 1)) - total

    return Shape(log_mass, None, Bulk(2.0, len(weights)), (1, len(weights)))


def poisson(mean: Number) -> Shape:
    return Shape(
        lambda x: log_poisson(np.log(x), mean.log),
        lambda x: gamma_tails(mean.log, np.log(x + 1))[::-1],
        count_bulk(mean.value, mean.value),
        (0, np.inf),
    )


def negative_binomial(p: Number, size: Number) -> Shape:
    is_empty = size.log == -np.inf

    def log_mass(x: Array) -> Array:
        mass = log_binomial(size.log, np.log(x), p.log, p.log1m) - softplus(np.log(x) - size.log)
        return np.where(is_empty, np.where(x == 0, 0.0, -np.inf), mass)

    def tails(x: Array) -> Tails:
        below, above = beta_tails(LOGIT.free(p), size.log, np.log(x + 1))
        return np.where(is_empty, 0.0, below), np.where(is_empty, -np.inf, above)

    log_mean = size.log - LOGIT.free(p)
    return Shape(log_mass, tails, count_bulk(np.exp(log_mean), np.exp(log_mean - p.log)), (0, np.inf))


def hypergeometric(marked: Number, others: Number, taken: Number, odds: Number) -> Shape:
    def log_weight(x: Array) -> Array:
        factorials = (x, marked.value - x, taken.value - x, others.value - taken.value + x)
        return x * odds.log - sum(special.gammaln(np.maximum(each + 1, 0)) for each in factorials)

    support = np.maximum(0, taken.value - others.value), np.minimum(marked.value, taken.value)
    total = log_sum([log_weight(x) for x in range(int(np.nanmax(support[1], initial=0)) + 1)])
    return Shape(lambda x: log_weight(x) - total, None, Bulk(support[0], 1 + support[1]), support)


DBERN = Law("dbern", Scale.WHOLE, bernoulli)
DBIN = Law("dbin", Scale.WHOLE, binomial)
DCAT = Law("dcat", Scale.WHOLE, categorical)
DPOIS = Law("dpois", Scale.WHOLE, poisson)
DNEGBIN = Law("dnegbin", Scale.WHOLE, negative_binomial)
DHYPER = Law("dhyper", Scale.WHOLE, hypergeometric)
