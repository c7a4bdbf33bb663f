"""The keywords that stand for the flags of `manychain run`."""

import difflib
import numbers
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, TypedDict

import numpy as np

from ._errors import InputError

FilePath = str | os.PathLike[str]
Value = bool | float | str | tuple[float, ...]


class UpdateOptions(TypedDict, total=False):
    """Those that may change when a fit goes on."""

    ess: float | None
    draws: int | None
    backend: Literal["auto", "cuda", "cpu"] | None
    threads: int | None
    execute: Literal["auto", "interpret", "compile"] | None
    output: FilePath | None
    coda: FilePath | None
    report: FilePath | None
    summary: FilePath | None
    quantiles: Iterable[float] | None


class Options(UpdateOptions, total=False):
    """The keywords of `sample`, `check` and `explain`. None stands for the default."""

    seed: int | None
    chains: int | None
    warmup: int | None
    method: Literal["mcmc", "importance", "rejection", "tempering", "smc"] | None
    evidence: bool | None
    sampler: Literal["auto", "metropolis", "slice", "hmc"] | None
    scan: Literal["fixed", "random"] | None
    sum_out: bool | None
    dialect: Literal["jags", "winbugs", "nimble"] | None
    array_order: Literal["auto", "row", "column"] | None
    thin: int | None
    keep_chains: int | None
    predict: Literal["prior", "posterior"] | None
    criteria: bool | None
    summed_criteria: bool | None
    refit: bool | None
    folds: int | None
    leave_out: str | None
    separately: bool | None
    pointwise: bool | None
    checkpoint: FilePath | None
    resume: bool | None
    checkpoint_every: float | None


def absolute(path: FilePath) -> str:
    """A path that still holds after the working directory has changed."""
    name = os.fsdecode(path)
    if not name or "\0" in name:
        raise InputError(f"{name!r} is not the name of a file")
    return str(Path(name).absolute())


def read_options(given: Mapping[str, object], known: type[UpdateOptions]) -> dict[str, Value]:
    """The keywords as plain values. The library judges whether each is fit."""
    for name in given:
        if name not in known.__annotations__:
            nearest = difflib.get_close_matches(name, known.__annotations__, 1)
            hint = (
                f"Did you mean {nearest[0]!r}?" if nearest else f"The options are {', '.join(known.__annotations__)}."
            )
            raise TypeError(f"unexpected keyword argument {name!r}. {hint}")
    options = {name: _plain(name, value) for name, value in given.items() if value is not None}
    if "ess" in options and "draws" in options:
        raise InputError("give `ess` or `draws`, but not both")
    return options


def _plain(name: str, value: object) -> Value:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) > 2**53:
        return str(value)  # a float would lose digits of a seed
    if isinstance(value, numbers.Real):
        return float(value)
    if name == "quantiles" and isinstance(value, Iterable):
        given = list(value)
        if all(isinstance(each, numbers.Real) for each in given):
            return tuple(float(each) for each in given)
    raise InputError(f"`{name}` cannot be of type {type(value).__name__}")
