"""Posterior means with their Monte Carlo errors, and how far chance moves them."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

FALSE_ALARM_RATE = 1e-4
MOST_BLOCKS = 20_000


@dataclass(frozen=True)
class Estimate:
    mean: float
    sd: float
    mcse: float
    ess: float


def variance_of_mean(series: Sequence[float]) -> float:
    """Geyer's initial monotone sequence estimator: sums pairs of autocovariances while they are positive."""
    mean = fmean(series)
    centred = [value - mean for value in series]

    def autocovariance(lag: int) -> float:
        return math.fsum(map(operator.mul, centred, centred[lag:])) / len(series)

    total, pair = -autocovariance(0), math.inf
    for lag in range(0, len(series) - 1, 2):
        pair = min(pair, autocovariance(lag) + autocovariance(lag + 1))
        if pair <= 0:
            break
        total += 2 * pair
    return total / len(series)


def estimate_from_chain(draws: Sequence[float]) -> Estimate:
    # Averaging neighbours leaves the mean and its error as they are, and makes the autocovariances cheap.
    size = math.ceil(len(draws) / MOST_BLOCKS)
    blocks = [fmean(draws[start : start + size]) for start in range(0, len(draws) - size + 1, size)]
    mean = fmean(blocks)
    variance = fmean((draw - mean) ** 2 for draw in draws)
    squared_error = variance_of_mean(blocks)
    return Estimate(mean, math.sqrt(variance), math.sqrt(squared_error), variance / squared_error)


def variance_ratios(runs: int, z: float) -> tuple[float, float]:
    """The range of a true variance over that of so many runs, to z standard errors either way.

    The runs' variance is chi-squared, whose cube root is all but normal (Wilson and Hilferty).
    """
    spread = 2 / (9 * (runs - 1))
    reach = z * math.sqrt(spread)
    return (1 - spread + reach) ** -3, (1 - spread - reach) ** -3


def allowed_gap(comparisons: int) -> float:
    """The gap that correct samplers exceed, in any of the comparisons, at no more than the false-alarm rate."""
    return NormalDist().inv_cdf(1 - FALSE_ALARM_RATE / (2 * comparisons))
