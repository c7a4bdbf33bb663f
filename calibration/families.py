"""Models, each with a simulator of its prior and data that shares no code with manychain."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from bench.variates import binomial, poisson
from calibration.runs import Data

# The true values of the monitors, and the data. A sampler that ignored the data would rank parameters uniformly, so
# every family also monitors `fit`, which depends on both.
Simulation = tuple[dict[str, float], Data]


@dataclass(frozen=True)
class Family:
    name: str
    model: str
    simulate: Callable[[Random], Simulation]


def ilogit(x: float) -> float:
    return (1 + math.tanh(x / 2)) / 2


def squared_distance(a: Sequence[float], b: Sequence[float]) -> float:
    return math.dist(a, b) ** 2


def normal(random: Random) -> Simulation:
    mu, tau = random.gauss(0, 5), random.gammavariate(2, 1)
    y = [random.gauss(mu, tau**-0.5) for _ in range(8)]
    return {"mu": mu, "tau": tau, "fit": tau * squared_distance(y, [mu] * 8)}, {"y": y}


NORMAL = """model {
  mu ~ dnorm(0, 0.04)
  tau ~ dgamma(2, 1)
  for (i in 1:8) { y[i] ~ dnorm(mu, tau) }
  fit <- tau * sum((y - mu)^2)
}"""


def hierarchy(random: Random) -> Simulation:
    mu, sigma = random.gauss(0, 2), abs(random.gauss(0, 1))
    theta = [random.gauss(mu, sigma) for _ in range(8)]
    y = [random.gauss(each, 1) for each in theta]
    return {"mu": mu, "sigma": sigma, "theta[1]": theta[0], "fit": squared_distance(y, theta)}, {"y": y}


HIERARCHY = """model {
  mu ~ dnorm(0, 0.25)
  sigma ~ dnorm(0, 1) T(0, )
  for (j in 1:8) {
    theta[j] ~ dnorm(mu, 1 / sigma^2)
    y[j] ~ dnorm(theta[j], 1)
  }
  fit <- sum((y - theta)^2)
}"""


def logistic(random: Random) -> Simulation:
    a, b = random.gauss(0, 2), random.gauss(0, 1)
    x = [random.gauss(1.5, 1) for _ in range(12)]
    p = [ilogit(a + b * each) for each in x]
    y = [binomial(random, 4, each) for each in p]
    return {"a": a, "b": b, "fit": squared_distance([each / 4 for each in y], p)}, {"x": x, "y": y}


LOGISTIC = """model {
  a ~ dnorm(0, 0.25)
  b ~ dnorm(0, 1)
  for (i in 1:12) {
    logit(p[i]) <- a + b * x[i]
    y[i] ~ dbin(p[i], 4)
  }
  fit <- sum((y / 4 - p)^2)
}"""


def counts(random: Random) -> Simulation:
    shape, rate = random.gammavariate(3, 1), random.gammavariate(4, 1 / 4)
    mean = [random.gammavariate(shape, 1 / rate) for _ in range(6)]
    y = [poisson(random, 2 * each) for each in mean]
    fit = squared_distance([each / 2 for each in y], mean)
    return {"shape": shape, "rate": rate, "m[1]": mean[0], "fit": fit}, {"y": y}


COUNTS = """model {
  shape ~ dgamma(3, 1)
  rate ~ dgamma(4, 4)
  for (i in 1:6) {
    m[i] ~ dgamma(shape, rate)
    y[i] ~ dpois(2 * m[i])
  }
  fit <- sum((y / 2 - m)^2)
}"""


def survival(random: Random) -> Simulation:
    shape, rate = random.uniform(0.7, 3), random.lognormvariate(0, 0.5)
    times = [(random.expovariate(1) / rate) ** (1 / shape) for _ in range(12)]
    data = {"t": [t if t <= 1.2 else math.nan for t in times], "censored": [int(t > 1.2) for t in times]}
    return {"shape": shape, "rate": rate, "fit": rate * sum(t**shape for t in times)}, data


SURVIVAL = """model {
  shape ~ dunif(0.7, 3)
  rate ~ dlnorm(0, 4)
  for (i in 1:12) {
    t[i] ~ dweib(shape, rate)
    censored[i] ~ dinterval(t[i], 1.2)
  }
  fit <- rate * sum(t^shape)
}"""


def state_space(random: Random) -> Simulation:
    rho, sigma = random.uniform(-0.9, 0.9), random.uniform(0.3, 2)
    x = [random.gauss(0, 1)]
    while len(x) < 12:
        x.append(random.gauss(rho * x[-1], sigma))
    y = [random.gauss(each, 0.5) for each in x]
    return {"rho": rho, "sigma": sigma, "x[12]": x[-1], "fit": squared_distance(y, x)}, {"y": y}


STATE_SPACE = """model {
  rho ~ dunif(-0.9, 0.9)
  sigma ~ dunif(0.3, 2)
  x[1] ~ dnorm(0, 1)
  for (t in 2:12) { x[t] ~ dnorm(rho * x[t - 1], 1 / sigma^2) }
  for (t in 1:12) { y[t] ~ dnorm(x[t], 4) }
  fit <- sum((y - x)^2)
}"""


def mixture(random: Random) -> Simulation:
    share = random.betavariate(2, 2)
    low = random.gauss(0, 1)
    mu = [low, low + random.gammavariate(6, 1 / 2)]
    z = [int(random.random() < share) for _ in range(12)]
    centres = [mu[each] for each in z]
    y = [random.gauss(each, 1) for each in centres]
    return {"share": share, "mu[1]": mu[0], "size": sum(z), "fit": squared_distance(y, centres)}, {"y": y}


MIXTURE = """model {
  share ~ dbeta(2, 2)
  mu[1] ~ dnorm(0, 1)
  gap ~ dgamma(6, 2)
  mu[2] <- mu[1] + gap
  for (i in 1:12) {
    z[i] ~ dbern(share)
    centre[i] <- mu[z[i] + 1]
    y[i] ~ dnorm(centre[i], 1)
  }
  size <- sum(z)
  fit <- sum((y - centre)^2)
}"""


def abundance(random: Random) -> Simulation:
    density, p = random.gammavariate(6, 1), random.betavariate(4, 4)
    n = [poisson(random, density) for _ in range(5)]
    first, second = ([binomial(random, each, p) for each in n] for _ in range(2))
    fit = squared_distance(first, [p * each for each in n])
    return {"density": density, "p": p, "n[1]": n[0], "fit": fit}, {"first": first, "second": second}


ABUNDANCE = """model {
  density ~ dgamma(6, 1)
  p ~ dbeta(4, 4)
  for (i in 1:5) {
    n[i] ~ dpois(density)
    first[i] ~ dbin(p, n[i])
    second[i] ~ dbin(p, n[i])
  }
  fit <- sum((first - p * n)^2)
}"""

FAMILIES = [
    Family("normal", NORMAL, normal),
    Family("hierarchy", HIERARCHY, hierarchy),
    Family("logistic", LOGISTIC, logistic),
    Family("counts", COUNTS, counts),
    Family("survival", SURVIVAL, survival),
    Family("state-space", STATE_SPACE, state_space),
    Family("mixture", MIXTURE, mixture),
    Family("abundance", ABUNDANCE, abundance),
]
