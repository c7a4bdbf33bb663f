"""The random variates that Python's library lacks, for simulating data."""

from random import Random


def binomial(dice: Random, trials: int, chance: float) -> int:
    return sum(dice.random() < chance for _ in range(trials))


def poisson(dice: Random, mean: float) -> int:
    arrivals = 0
    while (mean := mean - dice.expovariate(1)) > 0:
        arrivals += 1
    return arrivals
