"""The continuous distributions, as docs/language.md defines them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from calibration.exact.law import LIGHT_TAIL, Bulk, Law, Shape
from calibration.exact.number import LOG_2, Array, Number, Scale, log1mexp, log_sum, softplus
from calibration.exact.special import (
    LOG_2PI,
    Tails,
    beta_tails,
    gamma_tails,
    log_beta_density,
    log_gamma_density,
    patch,
)


def shifted(standard: Shape, location: Array, log_scale: Array) -> Shape:
    """The law of location + scale * standard."""
    scale, tails, bulk = np.exp(log_scale), standard.tails, standard.bulk
    assert tails is not None

    def standardise(x: Array) -> Array:
        return (x - location) * np.exp(-log_scale)

    return Shape(
        lambda x: standard.log_density(standardise(x)) - log_scale,
        lambda x: tails(standardise(x)),
        Bulk(location + scale * bulk.centre, scale * bulk.spread, bulk.tail),
    )


def symmetric(log_tail: Callable[[Array], Array]) -> Callable[[Array], Tails]:
    def tails(z: Array) -> Tails:
        far = log_tail(np.abs(z))
        return np.where(z < 0, far, log1mexp(far)), np.where(z < 0, log1mexp(far), far)

    return tails


def trusted_tails(below: Array) -> Tails:
    """For SciPy's noncentral laws, which are trusted only in their bulk."""
    below = np.where((below > 1e-7) & (below < 1 - 1e-7), below, np.nan)
    return np.log(below), np.log1p(-below)


NORMAL = Shape(lambda z: -(z * z + LOG_2PI) / 2, symmetric(lambda z: special.log_ndtr(-z)), Bulk(0.0, 1.0))
LOGISTIC = Shape(lambda z: -softplus(z) - softplus(-z), symmetric(lambda z: -softplus(z)), Bulk(0.0, 1.7))
LAPLACE = Shape(lambda z: -np.abs(z) - LOG_2, symmetric(lambda z: -z - LOG_2), Bulk(0.0, 1.2))


def student(freedom: Number) -> Shape:
    half = freedom.value / 2
    exact = special.gammaln(half + 0.5) - special.gammaln(half + 1) + (freedom.log - LOG_2) / 2
    constant = np.where(half > 1e4, -1 / (8 * half), exact) - LOG_2PI / 2

    def log_density(z: Array) -> Array:
        y = 2 * np.log(np.abs(z)) - freedom.log
        return constant - np.exp(softplus(freedom.log) + np.where(y < -40, y, np.log(softplus(y)))) / 2

    def log_tail(z: Array) -> Array:
        return beta_tails(2 * np.log(z) - freedom.log, -LOG_2, freedom.log - LOG_2)[1] - LOG_2

    return Shape(log_density, symmetric(log_tail), Bulk(0.0, 1.1, np.maximum(LIGHT_TAIL, 1 / freedom.value)))


def noncentral_student(mean: Number, precision: Number, freedom: Number) -> Shape:
    shift, k = mean.value * np.exp(precision.log / 2), freedom.value

    def log_density(t: Array) -> Array:
        """Integrates over v = log sqrt(chi-square / freedom), by the trapezoid rule about the integrand's mode."""
        a, b = k + t * t, t * shift
        root = np.sqrt(b * b + 4 * a * (k + 1))
        mode = np.where(b > 0, (b + root) / (2 * a), 2 * (k + 1) / (root - b))
        width, step = 1 / np.sqrt(mode * root), 0.2
        peak = log_gamma_density(2 * np.log(mode) + freedom.log - LOG_2, freedom.log - LOG_2) + LOG_2
        peak = peak + np.log(mode) + NORMAL.log_density(t * mode - shift)
        total = 0.0
        for node in np.arange(-18, 11) * step:
            v = 2 * np.sinh(node) * width
            rise = np.expm1(v)
            change = (k + 1) * v - a * mode * mode * rise * (rise + 2) / 2 + b * mode * rise
            total = total + 2 * np.cosh(node) * np.exp(change)
        return peak + np.log(total * width * step)

    bulk = Bulk(shift, np.sqrt(1 + shift * shift / (2 * k)), np.maximum(LIGHT_TAIL, 1 / k))
    standard = Shape(log_density, lambda t: trusted_tails(special.nctdtr(k, shift, t)), bulk)
    return shifted(standard, 0.0, -precision.log / 2)


def log_gamma_bulk(log_shape: Array) -> Bulk:
    shape = np.exp(log_shape)
    return Bulk(np.log(shape + 0.5) - 0.7 / shape, np.sqrt(1 / shape + 0.7 / (shape * shape)))


def log_gamma(log_shape: Array) -> Shape:
    return Shape(
        lambda y: log_gamma_density(y, log_shape), lambda y: gamma_tails(y, log_shape), log_gamma_bulk(log_shape)
    )


