"""Models whose evidence is known: in closed form, or by quadrature over the one unknown `a` with all else summed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import exp, lgamma, log
from random import Random

from calibration.runs import Data, Table


@dataclass(frozen=True)
class Case:
    name: str
    relations: str
    data: Data
    log_evidence: float
    mean: float  # of `a`


def log_sum(terms: Iterable[float]) -> float:
    values = list(terms)
    top = max(values)
    return top + log(sum(exp(x - top) for x in values))


def normal(x: float, mean: float, variance: float) -> float:
    return -0.5 * (log(2 * math.pi * variance) + (x - mean) ** 2 / variance)


def poisson(k: float, mean: float) -> float:
    return k * log(mean) - mean - lgamma(k + 1)


def binomial(k: float, p: float, n: float) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) + k * log(p) + (n - k) * log(1 - p)


def log_of_gamma(a: float, shape: float, rate: float) -> float:
    """The log density of a gamma variate's logarithm."""
    return shape * (log(rate) + a) - rate * exp(a) - lgamma(shape)


def integrate(log_joint: Callable[[float], float], lower: float, upper: float, points: int = 2000) -> list[float]:
    """The log integral and the mean, by the midpoint rule."""
    step = (upper - lower) / points
    values = [(a, log_joint(a)) for a in (lower + (i + 0.5) * step for i in range(points))]
    total = log_sum(value for _, value in values)
    return [total + log(step), sum(a * exp(value - total) for a, value in values)]


def regression(random: Random) -> Case:
    """Normal-gamma, with 20 correlated predictors. Updating by one row at a time needs no matrix to be solved."""
    rows, size = 100, 20
    shared = [random.gauss(0, 1) for _ in range(rows)]
    x = [[common + random.gauss(0, 1) for _ in range(size)] for common in shared]
    y = [sum(row[:10]) - sum(row[10:]) / 2 + random.gauss(0, 1) for row in x]
    mean, covariance = [0.0] * size, [[4.0 * (i == j) for j in range(size)] for i in range(size)]
    rate, log_determinant = 2.0, 0.0
    for row, value in zip(x, y, strict=True):
        gain = [sum(c * v for c, v in zip(line, row, strict=True)) for line in covariance]
        variance = 1 + sum(g * v for g, v in zip(gain, row, strict=True))
        error = value - sum(m * v for m, v in zip(mean, row, strict=True))
        mean = [m + g * error / variance for m, g in zip(mean, gain, strict=True)]
        covariance = [
            [c - g * h / variance for c, h in zip(line, gain, strict=True)]
            for line, g in zip(covariance, gain, strict=True)
        ]
        rate += error**2 / variance / 2
        log_determinant += log(2 * math.pi * variance)
    shape = 2 + rows / 2
    return Case(
        "regression",
        """a ~ dgamma(2, 2)
        for (j in 1:20) { b[j] ~ dnorm(0, a / 4) }
        for (i in 1:100) { y[i] ~ dnorm(inprod(x[i, ], b), a) }""",
        {"x": Table([row[j] for j in range(size) for row in x], (rows, size)), "y": y},
        2 * log(2) + lgamma(shape) - shape * log(rate) - log_determinant / 2,
        shape / rate,
    )


def vague_priors(random: Random) -> Iterator[Case]:
    y = [random.gauss(3, 2) for _ in range(20)]
    centre = sum(y) / 20

    def of_sample(a: float) -> float:
        within = sum(normal(value, centre, exp(-a)) for value in y) - normal(0, 0, exp(-a) / 20)
        return log_of_gamma(a, 0.001, 0.001) + within + normal(centre, 0, 1e6 + exp(-a) / 20)

    prior = "tau ~ dgamma(0.001, 0.001)  a <- log(tau)\n"
    sample = "mu ~ dnorm(0, 1.0E-6)  for (i in 1:20) { y[i] ~ dnorm(mu, tau) }"
    yield Case("vague sample", prior + sample, {"y": y}, *integrate(of_sample, -6, 3))

    def of_effects(a: float) -> float:
        return log_of_gamma(a, 0.001, 0.001) + sum(normal(value, 0, exp(-a) + 1) for value in y)

    effects = "for (i in 1:20) { u[i] ~ dnorm(0, tau)  y[i] ~ dnorm(u[i], 1) }"
    yield Case("vague effects", prior + effects, {"y": y}, *integrate(of_effects, -8, 12))


