"""The parameters of each scalar distribution: constant, read directly or composed, and ordinary or extreme."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from calibration.exact import continuous, discrete
from calibration.exact.law import Law
from calibration.exact.model import Scope
from calibration.exact.number import Number
from calibration.generator import operations as op
from calibration.generator import tensors
from calibration.generator.draft import Draft
from calibration.generator.expression import (
    BIT,
    CHANCE,
    COUNT,
    INDEX,
    NONNEGATIVE,
    POSITIVE,
    REAL,
    SIZE,
    UNIT,
    Expression,
    Kind,
    Scalar,
    as_double,
    as_doubles,
    literal,
    near,
)
from calibration.generator.scalars import constant, fixed, leaf, leaves, middle_and_spread, number, scalar, shared


@dataclass(frozen=True)
class Call:
    """A distribution with its arguments."""

    law: Law
    kind: Kind
    arguments: list[Expression[Any]]
    top: float = math.inf

    @property
    def text(self) -> str:
        return f"{self.law.name}({', '.join(each.bare for each in self.arguments)})"

    def parameters(self, scope: Scope) -> list[Number]:
        """A probability keeps its complement, even where other parameters are rounded."""
        if self.law is discrete.DCAT:
            return as_doubles(self.arguments[0], scope)
        takes_probability = self.law in (discrete.DBERN, discrete.DBIN, discrete.DNEGBIN)
        return [
            x.evaluate(scope) if takes_probability and i == 0 else as_double(x, scope)
            for i, x in enumerate(self.arguments)
        ]


def times_constant(draft: Draft, factor: float, x: Scalar) -> Scalar:
    if factor == 1:
        return x
    if x.is_fixed and not x.needs.loop_start:
        return constant(draft, near(factor * float(x.evaluate(draft.scope).value), factor / 100))
    kind = next(kind for kind in (POSITIVE, NONNEGATIVE, REAL) if x.kind.fits(kind))
    return replace((op.SCALE if kind is POSITIVE else op.MULTIPLY)(constant(draft, near(factor)), x), kind=kind)


class Parameters:
    """Makes the parameters of one relation, which share a scale so that they suit each other."""

    def __init__(self, draft: Draft, varies: float) -> None:
        self.draft = draft
        self.varies = varies if draft.leaves else 0  # the chance that each depends on unknowns
        self.scale = draft.choose(draft.power_of_ten(-12, -2), draft.power_of_ten(2, 12)) if draft.is_harsh(0.7) else 1

    def direct(self, kind: Kind) -> Scalar | None:
        """A variable as it is, which keeps conjugacy and passes its extremes on."""
        return leaf(self.draft, kind) if leaves(self.draft, kind) and self.draft.chance(self.varies / 2) else None

    def ordinary(self, kind: Kind) -> Scalar:
        return (
            scalar(self.draft, kind)
            if self.draft.chance(self.varies * 0.8)
            else fixed(self.draft, kind, 0 if self.varies else -1)
        )

    def sized(self, factor: float, kind: Kind = POSITIVE) -> Scalar:
        if direct := self.direct(kind):
            return times_constant(self.draft, factor, direct) if self.draft.chance(0.3) else direct
        return times_constant(self.draft, factor, self.ordinary(kind))

    def location(self, farthest: int = 9) -> Scalar:
        draft = self.draft
        if direct := self.direct(REAL):
            spread = middle_and_spread(draft, direct.evaluate(draft.scope).value)[1]
            if spread > 1e-100:
                self.scale = near(spread * (draft.power_of_ten(-6, 0) if draft.is_harsh(0.3) else 1))
            return direct
        x = times_constant(draft, self.scale, self.ordinary(REAL))
        if farthest < 2 or not draft.is_harsh(0.5):
            return x
        return op.ADD(
            constant(draft, near(self.scale * draft.choose(-1, 1) * 10 ** draft.random.uniform(2, farthest))), x
        )

    def log_location(self) -> Scalar:
        self.scale = self.draft.choose(1e-6, 1e-3, 10, 30) if self.draft.is_harsh(0.7) else 0.7
        x = times_constant(self.draft, min(self.scale, 1) if self.scale != 0.7 else 1, self.ordinary(REAL))
        return op.ADD(literal(self.draft.choose(-200, -28, 28)), x) if self.draft.is_harsh(0.5) else x

    def precision(self) -> Scalar:
        if self.draft.chance(0.65):
            return self.sized(self.scale**-2)
        return shared(self.draft, self.draft.choose(op.PRECISION, op.INVERSE_SQUARE)(self.sized(self.scale)))

    def rate(self) -> Scalar:
        return self.sized(1 / self.scale)

    def extreme(self, tiny: tuple[int, int], huge: tuple[int, int], otherwise: float = 1) -> float:
        draft = self.draft
        return draft.power_of_ten(*draft.choose(tiny, tiny, huge)) if draft.is_harsh() else otherwise

    def shape(self, kind: Kind = POSITIVE) -> Scalar:
        return self.sized(self.extreme((-3, -1), (2, 12), self.draft.choose(1, 2, 3)), kind)

    def power(self) -> Scalar:
        return self.sized(self.extreme((-2, -1), (1, 4)))

    def freedom(self) -> Scalar:
        return self.sized(self.extreme((-1, -1), (3, 15), 3))

    def chance(self, kind: Kind = CHANCE) -> Scalar:
        return self.direct(kind) or self.ordinary(kind)

    def rare_chance(self, size: float, kind: Kind) -> Scalar:
        """One that gives a few events in that many trials."""
        if self.draft.chance(0.5):
            return replace(times_constant(self.draft, 4 / size, self.ordinary(kind)), kind=kind)
        inverse_link = self.draft.choose(op.ILOGIT, op.ICLOGLOG, op.PHI)
        middle = -math.sqrt(2 * math.log(size) - 6) if inverse_link is op.PHI else -math.log(size)
        effect = times_constant(self.draft, 0.1 if inverse_link is op.PHI else 1, self.ordinary(REAL))
        return shared(self.draft, inverse_link(op.ADD(literal(round(middle, 1)), effect)))

    def size(self) -> Scalar:
        if direct := self.direct(COUNT):
            return direct
        return self.ordinary(COUNT) if self.draft.chance(0.25) else literal(self.draft.choose(2, 3, 5, 10, 20))


def binomial(make: Parameters) -> Call:
    draft = make.draft
    if draft.is_harsh(0.5):
        size = constant(draft, draft.power_of_ten(3, 15))
        rare = make.rare_chance(size.top, CHANCE)
        p = draft.choose(make.chance(), rare, rare, op.CHANCE_COMPLEMENT(rare))
    else:
        p, size = make.chance(), make.size()
    return Call(discrete.DBIN, COUNT, [p, size], size.top)


def negative_binomial(make: Parameters) -> Call:
    draft = make.draft
    if draft.chance(0.35):
        p = make.chance(UNIT) if draft.chance(0.9) else constant(draft, 1)
        return Call(discrete.DNEGBIN, COUNT, [p, make.shape(NONNEGATIVE)])
    mean = make.sized(draft.choose(1, 3))
    dispersion = make.sized(draft.power_of_ten(*draft.choose((-20, -10), (-20, -3), (1, 3))) if draft.is_harsh() else 1)
    size = shared(draft, op.RATIO(literal(1), dispersion))
    p = draft.choose(op.SHARE(size, mean), op.DISCOUNT(op.SCALE(dispersion, mean)))
    return Call(discrete.DNEGBIN, COUNT, [shared(draft, p), size])


def categorical(make: Parameters) -> Call:
    lengths = [each.shape[0] for each in leaves(make.draft, CHANCE) if each.shape]
    length = make.draft.choose(2, SIZE, SIZE, SIZE, 4, 5, *lengths * 4)
    return Call(discrete.DCAT, INDEX if length <= SIZE else COUNT, [tensors.weights(make.draft, length)], length)


def hypergeometric(make: Parameters) -> Call:
    taken = make.draft.random.randint(1, 5)
    marked = make.size()
    others = literal(taken + make.draft.random.randint(0, 3))
    if marked.is_fixed and not marked.needs.loop_start:
        others = literal(make.draft.random.randint(max(0, taken - int(marked.top)), 6))
    return Call(
        discrete.DHYPER, COUNT, [marked, others, literal(taken), make.sized(make.extreme((-12, -3), (3, 12)))], taken
    )


def uniform(make: Parameters) -> Call:
    draft = make.draft
    if draft.chance(0.2):
        return Call(continuous.DUNIF_UNIT, UNIT, [literal(0), draft.choose(literal(1), make.ordinary(UNIT))])
    if draft.chance(0.5):
        return Call(continuous.DUNIF_POSITIVE, POSITIVE, [literal(0), make.sized(2 * make.scale)])
    start = make.location()
    return Call(continuous.DUNIF, REAL, [start, op.ADD(start, make.sized(3 * make.scale))])


def located(law: Law, *others: Callable[[Parameters], Scalar], farthest: int = 9) -> Callable[[Parameters], Call]:
    return lambda make: Call(law, REAL, [make.location(farthest), *(each(make) for each in others)])


def positive(law: Law, *roles: Callable[[Parameters], Scalar]) -> Callable[[Parameters], Call]:
    return lambda make: Call(law, POSITIVE, [each(make) for each in roles])


P = Parameters

CALLS: dict[str, Callable[[Parameters], Call]] = {
    "dnorm": located(continuous.DNORM, P.precision),
    "dlogis": located(continuous.DLOGIS, P.rate),
    "ddexp": located(continuous.DDEXP, P.rate),
    "dt": located(continuous.DT, P.precision, P.freedom),
    "dnt": located(continuous.DNT, P.precision, lambda make: make.sized(make.extreme((0, 0), (2, 6), 3)), farthest=0),
    "dgamma": positive(continuous.DGAMMA, P.shape, P.rate),
    "dexp": positive(continuous.DEXP, P.rate),
    "dchisqr": positive(continuous.DCHISQR, P.shape),
    "dnchisqr": positive(continuous.DNCHISQR, P.power, lambda m: m.sized(m.extreme((-12, -1), (1, 4)), NONNEGATIVE)),
    "df": positive(continuous.DF, P.shape, P.freedom),
    "dgen.gamma": positive(continuous.DGEN_GAMMA, P.shape, P.rate, P.power),
    "dweib": positive(continuous.DWEIB, P.power, P.rate),
    "dlnorm": positive(continuous.DLNORM, P.log_location, P.precision),
    "dpar": positive(continuous.DPAR, P.freedom, lambda make: make.sized(make.scale)),
    "dunif": uniform,
    "dbeta": lambda make: Call(continuous.DBETA, UNIT, [make.shape(), make.shape()]),
    "dbern": lambda make: Call(discrete.DBERN, BIT, [make.chance()], 1),
    "dbin": binomial,
    "dcat": categorical,
    "dpois": lambda m: Call(discrete.DPOIS, COUNT, [m.sized(m.extreme((-12, -2), (2, 12), 2), NONNEGATIVE)]),
    "dnegbin": negative_binomial,
    "dhyper": hypergeometric,
}


def vague(draft: Draft, kind: Kind, typical: float) -> Call:
    """A prior that is far wider than the values that the data will point to."""
    far, tiny = (
        near(max(abs(typical), 1) * draft.choose(1e15, draft.power_of_ten(3, 15))),
        literal(draft.choose(0.001, 0.01)),
    )
    zero, one = literal(0), literal(1)
    if kind is UNIT:
        return Call(
            continuous.DBETA, UNIT, draft.choose([tiny, tiny], [tiny, one], [literal(number(draft, POSITIVE)), tiny])
        )
    if kind is POSITIVE:
        gamma = Call(continuous.DGAMMA, POSITIVE, [tiny, literal(near(tiny.top / max(typical, 1)))])
        return draft.choose(
            *[gamma] * 4,
            Call(continuous.DUNIF_POSITIVE, POSITIVE, [zero, literal(far)]),
            Call(continuous.DEXP, POSITIVE, [literal(near(1 / far))]),
            Call(continuous.DLNORM, POSITIVE, [zero, tiny]),
        )
    precision = literal(near(np.float64(far) ** -2))
    return draft.choose(
        *[Call(continuous.DUNIF, REAL, [literal(-far), literal(far)])] * 2,
        Call(continuous.DNORM, REAL, [zero, precision]),
        Call(continuous.DT, REAL, [zero, precision, literal(draft.choose(1, 4))]),
    )
