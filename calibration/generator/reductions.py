"""Random scalar functions of vectors and matrices."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from calibration.exact import multivariate as algebra
from calibration.exact.model import Scope
from calibration.exact.number import Array, Number, times
from calibration.generator.draft import Draft
from calibration.generator.expression import (
    DEFINITE,
    NONNEGATIVE,
    POSITIVE,
    REAL,
    SIZE,
    Expression,
    Kind,
    Scalar,
    Tensor,
    as_doubles,
    as_matrix,
    element,
    needs_of,
    pick,
)
from calibration.generator.scalars import index
from calibration.generator.tensors import addressable, matrix, vector, weights


def of(text: str, kind: Kind, function: Callable[..., Array], *operands: Tensor) -> Scalar:
    def values(tensor: Tensor, scope: Scope) -> Array:
        if tensor.kind is DEFINITE:
            return as_matrix(tensor, scope)
        return np.broadcast_arrays(*(x.value for x in as_doubles(tensor, scope)))

    def evaluate(scope: Scope) -> Number:
        return Number(function(*(values(each, scope) for each in operands)))

    return Expression(text.format(*(each.text for each in operands)), kind, evaluate, needs_of(operands))


def entry(a: Tensor, row: Scalar, column: Scalar) -> Scalar:
    def evaluate(scope: Scope) -> Number:
        position = (row.evaluate(scope).value - 1) * a.shape[0] + column.evaluate(scope).value
        return pick(a.evaluate(scope), Number(position))

    return Expression(
        a.subscript.format(f"{row.bare}, {column.bare}"), REAL, evaluate, a.needs | row.needs | column.needs
    )


def reduction(draft: Draft) -> Scalar:
    length = draft.choose(2, SIZE, *(each.shape[0] for each in draft.leaves if each.shape))

    def reals() -> Tensor:
        return vector(draft, REAL, length)

    def positives() -> Tensor:
        return vector(draft, POSITIVE, length)

    def square() -> Tensor:
        return matrix(draft, length)

    options: list[Callable[[], Scalar]] = [
        *[lambda: of("logdet({})", REAL, algebra.log_determinant, square())] * 2,
        *[lambda: of("inprod({}, {})", REAL, algebra.dot, reals(), reals())] * 2,
        lambda: of("({1} %*% {0} %*% {1})", NONNEGATIVE, algebra.quadratic_form, square(), reals()),
        lambda: of(f"logdensity.mnorm({{}}, rep(0, {length}), {{}})", REAL, algebra.log_normal, reals(), square()),
        lambda: of("sum({})", POSITIVE, sum, positives()),
        lambda: of("prod({})", POSITIVE, lambda x: np.prod(x, 0), positives()),
        lambda: of("mean({})", REAL, lambda x: np.mean(x, 0), reals()),
        lambda: of("max({})", REAL, lambda x: np.max(x, 0), reals()),
        lambda: of("sd({})", NONNEGATIVE, lambda x: np.std(x, 0, ddof=1), reals()),
        lambda: of("sum({0} * log({0}))", REAL, lambda x: sum(times(p, np.log(p)) for p in x), weights(draft, length)),
        lambda: element(addressable(draft, reals()), index(draft, length)),
        lambda: entry(addressable(draft, square()), index(draft, length), index(draft, length)),
    ]
    return draft.choose(*options)()
