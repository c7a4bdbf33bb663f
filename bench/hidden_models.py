"""Models with hidden states, written as their users write them, with simulated data."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bench.models import Model
from bench.variates import binomial, poisson
from bench.write_dump import Value, dump, write

RECAPTURE = """model {
  # States 1 and 2 are the colonies, and 3 is dead. A record is the colony where the bird was seen, or else 3.
  for (k in 1:2) {
    survival[k] ~ dunif(0, 1)
    moving[k] ~ dunif(0, 1)
    detection[k] ~ dunif(0, 1)
    change[k, k] <- survival[k] * (1 - moving[k])
    change[k, 3 - k] <- survival[k] * moving[k]
    change[k, 3] <- 1 - survival[k]
    change[3, k] <- 0
    sight[k, k] <- detection[k]
    sight[k, 3 - k] <- 0
    sight[k, 3] <- 1 - detection[k]
    sight[3, k] <- 0
  }
  change[3, 3] <- 1
  sight[3, 3] <- 1
  for (i in 1:birds) {
    state[i, ringed[i]] <- colony[i]
    for (t in (ringed[i] + 1):years) {
      state[i, t] ~ dcat(change[state[i, t - 1], 1:3])
      record[i, t] ~ dcat(sight[state[i, t], 1:3])
    }
  }
}
"""
OCCUPANCY = """model {
  for (i in 1:sites) {
    logit(staying[i]) <- base + per_cover * cover[i]
    present[i, 1] ~ dbern(initial)
    for (t in 2:years) { present[i, t] ~ dbern(present[i, t - 1] * staying[i] + (1 - present[i, t - 1]) * arrival) }
    for (t in 1:years) { found[i, t] ~ dbin(present[i, t] * detection, visits) }
  }
  initial ~ dunif(0, 1)
  arrival ~ dunif(0, 1)
  detection ~ dunif(0, 1)
  base ~ dnorm(0, 0.25)
  per_cover ~ dnorm(0, 0.25)
}
"""
ABUNDANCE = """model {
  for (i in 1:sites) {
    log(expected[i]) <- base + per_cover * cover[i]
    animals[i] ~ dpois(expected[i])
    for (j in 1:visits) { count[i, j] ~ dbin(detection, animals[i]) }
  }
  base ~ dnorm(0, 0.25)
  per_cover ~ dnorm(0, 0.25)
  detection ~ dunif(0, 1)
}
"""
GAUGE = """model {
  level[1] ~ dnorm(base, (1 - memory^2) / shock_sd^2)
  for (t in 2:days) { level[t] ~ dnorm(base + memory * (level[t - 1] - base), 1 / shock_sd^2) }
  for (t in 1:days) { reading[t] ~ dnorm(level[t], 1 / noise_sd^2) }
  base ~ dnorm(0, 0.1)
  memory ~ dunif(-1, 1)
  shock_sd ~ dunif(0, 5)
  noise_sd ~ dunif(0, 5)
}
"""


def save(
    folder: Path, text: str, data: Mapping[str, Value], truth: Mapping[str, Value], states: Mapping[str, Value]
) -> Model:
    """The parameters are monitored. The peers start from the simulated values, since most others are impossible."""
    write(folder, text, data)
    (folder / "jags-inits.R").write_text(dump({**truth, **states}))
    return Model(folder.name, tuple(truth), folder)


def recapture(folder: Path, birds: int = 350, years: int = 8) -> Model:
    """Multistate capture-recapture: birds are ringed in every year but the last, and move between two colonies."""
    dice = random.Random(1)
    survival, moving, detection = [0.8, 0.7], [0.15, 0.3], [0.6, 0.4]
    ringed = [1 + i % (years - 1) for i in range(birds)]
    colony = [dice.randint(1, 2) for _ in range(birds)]
    states, records = ([[math.nan] * years for _ in range(birds)] for _ in range(2))
    for i, state in enumerate(colony):
        for t in range(ringed[i], years):
            if state == 3 or dice.random() > survival[state - 1]:
                state = 3
            elif dice.random() < moving[state - 1]:
                state = 3 - state
            states[i][t] = state
            records[i][t] = state if state < 3 and dice.random() < detection[state - 1] else 3
    data: dict[str, Value] = {"birds": [birds], "years": [years], "ringed": ringed, "colony": colony, "record": records}
    truth = {"survival": survival, "moving": moving, "detection": detection}
    return save(folder, RECAPTURE, data, truth, {"state": states})


def occupancy(folder: Path, sites: int = 200, years: int = 8, visits: int = 3) -> Model:
    """Dynamic occupancy, in which a species is likelier to stay where there is more cover."""
    dice = random.Random(1)
    initial, arrival, detection, base, per_cover = 0.5, 0.15, 0.3, 1.2, 0.8
    cover = [round(dice.gauss(0, 1), 3) for _ in range(sites)]
    present = [[binomial(dice, 1, initial)] for _ in range(sites)]
    for x, history in zip(cover, present, strict=True):
        staying = 1 / (1 + math.exp(-base - per_cover * x))
        while len(history) < years:
            history.append(binomial(dice, 1, staying if history[-1] else arrival))
    found = [[binomial(dice, visits, here * detection) for here in history] for history in present]
    data: dict[str, Value] = {"sites": [sites], "years": [years], "visits": [visits], "cover": cover, "found": found}
    truth = {"initial": [initial], "arrival": [arrival], "detection": [detection]}
    return save(folder, OCCUPANCY, data, truth | {"base": [base], "per_cover": [per_cover]}, {"present": present})


def abundance(folder: Path, sites: int = 150, visits: int = 4) -> Model:
    """An N-mixture: repeated counts of a Poisson number of animals, with no upper bound."""
    dice = random.Random(1)
    base, per_cover, detection = 1.5, 0.5, 0.4
    cover = [round(dice.gauss(0, 1), 3) for _ in range(sites)]
    animals = [poisson(dice, math.exp(base + per_cover * x)) for x in cover]
    count = [[binomial(dice, here, detection) for _ in range(visits)] for here in animals]
    data: dict[str, Value] = {"sites": [sites], "visits": [visits], "cover": cover, "count": count}
    truth = {"base": [base], "per_cover": [per_cover], "detection": [detection]}
    return save(folder, ABUNDANCE, data, truth, {"animals": animals})


def gauge(folder: Path, days: int = 500) -> Model:
    """A Gaussian state-space model: a stationary autoregression that is read with noise."""
    dice = random.Random(1)
    base, memory, shock_sd, noise_sd = 2.0, 0.8, 0.5, 0.6  # a memory near 1 would give base a heavy tail
    level = [dice.gauss(base, shock_sd / math.sqrt(1 - memory**2))]
    while len(level) < days:
        level.append(dice.gauss(base + memory * (level[-1] - base), shock_sd))
    data: dict[str, Sequence[float]] = {"days": [days], "reading": [round(dice.gauss(x, noise_sd), 3) for x in level]}
    truth = {"base": [base], "memory": [memory], "shock_sd": [shock_sd], "noise_sd": [noise_sd]}
    return save(folder, GAUGE, data, truth, {"level": level})


SIMULATORS: dict[str, Callable[..., Model]] = {
    simulate.__name__: simulate for simulate in (recapture, occupancy, abundance, gauge)
}
