"""Random vectors and positive definite matrices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise, product

import numpy as np

from calibration.exact import multivariate as algebra
from calibration.exact.model import Scope
from calibration.exact.number import Number, log1mexp, times
from calibration.generator import operations as op
from calibration.generator.draft import Draft, in_loop
from calibration.generator.expression import (
    CHANCE,
    COUNT,
    DEFINITE,
    NONNEGATIVE,
    POSITIVE,
    REAL,
    SIZE,
    UNIT,
    Expression,
    Kind,
    Needs,
    Scalar,
    Tensor,
    as_double,
    as_doubles,
    as_matrix,
    literal,
    near,
    needs_of,
    pick,
)
from calibration.generator.scalars import choose_leaf, constant, fixed_vector, index, leaves, number, scalar
from calibration.runs import Table


def addressable(draft: Draft, tensor: Tensor) -> Tensor:
    return tensor if tensor.subscript else draft.named(tensor)


def maybe_named(draft: Draft, tensor: Tensor) -> Tensor:
    return draft.named(tensor) if draft.chance(0.6) else tensor


def together(elements: Sequence[Scalar]) -> Callable[[Scope], list[Number]]:
    return lambda scope: [each.evaluate(scope) for each in elements]


def assemble(
    draft: Draft,
    elements: Sequence[Scalar],
    kind: Kind,
    shape: tuple[int, ...],
    last: Callable[[str], str] | None = None,
) -> Tensor:
    """With a relation for each element, or by c(). `last` gives the last one's text from the variable's subscript."""
    needs = needs_of(elements)
    if len(shape) == 1 and not last and draft.chance(0.6):
        return Expression(f"c({', '.join(each.bare for each in elements)})", kind, together(elements), needs, shape)
    subscript, text = draft.reserve(shape, needs)
    rights = [each.bare for each in elements[:-1]] + [last(subscript) if last else elements[-1].bare]
    lefts = [subscript.format(", ".join(str(i + 1) for i in at)) for at in product(*map(range, shape))]
    lines = (in_loop(f"{left} <- {right}", needs.loop_start) for left, right in zip(lefts, rights, strict=True))
    return Expression(text, kind, together(elements), needs | Needs(tuple(lines)), shape, subscript)


def stacked(draft: Draft, make: Callable[[], Tensor]) -> Tensor:
    """One of a stack of tensors, by an index that is unknown if it can be."""
    count = draft.choose(2, SIZE, SIZE)
    loop_start, draft.loop_start = draft.loop_start, 0  # the stack is defined outside any loop
    members = [make() for _ in range(count)]
    draft.loop_start = loop_start
    position = min((index(draft, count) for _ in range(4)), key=lambda each: (each.is_fixed, -each.needs.loop_start))
    shape, needs, name = members[0].shape, needs_of(members), draft.new_name("s")
    is_last = draft.chance(0.5)

    def subscript(k: str) -> str:
        return f"{name}[{{}}, {k}]" if is_last else f"{name}[{k}, {{}}]"

    if not needs.unknowns:
        values = np.array([[x.value for x in each.evaluate(draft.scope)] for each in members], float)
        extents = (*shape, count) if is_last else (count, *shape)
        needs = Needs(data=((name, Table((values if is_last else values.T).ravel().tolist(), extents)),))
    else:
        ranges = ", ".join(f"1:{extent}" for extent in shape)
        needs |= Needs(tuple(f"{subscript(str(k)).format(ranges)} <- {x.bare}" for k, x in enumerate(members, 1)))

    def evaluate(scope: Scope) -> list[Number]:
        k = position.evaluate(scope)
        return [pick(choices, k) for choices in zip(*(each.evaluate(scope) for each in members), strict=True)]

    text = subscript(position.bare).format(", ".join("" for _ in shape))
    kind = next(kind for kind in (members[0].kind, NONNEGATIVE, REAL) if all(x.kind.fits(kind) for x in members))
    return Expression(text, kind, evaluate, needs | position.needs, shape, subscript(position.bare))


def wants_stack(draft: Draft, depth: int) -> bool:
    return depth > 0 and draft.chance(0.6 if leaves(draft, COUNT) else 0.1)


def scaled(factor: Scalar, tensor: Tensor) -> Tensor:
    def evaluate(scope: Scope) -> list[Number]:
        return [Number(times(as_double(factor, scope).value, x.value)) for x in as_doubles(tensor, scope)]

    kind = {CHANCE: NONNEGATIVE, UNIT: POSITIVE}.get(tensor.kind, REAL if tensor.kind.is_whole else tensor.kind)
    return Expression(f"({factor.text} * {tensor.text})", kind, evaluate, factor.needs | tensor.needs, tensor.shape)


def first_elements(vector: Tensor, length: int) -> Tensor:
    text = vector.subscript.format(f"1:{length}")
    return replace(vector, text=text, evaluate=lambda scope: vector.evaluate(scope)[:length], shape=(length,))


def vector(draft: Draft, kind: Kind, length: int, depth: int = 1) -> Tensor:
    options = [each for each in leaves(draft, kind) if each.shape and each.shape[0] >= length]
    if options and draft.chance(0.6):
        chosen = choose_leaf(draft, options)
        return chosen if chosen.shape == (length,) else first_elements(chosen, length)
    if wants_stack(draft, depth):
        return stacked(draft, lambda: vector(draft, kind, length, depth - 1))
    if kind is REAL and depth > 0 and draft.chance(0.12):
        a, x = matrix(draft, length, 0), vector(draft, kind, length, 0)

        def evaluate(scope: Scope) -> list[Number]:
            return [Number(algebra.dot(row, [e.value for e in as_doubles(x, scope)])) for row in as_matrix(a, scope)]

        return maybe_named(draft, Expression(f"({a.text} %*% {x.text})", REAL, evaluate, a.needs | x.needs, (length,)))
    if draft.leaves and draft.chance(0.55 if depth else 0.3):
        return assemble(draft, [scalar(draft, kind, 1) for _ in range(length)], kind, (length,))
    return fixed_vector(draft, [number(draft, kind) for _ in range(length)], kind)


def shares_with_remainder(draft: Draft, length: int) -> Tensor:
    """The last is written as 1 minus the others. It is often exactly 0, which their round-off may not give."""
    is_used_up = draft.chance(0.6)
    if not draft.leaves or draft.chance(0.35):
        cuts = [0, *sorted(draft.random.sample(range(1, 100), length - 1)), 100]
        cuts[-2] = 100 if is_used_up else cuts[-2]
        shares = [constant(draft, (high - low) / 100, CHANCE) for low, high in pairwise(cuts[:-1])]
        rest = literal((100 - cuts[-2]) / 100)
    else:
        breaks = [scalar(draft, UNIT, 1) for _ in range(length - 1 - is_used_up)]
        stays = [op.COMPLEMENT(each) for each in breaks]
        shares = [reduce(op.CHANCE_PRODUCT, [*stays[:k], *breaks[k : k + 1]]) for k in range(len(breaks) + 1)]
        rest = literal(0) if is_used_up else shares.pop()

    def remainder(scope: Scope) -> Number:
        exact = rest.evaluate(scope)
        return Number(exact.value + scope.error() * (exact.log > -np.inf)) if scope.rounding else exact

    def text(subscript: str) -> str:
        one_by_one = " - ".join(subscript.format(k) for k in range(1, length))
        return "1 - " + draft.choose(one_by_one, f"sum({subscript.format(f'1:{length - 1}')})")

    return assemble(draft, [*shares, replace(rest, evaluate=remainder)], CHANCE, (length,), text)


def ordinal_shares(draft: Draft, length: int) -> Tensor:
    """Differences of a distribution function at cuts. Unknown cuts may cross, and then leave a share of 0."""
    cdf, effect = draft.choose(op.ILOGIT, op.PHI), scalar(draft, REAL, 1)
    cuts = [literal(round(k - length / 2 + draft.random.uniform(-0.3, 0.3), 2)) for k in range(1, length)]
    if may_cross := draft.chance(0.4):
        cuts = [op.ADD(cut, scalar(draft, REAL, 0)) for cut in cuts]
    below = [draft.named(cdf(op.SUBTRACT(cut, effect))) for cut in cuts]

    def between(low: Scalar, high: Scalar) -> Scalar:
        def evaluate(scope: Scope) -> Number:
            a, b = as_double(low, scope), as_double(high, scope)
            by_logs = np.where(b.value < 0.5, b.log + log1mexp(a.log - b.log), a.log1m + log1mexp(b.log1m - a.log1m))
            return Number(log=np.where(a.log - a.log1m >= b.log - b.log1m, -np.inf, by_logs))

        difference = op.SUBTRACT(high, low)
        return replace(op.POSITIVE_PART(difference) if may_cross else difference, evaluate=evaluate)

    shares = [below[0], *(between(*pair) for pair in pairwise(below)), op.COMPLEMENT(below[-1])]
    return assemble(draft, shares, CHANCE, (length,))


def weights(draft: Draft, length: int, depth: int = 1) -> Tensor:
    """Not all 0."""
    options = [each for each in leaves(draft, CHANCE) if each.shape == (length,) and not each.kind.is_whole]
    if options and draft.chance(0.7):
        return choose_leaf(draft, options)
    if wants_stack(draft, depth):
        return stacked(draft, lambda: weights(draft, length, depth - 1))
    if depth > 0 and length > 2 and draft.chance(0.45):
        return draft.choose(shares_with_remainder, shares_with_remainder, ordinal_shares)(draft, length)
    if draft.chance(0.4):
        return vector(draft, POSITIVE, length, depth)
    kinds = [POSITIVE, *(draft.choose(NONNEGATIVE, CHANCE) for _ in range(length - 1))]
    elements = [scalar(draft, kind, depth) for kind in draft.random.sample(kinds, length)]
    result = assemble(draft, elements, NONNEGATIVE, (length,))
    return scaled(literal(draft.power_of_ten(-200, 200)), result) if draft.is_harsh(0.2) else result


def fixed_matrix(draft: Draft, rows: int) -> Tensor:
    root = np.tril(draft.rng.uniform(-0.8, 0.8, (rows, rows)), -1) + np.diag(draft.rng.uniform(0.6, 1.6, rows))
    if draft.is_harsh(0.15):
        root[-1, -1] /= 10
    values = [near(x, 1e-4) for x in (root @ root.T).ravel().tolist()]
    result: Tensor = Expression("", DEFINITE, together([literal(x) for x in values]), shape=(rows, rows), is_plain=True)
    return draft.as_data(result, Table(values, (rows, rows)))


def of_matrices(text: str, function: Callable[..., algebra.Matrix], *operands: Tensor) -> Tensor:
    def evaluate(scope: Scope) -> list[Number]:
        return [Number(x) for row in function(*(as_matrix(each, scope) for each in operands)) for x in row]

    text = text.format(*(each.text for each in operands))
    return Expression(text, DEFINITE, evaluate, needs_of(operands), operands[0].shape)


def matrix_by_elements(draft: Draft, rows: int) -> Tensor:
    """From deviations, and one correlation of the first two."""
    deviations = [draft.named(scalar(draft, POSITIVE, 1)) for _ in range(rows)]
    correlation = draft.named(op.MULTIPLY(literal(0.9), op.TANH(scalar(draft, REAL, 0))))
    covariance = op.MULTIPLY(correlation, op.SCALE(*deviations[:2])) if draft.chance(0.7) else literal(0)
    elements = [
        op.SCALE(deviations[i], deviations[i]) if i == j else covariance if i + j == 1 else literal(0)
        for i, j in product(range(rows), repeat=2)
    ]
    return assemble(draft, elements, DEFINITE, (rows, rows))


def matrix(draft: Draft, rows: int, depth: int = 2) -> Tensor:
    options = [each for each in leaves(draft, DEFINITE) if each.shape[0] == rows]
    if options and draft.chance(0.6):
        return choose_leaf(draft, options)
    if depth > 1 and draft.chance(0.5):
        return maybe_named(draft, of_matrices("inverse({})", algebra.inverse, matrix(draft, rows, depth - 1)))
    if wants_stack(draft, depth):
        return stacked(draft, lambda: matrix(draft, rows, 0))
    if depth > 0 and draft.chance(0.1):

        def add(a: algebra.Matrix, b: algebra.Matrix) -> algebra.Matrix:
            return [[x + y for x, y in zip(*pair, strict=True)] for pair in zip(a, b, strict=True)]

        return maybe_named(draft, of_matrices("({} + t({}))", add, *(matrix(draft, rows, depth - 1) for _ in "ab")))
    if draft.leaves and draft.chance(0.5):
        if draft.chance(0.3):
            return matrix_by_elements(draft, rows)
        return maybe_named(draft, scaled(scalar(draft, POSITIVE, 1), fixed_matrix(draft, rows)))
    return fixed_matrix(draft, rows)
