"""What the oracle knows of a scalar distribution, and its truncation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calibration.exact.number import Array, Number, Scale, log1mexp, log_sum
from calibration.exact.special import Tails

Window = tuple[Array, Array]  # on the free scale, with both ends included

EVERYWHERE: Window = (-np.inf, np.inf)
LIGHT_TAIL = 0.35  # one over a tail index
MOST_SUMMED = 12  # a window of so few counts is summed, since the difference of its tails may cancel
LEAST_LOG_RATIO = 1e-4  # of two tails whose difference keeps enough digits
LEAST_LOG_MASS = -1e8  # of a truncation, beyond which the density cancels against it


class Bulk(NamedTuple):
    """Roughly where the mass lies on the free scale. An error here costs the quadrature time, but adds no bias."""

    centre: Array
    spread: Array
    tail: Array = LIGHT_TAIL


@dataclass(frozen=True)
class Shape:
    """A law with its parameters given. The functions take points on the free scale, within the support."""

    log_density: Callable[[Array], Array]
    tails: Callable[[Array], Tails] | None  # a count belongs to the tail below it; not needed for few counts
    bulk: Bulk
    support: Window = EVERYWHERE


@dataclass(frozen=True)
class Law:
    name: str
    scale: Scale
    shape: Callable[..., Shape]  # of the parameters as Numbers, with a vector's elements one by one

    def given(self, parameters: Sequence[Number], window: Window | None = None) -> Distribution:
        return Distribution(self.scale, self.shape(*parameters), window)


def intersect(a: Window, b: Window) -> Window:
    return np.maximum(a[0], b[0]), np.minimum(a[1], b[1])


@dataclass(frozen=True)
class Distribution:
    scale: Scale
    shape: Shape
    truncation: Window | None = None

    @property
    def window(self) -> Window:
        return intersect(self.shape.support, self.truncation or EVERYWHERE)

    def log_kernel(self, free: Array) -> Array:
        """The log density without the truncation's divisor."""
        lower, upper = self.window
        is_outside = (free < lower) | (free > upper) | np.isinf(free)
        return np.where(is_outside, -np.inf, self.shape.log_density(free))

    def log_density(self, free: Array) -> Array:
        """Not a number where the truncation leaves no mass, or where the oracle cannot tell how much."""
        if self.truncation is None:
            return self.log_kernel(free)
        divisor = self.log_count_mass() if self.scale is Scale.WHOLE else self.log_mass()
        return np.where(divisor > LEAST_LOG_MASS, self.log_kernel(free) - divisor, np.nan)

    def tails(self, free: Array) -> Tails:
        assert self.shape.tails is not None
        lower, upper = self.shape.support
        is_below, is_above = (free < lower) | (free == -np.inf), free >= upper
        if np.all(is_below | is_above):
            return np.where(is_below, -np.inf, 0.0), np.where(is_below, 0.0, -np.inf)
        below, above = self.shape.tails(free)
        return (
            np.where(is_below, -np.inf, np.where(is_above, 0.0, below)),
            np.where(is_below, 0.0, np.where(is_above, -np.inf, above)),
        )

    def between(self, lower: Array, upper: Array) -> tuple[Array, Array]:
        """The log mass from the smaller pair of tails, and the log of their ratio."""
        (below_lower, above_lower), (below_upper, above_upper) = self.tails(lower), self.tails(upper)
        is_low = below_upper < above_lower
        larger, smaller = np.where(is_low, below_upper, above_lower), np.where(is_low, below_lower, above_upper)
        return larger + log1mexp(smaller - larger), larger - smaller

    def log_mass(self) -> Array:
        lower, upper = self.window
        mass, log_ratio = self.between(lower, upper)
        is_tight = log_ratio < LEAST_LOG_RATIO
        if not np.any(is_tight):
            return mass

        def gauss_legendre(order: int) -> Array:
            half = (upper - lower) / 2
            rule = zip(*np.polynomial.legendre.leggauss(order), strict=True)
            return log_sum([np.log(w * half) + self.shape.log_density(lower + half * (1 + t)) for t, w in rule])

        coarse, fine = gauss_legendre(3), gauss_legendre(6)
        return np.where(is_tight, np.where(np.abs(fine - coarse) < 1e-5, fine, np.nan), mass)

    def log_count_mass(self) -> Array:
        lower, upper = self.window
        widest = np.max(upper - lower)
        if self.shape.tails is None or widest < MOST_SUMMED:
            return log_sum([self.log_kernel(lower + step) for step in range(int(max(0, widest)) + 1)])
        mass, log_ratio = self.between(lower - 1, upper)
        return np.where(log_ratio > LEAST_LOG_RATIO**2, mass, np.nan)

    def bulk_within(self, window: Window) -> Bulk:
        """Where a window cuts the bulk off, the mass lies at its edge, as widely as the slope there allows."""
        centre, spread, tail = self.shape.bulk
        edge = np.clip(centre, *window)
        if not np.any(np.abs(edge - centre) > spread):
            return Bulk(edge, spread, tail)
        step = np.sign(edge - centre) * (1 if self.scale is Scale.WHOLE else 1e-4 * spread)
        reach = np.abs(step / (self.shape.log_density(edge + step) - self.shape.log_density(edge)))
        is_far = (np.abs(edge - centre) > spread) & (reach > 0) & np.isfinite(reach)
        return Bulk(edge, np.where(is_far, reach, spread), tail)
