"""Models of any size, with simulated data."""

import math
import random
from collections.abc import Sequence
from pathlib import Path

from bench.models import Model
from bench.write_dump import write

WIDE = """model {
  for (i in 1:pupils) {
    passed[i] ~ dbern(ilogit(base + per_hours * hours[i] + per_absence * absence[i] + school[attends[i]]))
  }
  for (k in 1:schools) { school[k] ~ dnorm(0, 1 / school_sd^2) }
  base ~ dnorm(0, 0.01)
  per_hours ~ dnorm(0, 0.01)
  per_absence ~ dnorm(0, 0.01)
  school_sd ~ dunif(0, 5)
}
"""
DEEP = """model {
  variance[1] <- 1
  for (t in 2:days) { variance[t] <- 0.1 + memory * variance[t - 1] + 0.1 * change[t - 1]^2 }
  for (t in 1:days) { change[t] ~ dnorm(drift, 1 / variance[t]) }
  memory ~ dunif(0, 1)
  drift ~ dnorm(0, 1)
}
"""
FIELD = """model {
  for (i in 1:sites) {
    level[i] <- base
    for (j in 1:sites) { cov[i, j] <- spread^2 * exp(-abs(place[i] - place[j]) / reach) + noise^2 * (i == j) }
  }
  height ~ dmnorm(level, inverse(cov))
  base ~ dnorm(0, 0.1)
  spread ~ dunif(0, 5)
  reach ~ dunif(0.1, 10)
  noise ~ dunif(0, 2)
}
"""


def wide(rows: int, scratch: Path) -> Model:
    """A logistic regression with a random intercept for every 40 rows, and predictors that are not centred."""
    dice = random.Random(1)
    schools = [dice.gauss(0, 0.6) for _ in range(rows // 40)]
    hours = [round(dice.gauss(10, 3), 1) for _ in range(rows)]
    absence = [round(dice.expovariate(0.2)) for _ in range(rows)]
    attends = [dice.randrange(len(schools)) + 1 for _ in range(rows)]
    logits = (-1 + 0.2 * h - 0.1 * a + schools[k - 1] for h, a, k in zip(hours, absence, attends, strict=True))
    passed = [int(dice.random() * (1 + math.exp(-logit)) < 1) for logit in logits]
    data: dict[str, Sequence[float]] = {"pupils": [rows], "schools": [len(schools)], "hours": hours}
    data |= {"absence": absence, "attends": attends, "passed": passed}
    return Model("wide", ("base", "per_hours", "per_absence", "school_sd"), write(scratch / f"wide{rows}", WIDE, data))


def field(sites: int, scratch: Path) -> Model:
    """A Gaussian process on a line, whose covariance is dense and changes with three unknowns."""
    dice = random.Random(1)
    places = sorted(dice.uniform(0, 10) for _ in range(sites))
    signal, heights = dice.gauss(0, 1), []
    for before, place in zip([0.0, *places], places, strict=False):
        kept = math.exp((before - place) / 2)
        signal = dice.gauss(kept * signal, math.sqrt(1 - kept**2))
        heights.append(dice.gauss(signal, 0.3))
    data: dict[str, Sequence[float]] = {"sites": [sites], "place": places, "height": heights}
    return Model("field", ("base", "spread", "reach", "noise"), write(scratch / f"field{sites}", FIELD, data))


def deep(rows: int, scratch: Path) -> Model:
    """A GARCH series, whose variance is a recursion as long as the data."""
    dice = random.Random(1)
    variance, changes = 1.0, []
    for _ in range(rows):
        changes.append(round(dice.gauss(0, math.sqrt(variance)), 3))
        variance = 0.1 + 0.8 * variance + 0.1 * changes[-1] ** 2
    return Model("deep", ("memory", "drift"), write(scratch / f"deep{rows}", DEEP, {"days": [rows], "change": changes}))
