"""Changes of variable from the unit interval to an unknown's free scale, which put points where the mass is."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from calibration.exact.law import LIGHT_TAIL, Bulk, Window
from calibration.exact.number import Array, Scale

STRETCH = 0.63  # gives a map with a light tail the quartiles of a normal whose deviation is the bulk's spread


class Map:
    """A truncated sinh of a logistic. Its tails are powers, and it keeps its digits however far the window's ends."""

    def __init__(self, bulk: Bulk, window: Window) -> None:
        self.centre, self.tail = np.clip(bulk.centre, *window), bulk.tail
        self.width = STRETCH * bulk.spread / np.minimum(bulk.tail, 2 * LIGHT_TAIL)
        self.lower, self.upper = (np.tanh(self.angle((end - self.centre) / self.width)) for end in window)

    def angle(self, z: Array) -> Array:
        return np.arcsinh(z) / (2 * self.tail)

    def point(self, uniform: Array) -> Array:
        angle = np.arctanh(self.lower + uniform * (self.upper - self.lower))
        return self.centre + self.width * np.sinh(2 * self.tail * angle)

    def density(self, free: Array) -> Array:
        z = (free - self.centre) / self.width
        divisor = 2 * self.tail * self.width * (self.upper - self.lower)
        return 1 / (np.cosh(self.angle(z)) ** 2 * np.hypot(1, z) * divisor)


def place(
    uniform: Array, bulks: Sequence[Bulk], shares: Sequence[float], window: Window, scale: Scale
) -> tuple[Array, list[Array]]:
    """Gives each bulk its share of the interval. Returns the points, and each bulk's part of their density."""
    starts, origin = np.cumsum([0, *shares[:-1]]), 0.0
    if scale is Scale.WHOLE:
        # A count's mass is spread evenly over the reals that round to it. A near origin keeps those cells equal.
        for bulk, start in zip(bulks, starts, strict=True):
            origin = np.where(uniform >= start, np.round(np.clip(bulk.centre, *window)), origin)
        window = window[0] - origin - 0.5, window[1] - origin + 0.5
        bulks = [Bulk(bulk.centre - origin, np.hypot(bulk.spread, 0.5), bulk.tail) for bulk in bulks]
    maps, free = [Map(bulk, window) for bulk in bulks], np.zeros_like(uniform)
    for each, start, share in zip(maps, starts, shares, strict=True):
        inner = np.clip((uniform - start) / share, 1e-12, 1 - 1e-12)
        free = np.where(uniform >= start, each.point(inner), free)
    free = np.clip(free, *window)
    parts = [share * each.density(free) for each, share in zip(maps, shares, strict=True)]
    return (origin + np.round(free) + 0.0 if scale is Scale.WHOLE else free), parts
