"""The Categoricals that label the axes of a model's variables."""

from collections.abc import Mapping
from typing import NamedTuple

from ._arrays import Array, Label
from ._result import Shape


class Factor(NamedTuple):
    name: str
    labels: list[Label]


def factors_of(shape: Shape, data: Mapping[str, Array]) -> list[Factor | None]:
    """For each axis, the Categorical that indexes it, if that has a label for each place and no other disagrees."""
    factors: list[Factor | None] = []
    for extent, indexers in shape:
        found = [Factor(name, data[name]["labels"]) for name in indexers if name in data and data[name]["labels"]]
        fits = found and all(len(each.labels) == extent and each.labels == found[0].labels for each in found)
        factors.append(found[0] if fits else None)
    return factors
