"""An expression's text beside its meaning."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from calibration.exact.model import Scope
from calibration.exact.multivariate import Matrix
from calibration.exact.number import Number, select
from calibration.runs import Datum, numeral

SIZE = 3  # of every loop

Value = TypeVar("Value")


class Kind(Enum):
    """What is certain about a value, or about each element of a vector."""

    REAL = auto()
    NONNEGATIVE = auto()
    POSITIVE = auto()
    CHANCE = auto()  # from 0 to 1, which it may equal
    UNIT = auto()  # strictly between them
    COUNT = auto()
    BIT = auto()
    INDEX = auto()  # from 1 to 3
    DEFINITE = auto()  # a symmetric positive definite matrix

    def fits(self, wanted: Kind) -> bool:
        return wanted in widenings(self)

    @property
    def is_whole(self) -> bool:
        return self.fits(COUNT)


REAL, NONNEGATIVE, POSITIVE, CHANCE, UNIT, COUNT, BIT, INDEX, DEFINITE = Kind

WIDER = {
    NONNEGATIVE: [REAL],
    POSITIVE: [NONNEGATIVE],
    CHANCE: [NONNEGATIVE],
    UNIT: [POSITIVE, CHANCE],
    COUNT: [NONNEGATIVE],
    BIT: [COUNT, CHANCE],
    INDEX: [COUNT, POSITIVE],
}


@cache
def widenings(kind: Kind) -> frozenset[Kind]:
    return frozenset([kind]).union(*map(widenings, WIDER.get(kind, ())))


@dataclass(frozen=True)
class Needs:
    """What a text relies on."""

    lines: tuple[str, ...] = ()  # the relations of the names in it
    data: tuple[tuple[str, Datum], ...] = ()
    unknowns: frozenset[str] = frozenset()  # the variables that it depends on
    loop_start: int = 0  # the least value that the counter may have, if it is read

    def __or__(self, other: Needs) -> Needs:
        return Needs(
            tuple(dict.fromkeys(self.lines + other.lines)),
            tuple(dict(self.data + other.data).items()),
            self.unknowns | other.unknowns,
            max(self.loop_start, other.loop_start),
        )


@dataclass(frozen=True)
class Expression(Generic[Value]):
    text: str
    kind: Kind
    evaluate: Callable[[Scope], Value]
    needs: Needs = field(default_factory=Needs)
    shape: tuple[int, ...] = ()
    subscript: str = ""  # the text with {} for the indices, if it can take any
    top: float = math.inf  # of a count
    is_node: bool = False  # a stochastic node, or 1 minus one, so that its logarithms are known
    is_plain: bool = False  # constant, or monotone in one node
    link: tuple[str, str] | None = None  # the link function that can define it, and the right side

    @property
    def bare(self) -> str:
        """The text without the brackets that an operator has around it."""
        return self.text[1:-1] if self.text.startswith("(") else self.text

    @property
    def is_fixed(self) -> bool:
        return not self.needs.unknowns


Scalar: TypeAlias = Expression[Number]
Tensor: TypeAlias = Expression[list[Number]]  # a vector, or a symmetric matrix with its rows end to end


def needs_of(expressions: Iterable[Expression[Any]]) -> Needs:
    needs = Needs()
    for each in expressions:
        needs |= each.needs
    return needs


def as_double(expression: Scalar, scope: Scope) -> Number:
    x = expression.evaluate(scope)
    return x if expression.is_fixed or expression.kind.is_whole else scope.as_double(x, expression.is_node)


def as_doubles(tensor: Tensor, scope: Scope) -> list[Number]:
    elements = tensor.evaluate(scope)
    return (
        elements if tensor.is_fixed or tensor.kind.is_whole else [scope.as_double(x, tensor.is_node) for x in elements]
    )


def as_matrix(tensor: Tensor, scope: Scope) -> Matrix:
    elements, rows = as_doubles(tensor, scope), tensor.shape[0]
    return [[x.value for x in elements[i * rows : (i + 1) * rows]] for i in range(rows)]


def near(value: float, resolution: float = math.inf) -> float:
    """The value with two digits, or with as many as the resolution needs."""
    is_scaled = 0 < resolution < math.inf and 0 < abs(value) < math.inf
    digits = math.log10(abs(value)) - math.log10(resolution) + 1 if is_scaled else 2
    return float(f"{value:.{math.ceil(min(max(digits, 2), 17))}g}")


def kind_of(value: float) -> Kind:
    if value >= 0 and value == math.floor(value):
        return INDEX if 1 <= value <= SIZE else COUNT if value else BIT
    return UNIT if 0 < value < 1 else POSITIVE if value > 0 else REAL


def literal(value: float, kind: Kind | None = None) -> Scalar:
    number, text = Number(value), numeral(value)
    text = f"({text})" if value < 0 else text
    return Expression(text, kind or kind_of(value), lambda _: number, top=value, is_plain=True)


def element_name(name: str, *indices: int) -> str:
    return f"{name}[{','.join(map(str, indices))}]"


def read(name: str, kind: Kind, top: float = math.inf) -> Scalar:
    needs = Needs(unknowns=frozenset([name.partition("[")[0]]))
    return Expression(name, kind, lambda scope: scope.values[name], needs, top=top, is_node=True, is_plain=True)


def read_all(subscript: str, names: Sequence[str], kind: Kind, shape: tuple[int, ...], top: float = math.inf) -> Tensor:
    def evaluate(scope: Scope) -> list[Number]:
        return [scope.values[name] for name in names]

    text, needs = subscript.format(", ".join("" for _ in shape)), read(names[0], kind).needs
    return Expression(text, kind, evaluate, needs, shape, subscript, top, is_node=True, is_plain=True)


def counter(lag: int = 0) -> Scalar:
    text, needs = f"(i - {lag})" if lag else "i", Needs(loop_start=1 + lag)
    return Expression(text, INDEX, lambda scope: Number(scope.counter - lag), needs, top=SIZE, is_plain=True)


def pick(choices: Sequence[Number], position: Number) -> Number:
    if np.ndim(position.value) == 0 and 1 <= position.value <= len(choices):
        return choices[int(position.value) - 1]
    result = Number(np.nan)
    for k, choice in enumerate(choices, 1):
        result = select(position.value == k, choice, result)
    return result


def element(vector: Tensor, index: Scalar) -> Scalar:
    return Expression(
        vector.subscript.format(index.bare),
        vector.kind,
        lambda scope: pick(vector.evaluate(scope), index.evaluate(scope)),
        vector.needs | index.needs,
        top=vector.top,
        is_node=vector.is_node and index.is_fixed,
        is_plain=vector.is_plain and index.is_fixed,
    )
