"""The oracle's densities and tails agree with their textbook formulas in 60 digits or more, at extremes too."""

import itertools
import unittest

import mpmath as mp
import numpy as np
from scipy import stats

from calibration.exact import continuous, discrete, multivariate
from calibration.exact.number import Number, Scale
from calibration.exact.special import beta_tails, gamma_tails

mp.mp.dps = 60
np.seterr(all="ignore")

SHAPES, RATES, PLACES = (1e-3, 0.7, 40, 1e12), (1e-12, 2, 1e12), (-1.5, 1e3)
CHANCES = (1e-200, 1e-15, 0.3, 1 - 1e-12)


def gamma(x, a, b):
    return mp.exp(a * mp.log(b * x) - b * x - mp.loggamma(a)) / x


def beta(x, a, b):
    return x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)


def student(x, m, t, k):
    return mp.sqrt(t / k) / mp.beta(0.5, k / 2) * (1 + t * (x - m) ** 2 / k) ** (-(k + 1) / 2)


def noncentral_student(x, m, t, k):
    z, shift = x * mp.sqrt(t), m * mp.sqrt(t)
    u = z * shift * mp.sqrt(2 / (k + z * z))
    odd = u * mp.gamma(k / 2 + 1) / mp.gamma((k + 1) / 2) * mp.hyp1f1(k / 2 + 1, 1.5, u * u / 4)
    return student(x, 0, t, k) * mp.exp(-(shift**2) / 2) * (mp.hyp1f1((k + 1) / 2, 0.5, u * u / 4) + odd)


def hypergeometric(x, marked, others, taken, odds):
    weights = [mp.binomial(marked, k) * mp.binomial(others, taken - k) * odds**k for k in range(int(taken) + 1)]
    return weights[int(x)] / sum(weights)


# Each law, its density, and the values to try for each parameter.
FORMULAS = [
    (continuous.DNORM, lambda x, m, t: mp.npdf(x, m, t**-0.5), [PLACES, RATES]),
    (continuous.DLOGIS, lambda x, m, r: r / (2 * mp.cosh(r * (x - m) / 2)) ** 2, [PLACES, RATES]),
    (continuous.DDEXP, lambda x, m, r: r / 2 * mp.exp(-r * abs(x - m)), [PLACES, RATES]),
    (continuous.DT, student, [PLACES, RATES, (*SHAPES, 1e200)]),
    (continuous.DNT, noncentral_student, [(-1.5, 4), (0.5, 2), (0.05, 1, 4, 300)]),
    (continuous.DGAMMA, gamma, [SHAPES, RATES]),
    (continuous.DEXP, lambda x, r: gamma(x, 1, r), [RATES]),
    (continuous.DCHISQR, lambda x, k: gamma(x, k / 2, 0.5), [SHAPES]),
    (
        continuous.DNCHISQR,
        lambda x, k, c: gamma(x, k / 2, 0.5) * mp.exp(-c / 2) * mp.hyp0f1(k / 2, c * x / 4),
        [(0.01, 3, 100), (0, 1e-12, 2, 1e4)],
    ),
    (
        continuous.DF,
        lambda x, a, b: beta(a * x / (a * x + b), a / 2, b / 2) * a * b / (a * x + b) ** 2,
        [SHAPES, (3, 1e15)],
    ),
    (
        continuous.DGEN_GAMMA,
        lambda x, a, r, p: gamma((r * x) ** p, a, 1) * p * (r * x) ** p / x,
        [SHAPES[:3], RATES, (0.1, 30)],
    ),
    (continuous.DWEIB, lambda x, a, r: a * r * x ** (a - 1) * mp.exp(-r * x**a), [(0.1, 2, 1e3), RATES]),
    (continuous.DLNORM, lambda x, m, t: mp.npdf(mp.log(x), m, t**-0.5) / x, [(-200, 1), (1e-3, 1e12)]),
    (continuous.DPAR, lambda x, a, c: a / x * (c / x) ** a, [(0.1, 3, 1e6), RATES]),
    (continuous.DUNIF, lambda _x, a, b: 1 / (b - a), [(-1e15, 1), (2, 1e15)]),
    (continuous.DUNIF_POSITIVE, lambda _x, a, b: 1 / (b - a), [(0,), RATES]),
    (continuous.DUNIF_UNIT, lambda _x, a, b: 1 / (b - a), [(0,), (0.3, 1)]),
    (continuous.DBETA, beta, [(0.01, 0.7, 1e12), (0.01, 3, 1e12)]),
    (discrete.DBERN, lambda x, p: p if x else 1 - p, [CHANCES]),
    (discrete.DBIN, lambda x, p, n: mp.binomial(n, x) * p**x * (1 - p) ** (n - x), [CHANCES, (0, 7, 1e15)]),
    (discrete.DCAT, lambda x, *w: w[int(x) - 1] / sum(w), [RATES, RATES, RATES]),
    (discrete.DPOIS, lambda x, m: gamma(m, x + 1, 1), [RATES]),
    (discrete.DNEGBIN, lambda x, p, r: mp.binomial(r + x - 1, x) * p**r * (1 - p) ** x, [CHANCES[2:], SHAPES]),
    (discrete.DHYPER, hypergeometric, [(2, 9), (3,), (4,), RATES]),
]


