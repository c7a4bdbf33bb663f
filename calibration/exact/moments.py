"""The posterior moments of a value, with the error of the quadrature."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from calibration.exact.number import Array
from calibration.exact.quadrature import REPLICATES, Posterior

NEGLIGIBLE_WEIGHT = 1e-12


@dataclass(frozen=True)
class Moments:
    mean: float
    sd: float
    kurtosis: float  # infinite for a constant
    reach: float  # the furthest that a draw may well lie from the mean
    mean_error: float
    sd_error: float


def moments(values: Array, posterior: Posterior) -> Moments:
    """Works in units of the deviation, so that values near 1e-200 or far from 0 keep their digits."""
    weights = posterior.weights
    values = np.broadcast_to(values, weights.shape)
    origin = values[np.argmax(weights)]
    offsets = np.where(np.isfinite(values) | (weights > NEGLIGIBLE_WEIGHT), values - origin, 0.0)
    unit = weights @ np.abs(offsets)
    if unit == 0:
        return Moments(float(origin), 0, np.inf, 0, 0, 0)
    shift = weights @ offsets
    centred = (offsets - shift) / unit
    deviation = np.sqrt((weights * centred) @ centred)
    z, sd = centred / deviation, float(unit * deviation)

    def error(deviations: Array) -> float:
        if posterior.replicates is None:
            return 0
        sums = np.bincount(posterior.replicates, weights * deviations, REPLICATES)
        return sd * float(np.sqrt(sums @ sums * REPLICATES / (REPLICATES - 1)))

    reach = sd * float(np.max(np.abs(z[weights > NEGLIGIBLE_WEIGHT])))
    return Moments(float(origin + shift), sd, float((weights * z * z) @ (z * z)), reach, error(z), error(z * z - 1) / 2)
