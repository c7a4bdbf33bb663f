"""The factors that label the axes of a model's variables."""

from collections.abc import Mapping
from typing import NamedTuple

from ._arrays import Array, Label
from ._result import Shape


class Factor(NamedTuple):
    name: str
    labels: list[Label]


def factors_of(shape: Shape, data: Mapping[str, Array]) -> list[Factor | None]:
    """For each axis, the factor that it runs over, if that has a label for each place."""
    factors: list[Factor | None] = []
    for _, name, levels in shape:
        # The library knows categories only as text.
        categories = {str(label): label for label in data[name]["labels"]} if name in data else {}
        labels = [categories.get(level, level) for level in levels]
        factors.append(Factor(name, labels) if levels and all(levels) else None)
    return factors


def shape_from_format_1(shape: list[tuple[int, list[str]]], data: Mapping[str, Array]) -> Shape:
    """It had for each axis the data that index it. Their labels count if they cover it, and all agree."""
    axes: Shape = []
    for extent, indexers in shape:
        names = [name for name in indexers if name in data and data[name]["labels"]]
        labels = data[names[0]]["labels"] if names else []
        fits = names and len(labels) == extent and all(data[name]["labels"] == labels for name in names)
        axes.append((extent, names[0], [str(label) for label in labels]) if fits else (extent, "", []))
    return axes