def exact_value(scale, free):
    """The value at a point of the free scale, and its derivative."""
    if scale is Scale.LOG:
        return mp.exp(free), mp.exp(free)
    if scale is Scale.LOGIT:
        return 1 / (1 + mp.exp(-free)), 1 / (2 * mp.cosh(free / 2)) ** 2
    return free, 1


class LawsTest(unittest.TestCase):
    def assert_close(self, found, wanted, context, tolerance=1e-6):
        found, wanted = max(float(found), -1e300), max(wanted, -1e300)
        self.assertLess(float(abs(found - wanted) / (1 + abs(wanted))), tolerance, context)

    @mp.workdps(260)
    def test_densities(self):
        for law, density, choices in FORMULAS:
            for parameters in itertools.product(*choices):
                distribution = law.given([Number(x) for x in parameters])
                centre, spread, _ = distribution.shape.bulk
                points = np.clip(centre + spread * np.array([-3, 0.1, 2]), *distribution.window)
                for free in (
                    np.round(points) if law.scale is Scale.WHOLE else points[np.isfinite(points)].clip(-1e300, 500)
                ):
                    x, slope = exact_value(law.scale, mp.mpf(free))
                    wanted = mp.log(density(x, *map(mp.mpf, parameters)) * slope)
                    self.assert_close(distribution.log_density(free), wanted, (law.name, parameters, free), 1e-5)

    def test_certain_values(self):
        for law, parameters, value in [
            (discrete.DBIN, (1, 1e15), 1e15),
            (discrete.DBIN, (0, 5), 0),
            (discrete.DPOIS, (0,), 0),
            (discrete.DNEGBIN, (1, 3), 0),
            (discrete.DNEGBIN, (0.3, 0), 0),
            (discrete.DCAT, (0, 2, 0), 2),
        ]:
            logs = law.given([Number(x) for x in parameters]).log_density(value + np.array([-1.0, 0, 1]))
            np.testing.assert_allclose(np.exp(logs), [0, 1, 0], atol=1e-12, err_msg=law.name)

    def test_the_poisson_limit_keeps_its_mass_beyond_the_range_of_doubles(self):
        size, p = Number(log=2000.0), Scale.LOGIT.number(np.float64(2000 - np.log(3)))
        counts = np.arange(40.0)
        found = discrete.DNEGBIN.given([p, size]).log_density(counts)
        np.testing.assert_allclose(found, stats.poisson.logpmf(counts, 3), atol=1e-9)

    def test_gamma_tails(self):
        for shape, y in itertools.product((1e-9, 1e-3, 0.7, 40, 3e3), (-800, -30, -5, 0, 3.5, 5, 8.1, 9)):
            above = mp.gammainc(shape, mp.exp(y), regularized=True)
            below = mp.gammainc(shape, 0, mp.exp(y), regularized=True) if above > 0.5 else 1 - above
            for found, wanted in zip(gamma_tails(np.float64(y), np.log(shape)), (below, above), strict=True):
                self.assert_close(found, mp.log(wanted), (shape, y))

    def test_beta_tails(self):
        for a, b, y in itertools.product((1e-3, 0.7, 400), (1e-3, 3, 400), (-800, -30, -2, 0.3, 6, 50, 800)):
            with mp.workdps(500):
                near = mp.betainc(*((a, b) if y < 0 else (b, a)), 0, 1 / (1 + mp.exp(abs(y))), regularized=True)
                tails = (near, 1 - near) if y < 0 else (1 - near, near)
            for found, wanted in zip(beta_tails(np.float64(y), np.log(a), np.log(b)), tails, strict=True):
                self.assert_close(found, mp.log(wanted), (a, b, y))

    def test_multivariate_densities(self):
        matrix, x = np.array([[2, 0.5, -0.3], [0.5, 1, 0.2], [-0.3, 0.2, 3]]), np.array([0.3, -1, 2])
        covariance, shares, counts = np.linalg.inv(matrix), [0.2, 0.3, 0.5], [1, 0, 4]

        def numbers(values):
            return [Number(each) for each in values]

        for found, wanted in [
            (multivariate.inverse(matrix), covariance),
            (multivariate.log_normal(x, matrix), stats.multivariate_normal.logpdf(x, cov=covariance)),
            (multivariate.log_student(x, matrix, 2.5), stats.multivariate_t.logpdf(x, shape=covariance, df=2.5)),
            (multivariate.log_wishart(covariance, matrix, 3.5), stats.wishart.logpdf(covariance, 3.5, covariance)),
            (
                multivariate.log_dirichlet(numbers(shares), numbers([2, 0.1, 5])),
                stats.dirichlet.logpdf(shares, [2, 0.1, 5]),
            ),
            (
                multivariate.log_multinomial(numbers(counts), numbers([2, 3, 5]), Number(5)),
                stats.multinomial.logpmf(counts, 5, shares),
            ),
            (multivariate.log_sample(numbers([1, 0, 1]), numbers([2, 3, 5]), 2), np.log(10 / 31)),
        ]:
            np.testing.assert_allclose(found, wanted, rtol=1e-10)
