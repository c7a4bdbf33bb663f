"""Real numbers at many points at once, which keep their logarithms where a double would reach 0 or 1."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]  # a value for each point, or one for all of them

LOG_2 = float(np.log(2))


def softplus(x: Array) -> Array:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def log1mexp(x: Array) -> Array:
    return np.where(x > -LOG_2, np.log(-np.expm1(x)), np.log1p(-np.exp(x)))


def log_sum(logs: Sequence[Array]) -> Array:
    return reduce(np.logaddexp, logs)


def times(a: Array, b: Array) -> Array:
    """The language's product, in which a factor of 0 gives 0."""
    return np.where((a == 0) | (b == 0), 0.0, a * b)


class Number:
    """Give those of x, log(x) and log(1 - x) that are known to full precision. The others follow on demand."""

    def __init__(self, value: Array | None = None, log: Array | None = None, log1m: Array | None = None) -> None:
        self._has_value = value is not None
        self._value, self._log, self._log1m = (x if x is None else np.asarray(x, float) for x in (value, log, log1m))

    @property
    def value(self) -> Array:
        if self._value is None:
            self._value = np.exp(self._log)
        return self._value

    @property
    def log(self) -> Array:
        if self._log is None:
            self._log = np.log(self._value)
        return self._log

    @property
    def log1m(self) -> Array:
        if self._log1m is None:
            self._log1m = np.log1p(-self.value) if self._has_value else log1mexp(self._log)
        return self._log1m


def from_logit(x: Array) -> Number:
    return Number(log=-softplus(-x), log1m=-softplus(x))


def complement(p: Number) -> Number:
    return Number(log=p.log1m, log1m=p.log)


def select(test: Array, yes: Number, no: Number) -> Number:
    return Number(*(np.where(test, getattr(yes, form), getattr(no, form)) for form in ("value", "log", "log1m")))


class Scale(Enum):
    """The free scale of a value, on which densities are given and integrated."""

    LINE = auto()
    LOG = auto()
    LOGIT = auto()
    WHOLE = auto()

    def free(self, x: Number) -> Array:
        if self is Scale.LOG:
            return x.log
        return x.log - x.log1m if self is Scale.LOGIT else x.value

    def number(self, free: Array) -> Number:
        if self is Scale.LOG:
            return Number(log=free)
        return from_logit(free) if self is Scale.LOGIT else Number(free)

    def bound(self, x: Number) -> Array:
        """As `free`, for a bound that may lie beyond the scale's range."""
        if self in (Scale.LINE, Scale.WHOLE):
            return x.value
        free = np.where(x.value < 0, -np.inf, self.free(x))
        return np.where(x.value > 1, np.inf, free) if self is Scale.LOGIT else free

    def log_jacobian(self, x: Number) -> Array:
        """The log of dx / d(free)."""
        if self is Scale.LOG:
            return x.log
        return x.log + x.log1m if self is Scale.LOGIT else 0.0
