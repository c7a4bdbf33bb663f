"""What the extension returns for a run. With the `Request`, it is the pickled form of a fit."""

from typing import TypedDict

from ._arrays import Doubles

FORMAT = 2  # of both. Raise it when either changes, and keep reading the old ones


class Saved(TypedDict):
    names: list[str]  # of elements, as "Y[1,2]"
    values: Doubles  # as [draw, chain, name]


# For each axis its extent, the factor that it runs over, and a level or "" for each place. Without one, "" and [].
Shape = list[tuple[int, str, list[str]]]


class Result(TypedDict):
    json: str
    table: str
    short_table: str
    estimates: dict[str, tuple[float, ...]]  # in the order of `Estimate`
    interrupted: bool
    monitors: Saved
    predictions: Saved
    log_likelihoods: Saved
    shapes: dict[str, Shape]
    observed: dict[str, Doubles]  # with the first index fastest, and NaN for elements that are not
    warnings: list[str]
    checkpoint: bytes
