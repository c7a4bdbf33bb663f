"""Saved draws, gathered by variable."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ._arrays import Doubles
from ._result import Saved, Shape

Index = tuple[int, ...]  # from 1, as the model counts

_ELEMENT = re.compile(r"([^[ ]+)(?:\[([\d,]+)\])?")


def by_variable(names: Iterable[str]) -> dict[str, dict[Index, int]]:
    """For each variable, where its elements stand among the names. A scalar has the empty index."""
    variables: dict[str, dict[Index, int]] = {}
    for position, name in enumerate(names):
        variable, index = _ELEMENT.findall(name)[0]
        variables.setdefault(variable, {})[tuple(map(int, index.split(","))) if index else ()] = position
    return variables


def by_chain(saved: Saved) -> Doubles:
    """As [chain, draw, name]."""
    return np.swapaxes(saved["values"], 0, 1)


def gathered(values: Doubles, elements: Mapping[Index, int], axes: list[list[int]]) -> Doubles:
    """The last axis of `values` spread over new ones, which have those indices. What is not among them is NaN."""
    shape = [len(axis) for axis in axes]
    cells = np.zeros(len(elements), dtype=np.intp)
    for axis, indices in zip(axes, zip(*elements, strict=True), strict=True):
        cells = cells * len(axis) + np.searchsorted(axis, indices)
    sources = np.full(math.prod(shape), -1)
    sources[cells] = list(elements.values())
    result = values.take(sources, axis=-1)
    result[..., sources < 0] = np.nan
    return result.reshape((*values.shape[:-1], *shape))


class Draws(Mapping[str, Doubles]):
    """By variable, an array as (chain, draw, ...) with the model's whole shape, and NaN where nothing was saved.

    An element such as "beta[2]" is a key too, and counts from 1 as the model does.
    """

    def __init__(self, saved: Saved, shapes: Mapping[str, Shape]) -> None:
        self._values = by_chain(saved)
        # A remark may follow a name, as in "y[3,1] (summed)".
        self._positions = {name.partition(" ")[0]: position for position, name in enumerate(saved["names"])}
        self._variables = by_variable(saved["names"])
        self._shapes = shapes

    def __getitem__(self, name: str) -> Doubles:
        if isinstance(name, str) and (position := self._positions.get(name.replace(" ", ""))) is not None:
            return np.array(self._values[..., position])
        if name not in self._variables:
            raise KeyError(f"there are no draws of {name!r}, but only of {', '.join(self) or 'nothing'}")
        elements = self._variables[name]
        shape = [] if () in elements else self._shapes[name]
        return gathered(self._values, elements, [list(range(1, extent + 1)) for extent, *_ in shape])

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def __repr__(self) -> str:
        chains, draws, _ = self._values.shape
        return f"<{chains} chains of {draws} draws of {', '.join(self) or 'nothing'}>"
