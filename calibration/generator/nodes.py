"""Scalar stochastic relations: hidden, observed, censored or rounded; alone, in a loop, or as a series."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from typing import Any

import numpy as np

from calibration.exact.law import EVERYWHERE, Bulk, Distribution, Window, intersect
from calibration.exact.model import Factor, Integrated, Listed, Scope
from calibration.exact.number import Array, Number, Scale
from calibration.generator import tensors
from calibration.generator.bounds import Bounds, choose_bounds
from calibration.generator.draft import Draft, Hidden, require
from calibration.generator.expression import (
    COUNT,
    INDEX,
    POSITIVE,
    SIZE,
    UNIT,
    Expression,
    Kind,
    Needs,
    counter,
    element,
    element_name,
    literal,
    needs_of,
    read,
    read_all,
)
from calibration.generator.parameters import CALLS, Call, Parameters, vague
from calibration.generator.reductions import reduction
from calibration.generator.scalars import middle_and_spread, shared
from calibration.runs import Datum

MOST_LISTED = 24  # the largest value of a count that is summed over
NONCENTRAL = ("dnt", "dnchisqr")  # whose distribution functions, at unknown parameters, make a run take minutes

Confinement = Callable[[Scope], Window]  # where the data say that a hidden value lies


class Seen(Enum):
    HIDDEN = auto()
    EXACTLY = auto()
    CENSORED = auto()
    ROUNDED = auto()


def unconfined(_: Scope) -> Window:
    return EVERYWHERE


@dataclass(frozen=True)
class Relation:
    """The right side of a ~."""

    call: Call
    bounds: Bounds = field(default_factory=Bounds)
    source: Call | None = None  # of the plausible values, where the prior is too vague to give any

    @property
    def operands(self) -> list[Expression[Any]]:
        return [*self.call.arguments, *self.bounds.ends]

    @property
    def needs(self) -> Needs:
        return needs_of(self.operands)

    @property
    def is_plain(self) -> bool:
        return all(each.is_plain or each.is_fixed for each in self.operands)

    @property
    def scale(self) -> Scale:
        return self.call.law.scale

    @property
    def top(self) -> float:
        is_count = self.scale is Scale.WHOLE
        return min(self.call.top, self.bounds.upper.top) if self.bounds.upper and is_count else self.call.top

    @property
    def kind(self) -> Kind:
        lower, upper = (end.bare if end else "" for end in (self.bounds.lower, self.bounds.upper))
        if self.scale is Scale.WHOLE:
            return INDEX if self.call.kind is COUNT and lower in ("1", "2") and self.top <= SIZE else self.call.kind
        if self.scale is Scale.LINE and lower == "0":
            return UNIT if upper == "1" else POSITIVE
        return self.call.kind

    def text(self, draft: Draft) -> str:
        if not self.bounds.ends:
            return self.call.text
        letter = "I" if not self.needs.unknowns and draft.chance(0.1) else "T"
        lower, upper = (end.bare if end else "" for end in (self.bounds.lower, self.bounds.upper))
        return f"{self.call.text} {letter}({lower}, {upper})"

    def distribution(self, scope: Scope) -> Distribution:
        window = self.bounds.window(self.scale, scope) if self.bounds.ends else None
        return self.call.law.given(self.call.parameters(scope), window)

    def draw(self, draft: Draft, i: int, confinement: Confinement = unconfined) -> Array:
        source = replace(self, call=self.source or self.call)
        return draft.draw(lambda scope: (source.distribution(scope), confinement(scope)), i)


def choose_relation(draft: Draft, law: str, varies: float, is_truncated: bool) -> Relation:
    if draft.leaves and draft.chance(0.25 * varies) and not (derived := reduction(draft)).is_fixed:
        draft.leaves.append(shared(draft, derived))
    relation = Relation(CALLS[law](Parameters(draft, varies)))
    if is_truncated:
        relation = Relation(relation.call, choose_bounds(draft, relation.call, relation.draw(draft, draft.passes[0])))
    return replace(relation, bounds=Bounds()) if law in NONCENTRAL and relation.needs.unknowns else relation


def add_hidden(draft: Draft, name: str, relation: Relation, i: int, confinement: Confinement = unconfined) -> None:
    def guide(scope: Scope) -> tuple[Bulk, Window]:
        distribution = relation.distribution(scope.at(i))
        window = intersect(distribution.window, confinement(scope.at(i)))
        return distribution.bulk_within(window), window

    def log_density(scope: Scope) -> Array:
        return relation.distribution(scope.at(i)).log_density(relation.scale.bound(scope.values[name]))

    unknown: Listed | Integrated = Integrated(name, relation.scale, guide)
    if relation.scale is Scale.WHOLE and relation.top <= MOST_LISTED:
        unknown = Listed(name, range(int(relation.call.law.name == "dcat"), int(relation.top) + 1))
    draft.add_unknown(unknown, relation.draw(draft, i, confinement))
    may_be_sharp = confinement is not unconfined and relation.is_plain
    draft.add_factor(Factor(log_density, is_observed=False), [name], may_be_sharp)
    draft.hidden.append(Hidden(read(name, relation.kind, relation.top), relation.scale))


def add_observed(draft: Draft, name: str, relation: Relation, i: int, free: float) -> float:
    """Returns the datum, with no more digits than its density asks for."""
    scale, distribution = relation.scale, relation.distribution(draft.scope.at(i))
    exact = float(scale.number(np.float64(free)).value)
    require(1e-290 < abs(exact) < 1e290 or scale is Scale.WHOLE)
    require(exact < {Scale.LOGIT: 1 - 1e-13, Scale.WHOLE: 2e15}.get(scale, math.inf))

    def is_faithful(datum: float) -> bool:
        moved = scale.free(Number(datum))
        change = distribution.log_kernel(moved) - distribution.log_kernel(np.float64(free))
        lower, upper = distribution.window
        width = draft.spread_out(np.minimum(distribution.shape.bulk.spread, upper - lower))
        return bool(abs(draft.spread_out(change)[0]) < 0.1 and abs(moved - free) < width[0] / 1000)

    roundings = [] if scale is Scale.WHOLE else [float(f"{exact:.{digits}g}") for digits in (5, 8, 11, 14)]
    datum = Number(next((each for each in roundings if is_faithful(each)), exact))
    draft.model.known[name] = datum

    def log_density(scope: Scope) -> Array:
        return relation.distribution(scope.at(i)).log_density(scale.free(datum)) - scale.log_jacobian(datum)

    draft.add_factor(Factor(log_density, is_observed=True), [name], relation.is_plain)
    return float(datum.value)


def add_confined(draft: Draft, name: str, relation: Relation, i: int, confinement: Confinement) -> None:
    def log_density(scope: Scope) -> Array:
        (lower, upper), free = confinement(scope.at(i)), relation.scale.free(scope.values[name])
        return np.where((free < lower) | (free > upper), -np.inf, 0.0)

    add_hidden(draft, name, relation, i, confinement)
    draft.add_factor(Factor(log_density, is_observed=True), [name])
    draft.has_plain_deviance = False


def observe_function(draft: Draft, name: str, function: str, argument: Expression[Any], values: list[float]) -> None:
    result, at = draft.new_name("c"), "[i]" if draft.loop_start else ""
    datum: Datum = values if draft.loop_start else values[0]
    draft.relate(f"{result}{at} ~ {function}({name}{at}, {argument.bare})", argument.needs, [(result, datum)])


def censor(draft: Draft, name: str, names: list[str], relation: Relation) -> list[float]:
    """Values in the chosen interval are hidden. Those outside it may be known, as in survival data."""
    bounds = choose_bounds(draft, relation.call, relation.draw(draft, 1), allows_tail=relation.is_plain)
    cuts, scale = bounds.ends, relation.scale
    for i in draft.passes:
        require(np.all(np.less(*bounds.window(scale, draft.scope.at(i)))))

    def interval(k: int) -> Confinement:
        def window(scope: Scope) -> Window:
            lower, upper = Bounds(*[None, *cuts, None][k : k + 2]).window(scale, scope)
            return lower + (scale is Scale.WHOLE), upper

        return window

    chosen, data, intervals = int(bounds.lower is not None), [], []
    for i, each in zip(draft.passes, names, strict=True):
        k, free = chosen, relation.draw(draft, i)[0]
        if i > 1:
            k = sum(free > draft.spread_out(scale.bound(cut.evaluate(draft.scope.at(i))))[0] for cut in cuts)
        if k != chosen and all(cut.is_fixed for cut in cuts) and draft.chance(0.8):
            data.append(add_observed(draft, each, relation, i, free))
            free = scale.free(Number(data[-1]))
            k = sum(free > scale.bound(cut.evaluate(draft.scope.at(i))) for cut in cuts)
        else:
            add_confined(draft, each, relation, i, interval(k))
            data.append(math.nan)
        intervals.append(float(k))
    argument: Expression[Any] = cuts[0]
    if len(cuts) > 1:
        argument = tensors.assemble(draft, cuts, cuts[0].kind, (2,))
    observe_function(draft, name, "dinterval", argument, intervals)
    return data


def round_off(draft: Draft, name: str, names: list[str], relation: Relation) -> list[float]:
    scale = relation.scale
    require(scale is not Scale.WHOLE)
    spread = middle_and_spread(draft, scale.number(relation.draw(draft, 1)).value)[1]
    require(1e-14 < spread < 1e14)
    digits = -math.floor(math.log10(spread)) + (draft.random.randint(2, 6) if draft.is_harsh(0.5) else 0)
    readings = [round(float(scale.number(relation.draw(draft, i)[0]).value), digits) + 0.0 for i in draft.passes]
    for i, each, reading in zip(draft.passes, names, readings, strict=True):
        bounds = Bounds(*(literal(reading + side * 10.0**-digits / 2) for side in (-1, 1)))
        add_confined(draft, each, relation, i, partial(bounds.window, scale))
    observe_function(draft, name, "dround", literal(digits), readings)
    return [math.nan] * len(names)


def add_elements(draft: Draft, name: str, relation: Relation, seen: Seen, first: str = "") -> list[float]:
    """Adds one relation, in the draft's loop if it has one. Returns its data, with NaN for what is hidden."""
    names = [element_name(name, i) for i in draft.passes] if draft.loop_start else [first or name]
    draft.relate(f"{name + '[i]' if draft.loop_start else names[0]} ~ {relation.text(draft)}", relation.needs)
    if seen in (Seen.CENSORED, Seen.ROUNDED):
        return (censor if seen is Seen.CENSORED else round_off)(draft, name, names, relation)
    missing = draft.choose(*names) if len(names) > 1 and draft.chance(0.2) else None
    data = []
    for i, each in zip(draft.passes, names, strict=True):
        if seen is Seen.HIDDEN or each == missing:
            add_hidden(draft, each, relation, i)
            data.append(math.nan)
        else:
            data.append(add_observed(draft, each, relation, i, relation.draw(draft, i)[0]))
    return data