def hidden_states(random: Random) -> Iterator[Case]:
    seen = [sum(random.random() < 0.4 for _ in range(3)) * (random.random() < 0.6) for _ in range(100)]
    yield Case(
        "occupancy",
        "a ~ dunif(0, 1)  for (i in 1:100) { z[i] ~ dbern(a)  y[i] ~ dbin(0.4 * z[i], 3) }",
        {"y": seen},
        *integrate(lambda a: sum(log(a * exp(binomial(y, 0.4, 3)) + (1 - a) * (y == 0)) for y in seen), 0, 1),
    )

    caught = [[float(t < life and random.random() < 0.5) for t in range(5)] for life in [0, 1, 2, 3, 5] * 6]

    def of_history(a: float, history: list[float]) -> float:
        alive, dead = 1.0, 0.0
        for y in history:
            alive, dead = alive * a * 0.5, (dead + alive * (1 - a)) * (1 - y)
        return log(alive + dead)

    yield Case(
        "capture-recapture",
        """a ~ dunif(0, 1)
        for (i in 1:30) {
          z[i, 1] <- 1
          for (t in 1:5) { z[i, t + 1] ~ dbern(a * z[i, t])  y[i, t] ~ dbern(0.5 * z[i, t + 1]) }
        }""",
        {"y": Table([row[t] for t in range(5) for row in caught], (30, 5))},
        *integrate(lambda a: sum(of_history(a, row) for row in caught), 0, 1),
    )

    counts = [(random.randint(1, 5), random.randint(1, 5)) for _ in range(15)]

    def of_counts(a: float) -> float:
        sites = (
            log_sum(poisson(n, a) + binomial(y, 0.5, n) + binomial(w, 0.5, n) for n in range(max(y, w), 50))
            for y, w in counts
        )
        return log(0.2) - 0.2 * a + sum(sites)

    data = {"y": [y for y, _ in counts], "w": [w for _, w in counts]}
    visit = "a ~ dexp(0.2)  for (i in 1:15) { n[i] ~ dpois(a)  y[i] ~ dbin(0.5, n[i])"
    yield Case("N-mixture", visit + "  w[i] ~ dbin(0.5, n[i]) }", data, *integrate(of_counts, 1, 14, 200))
    once = integrate(lambda a: log(0.2) - 0.2 * a + sum(poisson(y, a / 2) for y, _ in counts), 0, 20)
    yield Case("thinned counts", visit + " }", {"y": data["y"]}, *once)

    walk = [math.sin(t / 4) + random.gauss(0, 0.5) for t in range(40)]

    def of_walk(a: float) -> float:
        mean, variance, total = 0.0, 1.0, -log(2)
        for y in walk:
            variance += a * a
            total += normal(y, mean, variance + 0.25)
            mean, variance = mean + (y - mean) * variance / (variance + 0.25), variance * 0.25 / (variance + 0.25)
        return total

    yield Case(
        "state space",
        """a ~ dunif(0, 2)  x[1] ~ dnorm(0, 1)
        for (t in 1:40) { x[t + 1] ~ dnorm(x[t], 1 / a^2)  y[t] ~ dnorm(x[t + 1], 4) }""",
        {"y": walk},
        *integrate(of_walk, 0, 2),
    )

    events = [random.choice([0, 1, 1, 2, 3, 8]) for _ in range(30)]

    def of_events(a: float) -> float:
        each = {
            y: integrate(lambda u, y=y: normal(u, 0, 1) + poisson(y, exp(a * u)), -7, 7, 200)[0]  # type: ignore[misc]
            for y in set(events)
        }
        return sum(each[y] for y in events) - log(3)

    yield Case(
        "Poisson effects",
        "a ~ dunif(0, 3)  for (i in 1:30) { u[i] ~ dnorm(0, 1 / a^2)  y[i] ~ dpois(exp(u[i])) }",
        {"y": events},
        *integrate(of_events, 0, 3, 200),
    )


