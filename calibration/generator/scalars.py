"""Random scalar expressions of what a draft has so far."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from calibration.exact.number import Array
from calibration.generator.draft import Draft, UnfitError, require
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
    Tensor,
    counter,
    element,
    literal,
    near,
)
from calibration.generator.operations import (
    DIVIDE,
    EXP,
    FUNCTIONS_OF_LAWS,
    LOG,
    MULTIPLY,
    ONE_OR_TWO,
    OPERATIONS,
    RATIO,
    SUBTRACT,
)

ORDINARY = {REAL: (-1.5, 1.5), NONNEGATIVE: (0.5, 2.5), POSITIVE: (0.5, 2.5), CHANCE: (0.1, 0.9), UNIT: (0.1, 0.9)}
WHOLE = {COUNT: (0, 3), BIT: (0, 1), INDEX: (1, SIZE)}
LARGEST_ORDINARY_COUNT = 50


def number(draft: Draft, kind: Kind) -> float:
    if kind in WHOLE:
        return draft.random.randint(*WHOLE[kind])
    if kind in (REAL, NONNEGATIVE) and draft.is_harsh(0.4):
        return 0
    if kind is CHANCE and draft.is_harsh():
        return draft.choose(0, 1, 1)
    if kind in (CHANCE, UNIT) and draft.is_harsh(0.4):
        return draft.choose(1e-5, 1e-12, 1e-200, 1 - 1e-5, 1 - 1e-12)
    return round(draft.random.uniform(*ORDINARY[kind]), 2)


def constant(draft: Draft, value: float, kind: Kind | None = None) -> Scalar:
    """In the text or in the data, which a compiler may treat differently."""
    require(np.isfinite(value))
    return draft.as_data(literal(value, kind), value) if draft.chance(0.15) else literal(value, kind)


def fixed_vector(draft: Draft, values: list[float], kind: Kind) -> Tensor:
    elements = [literal(value) for value in values]
    vector: Tensor = Expression(
        "", kind, lambda scope: [x.evaluate(scope) for x in elements], shape=(len(values),), top=max(values)
    )
    return draft.as_data(replace(vector, is_plain=True), values)


def index(draft: Draft, length: int, depth: int = 1) -> Scalar:
    if draft.loop_start and length >= SIZE and draft.chance(0.55):
        return counter()
    if draft.chance(0.4 if leaves(draft, COUNT) else 0.85):
        return literal(draft.random.randint(1, length))
    return scalar(draft, INDEX, depth) if length >= SIZE else ONE_OR_TWO(scalar(draft, BIT, depth))


def leaves(draft: Draft, kind: Kind) -> list[Expression[Any]]:
    return [each for each in draft.leaves if each.kind.fits(kind) and each.needs.loop_start <= draft.loop_start]


def choose_leaf(draft: Draft, options: list[Expression[Any]]) -> Expression[Any]:
    """Prefers the newest, and variables that nothing reads yet, so that a program hangs together."""
    require(options)
    weights = [
        1 + 3 * (each is draft.leaves[-1]) + 6 * bool(each.needs.unknowns - draft.source.unknowns) for each in options
    ]
    return draft.random.choices(options, weights)[0]


def leaf(draft: Draft, kind: Kind, depth: int = 1) -> Scalar:
    """As it is, however extreme."""
    chosen = choose_leaf(draft, leaves(draft, kind))
    return element(chosen, index(draft, chosen.shape[0], depth)) if chosen.shape else chosen


def fixed(draft: Draft, kind: Kind, depth: int) -> Scalar:
    """A number, or an element of a table of them."""
    if depth >= 0 and draft.chance(0.35 if draft.loop_start or leaves(draft, COUNT) else 0.05):
        table = fixed_vector(draft, [number(draft, kind) for _ in range(SIZE)], kind)
        return element(table, index(draft, SIZE, depth - 1))
    return constant(draft, number(draft, kind), kind)


def scalar(draft: Draft, kind: Kind, depth: int = 2) -> Scalar:
    """An expression whose values are of an ordinary size."""
    has_leaves = bool(leaves(draft, kind))
    if depth > 0 and draft.leaves and draft.chance(0.55 if has_leaves else 0.8):
        options = [each for each in OPERATIONS for _ in range(1 + 3 * (each.kind is kind)) if each.kind.fits(kind)]
        options += [each for each in draft.random.sample(FUNCTIONS_OF_LAWS, 8) if each.kind.fits(kind)]
        operation = draft.choose(*options)
        result = operation(*(scalar(draft, each, depth - 1) for each in operation.operands))
        return tame(draft, shared(draft, result), kind)
    if depth >= 0 and has_leaves and draft.chance(0.75):
        return tame(draft, leaf(draft, kind, depth - 1), kind)
    return fixed(draft, kind, depth)


def shared(draft: Draft, expression: Scalar) -> Scalar:
    """May name it. Later expressions may then read either form, whichever this one took."""
    forms = [expression, draft.named(expression)] if draft.chance(0.4) else [expression]
    if not expression.is_fixed and draft.chance(0.3):
        draft.leaves.insert(0, draft.choose(*forms))
    return forms[-1]


def varying(draft: Draft, make: Callable[[], Scalar]) -> Scalar:
    for _ in range(8):
        if not (expression := make()).is_fixed:
            return expression
    raise UnfitError


def middle_and_spread(draft: Draft, values: Array) -> tuple[float, float]:
    low, middle, high = np.quantile(draft.spread_out(values), [0.12, 0.5, 0.88], method="nearest")
    require(np.isfinite(high - low))
    return float(middle), float(high - low) / 2.4


def standardised(draft: Draft, expression: Scalar) -> Scalar:
    middle, spread = middle_and_spread(draft, expression.evaluate(draft.scope).value)
    if abs(middle) > 3 * (spread or 1):
        expression = SUBTRACT(expression, literal(near(middle, spread)))
    return expression if spread == 0 or 0.1 < spread < 3 else DIVIDE(expression, literal(near(spread)))


def tame(draft: Draft, expression: Scalar, kind: Kind) -> Scalar:
    """Shifts and scales a value that is far from ordinary, so that it can be combined with others."""
    x = expression.evaluate(draft.scope)
    require(not np.any(np.isnan(x.value)))
    if kind is COUNT:
        require(np.max(x.value) <= LARGEST_ORDINARY_COUNT)
    if kind is REAL:
        return standardised(draft, expression)
    if kind not in (POSITIVE, NONNEGATIVE):
        return expression
    if not expression.kind.fits(POSITIVE):
        largest = near(float(np.quantile(x.value, 0.9)))
        return expression if largest < 10 else replace(DIVIDE(expression, literal(largest)), kind=kind)
    middle, spread = middle_and_spread(draft, x.log)
    if spread > 3 or 0 < spread < 0.01 or abs(middle) > 600:
        return EXP(MULTIPLY(literal(0.5), standardised(draft, LOG(expression))))
    return expression if abs(middle) < 2.5 else RATIO(expression, literal(near(np.exp(middle))))