def widen(draft: Draft, relation: Relation) -> Relation:
    if relation.needs.unknowns or relation.bounds.ends or relation.scale is Scale.WHOLE or not draft.is_harsh(0.7):
        return relation
    typical = float(np.max(np.abs(relation.scale.number(relation.draw(draft, draft.passes[0])).value)))
    require(typical < 1e30)
    return Relation(vague(draft, relation.kind, typical), source=relation.call)


def add_variable(draft: Draft, law: str, seen: Seen, is_truncated: bool, is_array: bool = False) -> None:
    is_hidden = seen is Seen.HIDDEN
    is_array |= draft.chance(0.25 if is_hidden else 0.65 if seen is Seen.EXACTLY else 0.4)
    name, varies = draft.new_name("v" if is_hidden else "y"), 0.5 if is_hidden else 0.7
    is_series = is_array and seen in (Seen.HIDDEN, Seen.EXACTLY) and draft.chance(0.4 if is_hidden else 0.12)
    draft.loop_start = int(is_array and not is_series)
    relation = choose_relation(draft, law, varies, is_truncated)
    require(is_hidden or relation.needs.unknowns or not draft.leaves)
    if is_hidden and not is_series:
        relation = widen(draft, relation)
    names = [element_name(name, i + 1) for i in range(SIZE)]
    data = add_elements(draft, name, relation, seen, names[0] if is_series else "")
    whole = read_all(name + "[{}]", names, relation.kind, (SIZE,), relation.top)
    if is_series:
        whole = replace(whole, top={COUNT: math.inf, INDEX: SIZE}.get(relation.kind, whole.top))
        before = replace(element(whole, counter(lag=1)), evaluate=lambda scope: scope.values[names[scope.counter - 2]])
        draft.leaves.append(before)
        draft.loop_start = 2
        rest = choose_relation(draft, law, 0.8, is_truncated)
        require(name in rest.needs.unknowns and rest.kind.fits(whole.kind))
        data += add_elements(draft, name, rest, seen)
    if not all(map(math.isnan, data)):
        draft.source |= Needs(data=((name, data if is_array else data[0]),))
    if is_array and any(map(math.isnan, data)):
        draft.leaves.append(whole)
    elif math.isnan(data[0]):
        draft.leaves.append(read(name, relation.kind, relation.top))
