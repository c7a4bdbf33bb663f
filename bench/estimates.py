"""Posterior means with their Monte Carlo errors, and the test that two samplers agree."""

import math
import operator
from collections.abc import Mapping, Sequence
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


def gaps(ours: Mapping[str, Estimate], theirs: Mapping[str, Estimate]) -> dict[str, float]:
    """How far apart each pair of means is, in standard errors of their difference."""
    return {
        name: abs(estimate.mean - theirs[name].mean) / math.hypot(estimate.mcse, theirs[name].mcse)
        for name, estimate in ours.items()
    }


def allowed_ratios(runs: int, comparisons: int) -> tuple[float, float]:
    """The range of an honest squared MCSE over the variance of the runs' means, at the false-alarm rate.

    That variance is chi-squared, whose cube root is all but normal (Wilson and Hilferty).
    """
    spread = 2 / (9 * (runs - 1))
    reach = allowed_gap(comparisons) * math.sqrt(spread)
    return (1 - spread + reach) ** -3, (1 - spread - reach) ** -3


def allowed_gap(comparisons: int) -> float:
    """The gap that correct samplers exceed, in any of the comparisons, at no more than the false-alarm rate."""
    return NormalDist().inv_cdf(1 - FALSE_ALARM_RATE / (2 * comparisons))