def constraints(random: Random) -> Iterator[Case]:
    times = [random.expovariate(0.5) for _ in range(30)]
    exposure, deaths = sum(min(t, 2) for t in times), sum(t <= 2 for t in times)
    yield Case(
        "censored",
        "a ~ dgamma(1, 1)  for (i in 1:30) { t[i] ~ dexp(a)  late[i] ~ dinterval(t[i], 2) }",
        {"t": [t if t <= 2 else math.nan for t in times], "late": [float(t > 2) for t in times]},
        lgamma(1 + deaths) - (1 + deaths) * log(1 + exposure),
        (1 + deaths) / (1 + exposure),
    )
    yield Case(
        "observed sum",
        "a ~ dexp(0.2)  m ~ dpois(a)  n ~ dpois(3)  total ~ dsum(m, n)",
        {"total": 12},
        *integrate(lambda a: log(0.2) - 0.2 * a + poisson(12, a + 3), 0, 50),
    )

    def of_gap(a: float) -> float:
        """The sum and the difference of the two are independent, and either order gives that gap."""
        return log(4) + normal(a, 0, 2) + normal(0.5, 0, 2.5) + normal(1.5, a, 0.5)

    yield Case(
        "sorted",
        "for (k in 1:2) { u[k] ~ dnorm(0, 1)  y[k] ~ dnorm(m[k], 4) }  m <- sort(u)  a <- m[2] - m[1]",
        {"y": [-0.5, 1]},
        *integrate(of_gap, 0, 8),
    )

    def of_truncated(a: float) -> float:
        kept = math.erfc(-a / math.sqrt(2)) / 2
        return normal(a, 0, 1) + log(2) + sum(normal(t, a, 1) - log(kept) for t in times[:8])

    yield Case(
        "truncated",
        "a ~ dnorm(0, 1) T(0, )  for (i in 1:8) { t[i] ~ dnorm(a, 1) T(0, ) }",
        {"t": times[:8]},
        *integrate(of_truncated, 0, 8),
    )


def discrete_nodes(random: Random) -> Iterator[Case]:
    y = [random.randint(0, 3) + 2 * (i >= 80) for i in range(120)]

    def of_run(run: list[int]) -> float:
        return lgamma(1 + sum(run)) - (1 + sum(run)) * log(1 + len(run)) - sum(lgamma(k + 1) for k in run)

    logs = [of_run(y[:k]) + of_run(y[k:]) - log(121) for k in range(121)]
    yield Case(
        "change point",
        """p ~ dunif(0, 1)  a ~ dbin(p, 120)  r[1] ~ dexp(1)  r[2] ~ dexp(1)
        for (i in 1:120) { y[i] ~ dpois(r[1 + (i > a)]) }""",
        {"y": y},
        log_sum(logs),
        sum(k * exp(value - log_sum(logs)) for k, value in enumerate(logs)),
    )
    slab, spike = normal(0.9, 0, 100 + 0.1), normal(0.9, 0, 0.1)
    yield Case(
        "indicator",
        "a ~ dbern(0.5)  b ~ dnorm(0, 0.01)  y ~ dnorm(a * b, 10)",
        {"y": 0.9},
        log_sum([slab, spike]) - log(2),
        1 / (1 + exp(spike - slab)),
    )


def multivariate_nodes(random: Random) -> Iterator[Case]:
    counts = [12, 3, 0, 7]
    yield Case(
        "Dirichlet",
        "p ~ ddirch(rep(1, 4))  y ~ dmulti(p, 22)  a <- p[1]",
        {"y": counts},
        lgamma(4) + lgamma(23) - lgamma(26),
        13 / 26,
    )
    y = [(x, x + random.gauss(0, 1)) for x in (random.gauss(0, 1) for _ in range(15))]
    xx, xy, yy = 1 + sum(u * u for u, _ in y), sum(u * v for u, v in y), 1 + sum(v * v for _, v in y)
    gammas = lgamma(9) + lgamma(8.5) - lgamma(1.5) - lgamma(1)
    yield Case(
        "Wishart",
        "W ~ dwish(R, 3)  for (i in 1:15) { y[i, 1:2] ~ dmnorm(c(0, 0), W) }  a <- W[1, 1]",
        {"R": Table([1, 0, 0, 1], (2, 2)), "y": Table([u for u, _ in y] + [v for _, v in y], (15, 2))},
        gammas - 15 * log(math.pi) - 9 * log(xx * yy - xy * xy),
        18 * yy / (xx * yy - xy * xy),
    )


def several_modes() -> Case:
    def log_joint(a: float) -> float:
        return normal(a, 1, 100) + normal(16, a * a, 0.01)

    return Case("two roots", "a ~ dnorm(1, 0.01)  y ~ dnorm(a^2, 100)", {"y": 16}, *integrate(log_joint, -5, 5, 20000))


def all_cases() -> list[Case]:
    groups = (vague_priors, hidden_states, constraints, discrete_nodes, multivariate_nodes)
    return [regression(Random(1)), *(case for group in groups for case in group(Random(1))), several_modes()]