def logit_beta(log_a: Array, log_b: Array) -> Shape:
    top, bottom = log_gamma_bulk(log_a), log_gamma_bulk(log_b)
    bulk = Bulk(top.centre - bottom.centre, np.hypot(top.spread, bottom.spread))
    return Shape(lambda y: log_beta_density(y, log_a, log_b), lambda y: beta_tails(y, log_a, log_b), bulk)


def chi_square(freedom: Number) -> Shape:
    return shifted(log_gamma(freedom.log - LOG_2), LOG_2, 0.0)


def noncentral_chi_square(freedom: Number, noncentrality: Number) -> Shape:
    k, shift = freedom.value, noncentrality.value

    def by_bessel(y: Array, k: Array, shift: Array) -> Array:
        z = np.sqrt(shift) * np.exp(y / 2)
        bessel = np.where(z > 1e9, -(LOG_2PI + np.log(z)) / 2, np.log(special.ive(k / 2 - 1, z)))
        density = y - LOG_2 - (np.exp(y / 2) - np.sqrt(shift)) ** 2 / 2 + (k / 4 - 0.5) * (y - np.log(shift)) + bessel
        return np.where(np.isinf(z), -np.inf, density)

    def log_density(y: Array) -> Array:
        """Near 0 it is a short mixture of central ones, with Poisson weights."""
        log_z = y + noncentrality.log - 2 * LOG_2
        terms = [np.zeros(())]
        for j in range(5):
            terms.append(terms[-1] + log_z - np.log((j + 1) * (k / 2 + j)))
        mixture = chi_square(freedom).log_density(y) - shift / 2 + log_sum(terms)
        return patch(mixture, log_z > -3, by_bessel, y, k, shift)

    matched = log_gamma_bulk(np.log((k + shift) ** 2 / (2 * k + 4 * shift)))
    bulk = Bulk(matched.centre + np.log((2 * k + 4 * shift) / (k + shift)), matched.spread)
    return Shape(log_density, lambda y: trusted_tails(special.chndtr(np.exp(y), k, shift)), bulk)


def pareto(shape: Number, least: Number) -> Shape:
    exponential = Shape(lambda z: -z, lambda z: (log1mexp(-z), -z), Bulk(0.0, 1.2))
    return replace(shifted(exponential, least.log, -shape.log), support=(least.log, np.inf))


def uniform(scale: Scale) -> Law:
    def shape(start: Number, end: Number) -> Shape:
        width = end.value - start.value

        def tails(free: Array) -> Tails:
            x = scale.number(free).value
            return np.log((x - start.value) / width), np.log((end.value - x) / width)

        middle = Number(start.value + width / 2)
        bulk = Bulk(scale.free(middle), width / np.exp(scale.log_jacobian(middle)) / 2)
        support = scale.free(start), scale.free(end)
        return Shape(lambda free: scale.log_jacobian(scale.number(free)) - np.log(width), tails, bulk, support)

    return Law("dunif", scale, shape)


LINE, LOG, LOGIT = Scale.LINE, Scale.LOG, Scale.LOGIT

DNORM = Law("dnorm", LINE, lambda mean, precision: shifted(NORMAL, mean.value, -precision.log / 2))
DLOGIS = Law("dlogis", LINE, lambda location, rate: shifted(LOGISTIC, location.value, -rate.log))
DDEXP = Law("ddexp", LINE, lambda location, rate: shifted(LAPLACE, location.value, -rate.log))
DT = Law("dt", LINE, lambda location, precision, freedom: shifted(student(freedom), location.value, -precision.log / 2))
DNT = Law("dnt", LINE, noncentral_student)
DGAMMA = Law("dgamma", LOG, lambda shape, rate: shifted(log_gamma(shape.log), -rate.log, 0.0))
DEXP = Law("dexp", LOG, lambda rate: shifted(log_gamma(0.0), -rate.log, 0.0))
DCHISQR = Law("dchisqr", LOG, chi_square)
DNCHISQR = Law("dnchisqr", LOG, noncentral_chi_square)
DF = Law("df", LOG, lambda a, b: shifted(logit_beta(a.log - LOG_2, b.log - LOG_2), b.log - a.log, 0.0))
DGEN_GAMMA = Law("dgen.gamma", LOG, lambda shape, rate, power: shifted(log_gamma(shape.log), -rate.log, -power.log))
DWEIB = Law("dweib", LOG, lambda shape, rate: shifted(log_gamma(0.0), -rate.log / shape.value, -shape.log))
DLNORM = Law("dlnorm", LOG, DNORM.shape)
DPAR = Law("dpar", LOG, pareto)
DBETA = Law("dbeta", LOGIT, lambda a, b: logit_beta(a.log, b.log))
DUNIF, DUNIF_POSITIVE, DUNIF_UNIT = uniform(LINE), uniform(LOG), uniform(LOGIT)
