"""A model as the oracle sees it: unknowns to sum or integrate over, and the factors of their joint density."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random

import numpy as np

from calibration.exact.law import Bulk, Window
from calibration.exact.number import Array, Number, Scale

Points = dict[str, Array]  # each listed or integrated unknown, on its free scale

ROUNDING_ERROR = 1e-14  # some tens of operations' worth
LEAST, GREATEST = 1e-300, 1e300


@dataclass(frozen=True)
class Scope:
    """Where an expression is evaluated. With `rounding` it imitates doubles, and otherwise real arithmetic."""

    values: Mapping[str, Number]
    rounding: Random | None = None
    counter: int = 1

    def at(self, counter: int) -> Scope:
        return Scope(self.values, self.rounding, counter)

    def error(self) -> float:
        return ROUNDING_ERROR * self.rounding.uniform(0.3, 1) if self.rounding else 0

    def as_double(self, x: Number, is_node: bool) -> Number:
        """A sampler keeps a positive node above 0. What is computed from it may still underflow or overflow."""
        if not self.rounding:
            return x
        value = np.where((x.value < LEAST) & (x.log > -np.inf), LEAST, x.value) if is_node else x.value
        return Number(value * (1 - self.error() * (value != 1)))


@dataclass(frozen=True)
class Listed:
    """An unknown with few values, which is summed over."""

    name: str
    values: range
    scale: Scale = Scale.WHOLE


@dataclass(frozen=True)
class Integrated:
    """A continuous unknown, or a count with many values. It has no mass outside its guide's window."""

    name: str
    scale: Scale
    guide: Callable[[Scope], tuple[Bulk, Window]]  # given the earlier unknowns


@dataclass(frozen=True)
class Determined:
    """An element that follows from others, such as the last term of an observed sum."""

    name: str
    value: Callable[[Scope], Number]


@dataclass(frozen=True)
class Factor:
    """The density of unknowns is that of their free scales. That of data has all its constants."""

    log_density: Callable[[Scope], Array]
    is_observed: bool


@dataclass
class Model:
    known: dict[str, Number] = field(default_factory=dict)
    elements: list[Listed | Integrated | Determined] = field(default_factory=list)  # parents first
    factors: list[Factor] = field(default_factory=list)
    blocks: list[list[str]] = field(default_factory=list)  # unknowns that a sampler moves together

    def copy(self) -> Model:
        return Model(dict(self.known), list(self.elements), list(self.factors), list(self.blocks))

    @property
    def unknowns(self) -> list[Listed | Integrated]:
        return [each for each in self.elements if not isinstance(each, Determined)]

    @property
    def listed(self) -> list[Listed]:
        return [each for each in self.elements if isinstance(each, Listed)]

    @property
    def integrated(self) -> list[Integrated]:
        return [each for each in self.elements if isinstance(each, Integrated)]

    def scope(self, points: Points, rounding: Random | None = None) -> Scope:
        values = dict(self.known)
        scope = Scope(values, rounding)
        for each in self.elements:
            if isinstance(each, Determined):
                values[each.name] = each.value(scope)
                continue
            free = points[each.name]
            if rounding and each.scale is not Scale.WHOLE:
                free = free + scope.error() * (free if each.scale is Scale.LINE else 1 + np.abs(free) / 10)
            values[each.name] = each.scale.number(free)
        return scope

    def log_joint(self, points: Points, rounding: Random | None = None) -> Array:
        scope = self.scope(points, rounding)
        return sum(factor.log_density(scope) for factor in self.factors) + np.zeros(count_points(points))


def count_points(points: Points) -> int:
    return len(next(iter(points.values())))


def take(points: Points, rows: Array) -> Points:
    return {name: column[rows] for name, column in points.items()}
