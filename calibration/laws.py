"""The distributions that generated programs use, in BUGS's parameterisations."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from random import Random


class Kind(Enum):
    REAL = auto()
    POSITIVE = auto()
    UNIT = auto()
    COUNT = auto()
    BIT = auto()
    INDEX = auto()  # from 1 to 3


@dataclass(frozen=True)
class Law:
    text: str  # with {} for each parameter
    kind: Kind
    parameters: tuple[Kind, ...]
    draw: Callable[..., float]  # of a generator and the parameters
    density: Callable[..., float]  # of a value and the parameters, up to a factor that depends on neither
    support: range | None = None


def ilogit(x: float) -> float:
    return (1 + math.tanh(x / 2)) / 2


def binomial(random: Random, p: float, size: float) -> float:
    return sum(random.random() < p for _ in range(int(size)))


def poisson(random: Random, mean: float) -> float:
    count = 0
    while (mean := mean - random.expovariate(1)) > 0:
        count += 1
    return count


def gamma(random: Random, shape: float, rate: float) -> float:
    return random.gammavariate(shape, 1 / rate)


def normal(random: Random, mean: float, precision: float) -> float:
    return random.gauss(mean, 1 / math.sqrt(precision))


def until(accept: Callable[[float], bool], draw: Callable[[], float]) -> float:
    while not accept(x := draw()):
        pass
    return x


def binomial_mass(x: float, p: float, size: int) -> float:
    return math.comb(size, int(x)) * math.pow(p, x) * math.pow(1 - p, size - x)


def poisson_mass(x: float, mean: float) -> float:
    return math.exp(x * math.log(mean) - mean - math.lgamma(x + 1))


def normal_density(x: float, mean: float, precision: float) -> float:
    return math.sqrt(precision) * math.exp(-precision * (x - mean) ** 2 / 2)


def gamma_density(x: float, shape: float, rate: float) -> float:
    return math.exp(shape * math.log(rate * x) - rate * x - math.lgamma(shape)) / x


def finite(text: str, kind: Kind, parameters: tuple[Kind, ...], support: range, weight: Callable[..., float]) -> Law:
    """A law from weights that need not sum to 1."""

    def draw(random: Random, *given: float) -> float:
        return random.choices(support, [weight(x, *given) for x in support])[0]

    def density(x: float, *given: float) -> float:
        return float(weight(x, *given) / sum(weight(each, *given) for each in support))

    return Law(text, kind, parameters, draw, density, support)


REAL, POSITIVE, UNIT, COUNT, BIT, INDEX = Kind

NORMAL = Law("dnorm({}, {})", REAL, (REAL, POSITIVE), normal, normal_density)
POISSON = Law("dpois({})", COUNT, (POSITIVE,), poisson, poisson_mass)
GAMMA = Law(
    "dgamma(1 + {}, {})",
    POSITIVE,
    (POSITIVE, POSITIVE),
    lambda r, a, b: gamma(r, 1 + a, b),
    lambda x, a, b: gamma_density(x, 1 + a, b),
)
BETA = Law(
    "dbeta(1 + {}, 1 + {})",
    UNIT,
    (POSITIVE, POSITIVE),
    lambda r, a, b: r.betavariate(1 + a, 1 + b),
    lambda x, a, b: gamma_density(x, 1 + a, 1) * gamma_density(1 - x, 1 + b, 1) / gamma_density(1, 2 + a + b, 1),
)

FINITE = [
    finite("dbern({})", BIT, (UNIT,), range(2), lambda x, p: binomial_mass(x, p, 1)),
    finite("dbin({}, 3)", COUNT, (UNIT,), range(4), lambda x, p: binomial_mass(x, p, 3)),
    finite("dbin({}, 4) T(1, 3)", INDEX, (UNIT,), range(1, 4), lambda x, p: binomial_mass(x, p, 4)),
    finite("dcat(c({}, {}, 1))", INDEX, (POSITIVE, UNIT), range(1, 4), lambda x, a, b: (a, b, 1)[int(x) - 1]),
    finite("dpois({}) T(, 3)", COUNT, (POSITIVE,), range(4), poisson_mass),
    finite("dnegbin({}, 2) T(, 3)", COUNT, (UNIT,), range(4), lambda x, p: (x + 1) * (1 - p) ** x),
    finite(
        "dhyper(3, 4, 2, {})",
        COUNT,
        (POSITIVE,),
        range(3),
        lambda x, odds: math.comb(3, int(x)) * math.comb(4, 2 - int(x)) * odds**x,
    ),
]

RARER = [
    Law(
        "dnegbin({}, 2)",
        COUNT,
        (UNIT,),
        lambda r, p: poisson(r, gamma(r, 2, p / (1 - p))),
        lambda x, p: (x + 1) * p**2 * (1 - p) ** x,
    ),
    Law("dexp({})", POSITIVE, (POSITIVE,), Random.expovariate, lambda x, k: k * math.exp(-k * x)),
    Law(
        "dchisqr(2 + {})",
        POSITIVE,
        (POSITIVE,),
        lambda r, k: gamma(r, 1 + k / 2, 0.5),
        lambda x, k: gamma_density(x, 1 + k / 2, 0.5),
    ),
    Law(
        "dlnorm({}, 2 + {})",
        POSITIVE,
        (REAL, POSITIVE),
        lambda r, m, t: math.exp(normal(r, m, 2 + t)),
        lambda x, m, t: normal_density(math.log(x), m, 2 + t) / x,
    ),
    Law(
        "dweib(1 + {}, {})",
        POSITIVE,
        (UNIT, POSITIVE),
        lambda r, a, b: r.expovariate(b) ** (1 / (1 + a)),
        lambda x, a, b: (1 + a) * b * x**a * math.exp(-b * x ** (1 + a)),
    ),
    Law(
        "dpar(3 + {}, 0.5)",
        POSITIVE,
        (POSITIVE,),
        lambda r, a: 0.5 * r.paretovariate(3 + a),
        lambda x, a: (3 + a) * (0.5 / x) ** (4 + a),
    ),
    Law(
        "dunif(0.2, 1 + {})",
        POSITIVE,
        (POSITIVE,),
        lambda r, b: r.uniform(0.2, 1 + b),
        lambda x, b: (x <= 1 + b) / (0.8 + b),
    ),
    Law(
        "dlogis({}, {})",
        REAL,
        (REAL, POSITIVE),
        lambda r, m, k: m + math.log(1 / r.random() - 1) / k,
        lambda x, m, k: k * ilogit(k * (x - m)) * ilogit(k * (m - x)),
    ),
    Law(
        "ddexp({}, {})",
        REAL,
        (REAL, POSITIVE),
        lambda r, m, k: m + r.expovariate(k) - r.expovariate(k),
        lambda x, m, k: k * math.exp(-k * abs(x - m)),
    ),
    Law(
        "dt({}, {}, 5)",
        REAL,
        (REAL, POSITIVE),
        lambda r, m, t: normal(r, m, t * gamma(r, 2.5, 2.5)),
        lambda x, m, t: math.sqrt(t) / (5 + t * (x - m) ** 2) ** 3,
    ),
    Law(
        "dnorm({}, {}) T(0, )",
        POSITIVE,
        (UNIT, POSITIVE),
        lambda r, m, t: until(lambda x: x > 0, lambda: normal(r, m, t)),
        lambda x, m, t: normal_density(x, m, t) / math.erfc(-m * math.sqrt(t / 2)),
    ),
    Law(
        "dexp({}) T(, 1)",
        UNIT,
        (POSITIVE,),
        lambda r, k: -math.log1p(r.random() * math.expm1(-k)) / k,
        lambda x, k: -k * math.exp(-k * x) / math.expm1(-k),
    ),
]

OBSERVED_IN_FINITE = [*FINITE, NORMAL, NORMAL, POISSON]

# The usual ones come more often, so that conjugate pairs and hierarchies are common. Truncated counts are left to
# enumeration, since JAGS 4.3 ignores the divisor of an observed dbin.
ALL = [*(law for law in FINITE if "T(" not in law.text and "dhyper" not in law.text), *[NORMAL] * 7]
ALL += [*[GAMMA] * 3, *[POISSON] * 2, *[BETA] * 2, *RARER]
