"""What a generated program monitors: values whose means and deviations a sampler can estimate with honest errors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from calibration.exact.model import Scope
from calibration.exact.number import Number, Scale
from calibration.generator import operations as op
from calibration.generator.draft import Draft, Hidden, UnfitError
from calibration.generator.expression import REAL, Expression, Needs, Scalar, literal, near
from calibration.generator.reductions import reduction
from calibration.generator.scalars import scalar, standardised

MOST_ELEMENTS = 6


@dataclass(frozen=True)
class Monitor:
    name: str
    value: Scalar  # whose needs include the monitor's own relation
    may_be_constant: bool = False  # a count that the data make certain, or nearly so


def on_free_scale(draft: Draft, hidden: Hidden) -> Scalar:
    node = hidden.node
    if hidden.scale is Scale.LOGIT:
        return draft.choose(op.LOGIT(node), op.LOG(node), op.LOG(op.COMPLEMENT(node)))
    return op.LOG(node) if hidden.scale is Scale.LOG else node


def bounded(draft: Draft, x: Scalar) -> Scalar:
    return draft.choose(op.ILOGIT, op.TANH, op.ATAN)(standardised(draft, x))


def in_tail(draft: Draft, x: Scalar) -> Scalar:
    values = draft.spread_out(x.evaluate(draft.scope).value)
    cut, other = np.quantile(values, draft.choose([0.05, 0.07], [0.95, 0.93]), method="nearest")
    return op.STEP(op.SUBTRACT(x, literal(near(cut, abs(other - cut) / 100) if other != cut else cut + 0.5)))


def deviance(draft: Draft) -> Scalar:
    factors = [each for each in draft.model.factors if each.is_observed]

    def evaluate(scope: Scope) -> Number:
        return Number(-2 * sum(each.log_density(scope) for each in factors))

    return Expression("deviance", REAL, evaluate)


def functions(draft: Draft, chosen: list[Hidden]) -> Iterator[Scalar]:
    squashed = []
    for hidden in chosen:
        with suppress(UnfitError):
            free = on_free_scale(draft, hidden)
            squashed.append(bounded(draft, free))
            if hidden.node.top > 1:
                yield squashed[-1]
            if free is not hidden.node and draft.chance(0.5):
                yield free
            if hidden.scale is not Scale.WHOLE and draft.chance(0.4):
                yield in_tail(draft, free)
    if squashed:
        yield op.MULTIPLY(draft.choose(*squashed), draft.choose(*squashed))
    if squashed and draft.is_harsh(0.12):
        x, exponent = draft.choose(*squashed), draft.choose(-200, -200, -170, 100)
        yield draft.choose(op.MULTIPLY(literal(10.0**exponent), x), op.EXP(op.ADD(literal(round(2.3 * exponent)), x)))
    with suppress(UnfitError):
        x = reduction(draft) if draft.chance(0.4) else scalar(draft, REAL)
        if not x.is_fixed:
            yield bounded(draft, x)


def candidates(draft: Draft) -> list[Monitor]:
    """The draft's cloud is to hold draws from the posterior."""
    chosen = draft.random.sample(draft.hidden, min(len(draft.hidden), MOST_ELEMENTS))
    monitors = [Monitor(each.node.text, each.node, each.node.top < 100) for each in chosen]
    for x in functions(draft, chosen):
        name = draft.new_name("m")
        monitors.append(Monitor(name, replace(x, needs=x.needs | Needs((f"{name} <- {x.bare}",)))))
    if draft.has_plain_deviance and draft.chance(0.3):
        monitors.append(Monitor("deviance", deviance(draft)))
    return monitors
