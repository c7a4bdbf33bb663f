"""A fit as ArviZ reads it. This module needs ArviZ, so it is imported only on demand."""

import json
import math
from collections.abc import Iterable, Mapping
from importlib import metadata
from typing import Any

import arviz
import numpy as np
import xarray

from ._arrays import Doubles
from ._draws import by_chain, by_variable, gathered
from ._labels import factors_of
from ._request import Request
from ._result import Result, Saved

_SAMPLE = ("chain", "draw")


def to_arviz(request: Request, result: Result, join_likelihoods: bool) -> Any:
    summary = json.loads(result["json"])
    layout = _Layout(request, result)
    stage = "prior" if request["options"].get("predict") == "prior" else "posterior"
    likelihoods = result["log_likelihoods"]
    joins = join_likelihoods and len(by_variable(likelihoods["names"])) > 1
    observed = _observed(result, summary)
    groups = {
        stage: layout.draws(result["monitors"], allows_holes=True),
        f"{stage}_predictive": layout.draws(result["predictions"]),
        "log_likelihood": _joined(likelihoods) if joins else layout.draws(likelihoods),
        "observed_data": layout.dataset(observed, np.array(list(observed.values())), (), allows_holes=False),
    }
    about = {
        "inference_library": "manychain",
        "inference_library_version": metadata.version("manychain"),
        "seed": str(summary["seed"]),
        "converged": int(summary["converged"]),
    }
    groups = {name: group.assign_attrs(about) for name, group in groups.items() if group.data_vars}
    if arviz.__version__.startswith("0."):
        return arviz.InferenceData(**groups)
    return xarray.DataTree.from_dict(groups)


def _observed(result: Result, summary: Mapping[str, Any]) -> dict[str, float]:
    """By element. A predicted variable has just the predicted elements, so that plots compare like with like."""
    observed = {prediction["name"]: prediction["observed"] for prediction in summary.get("predictions", [])}
    predicted = by_variable(observed)
    for name, values in result["observed"].items():
        if name in predicted:
            continue
        array = values.reshape([extent for extent, *_ in result["shapes"][name]], order="F")
        is_observed = ~np.isnan(array)
        names = [f"{name}[{_text(index)}]" for index in (np.argwhere(is_observed) + 1).tolist()]
        observed.update(zip(names if array.size > 1 else [name], array[is_observed].tolist(), strict=True))
    return observed


def _text(index: Iterable[int]) -> str:
    return ",".join(map(str, index))


def _numbered(values: Doubles, dimensions: tuple[str, ...]) -> dict[str, Any]:
    return {name: np.arange(size) for name, size in zip(dimensions, values.shape, strict=False)}


def _joined(saved: Saved) -> Any:
    """arviz.loo and arviz.compare read a single variable, and a model's criteria are of all its observations."""
    values = by_chain(saved).copy()
    coordinates = {**_numbered(values, _SAMPLE), "observation": saved["names"]}
    return xarray.Dataset({"observations": (list(coordinates), values)}, coordinates)


class _Layout:
    """Names and labels the dimensions of variables."""

    def __init__(self, request: Request, result: Result) -> None:
        self._data = request["data"]
        self._shapes = result["shapes"]

    def draws(self, saved: Saved, allows_holes: bool = False) -> Any:
        return self.dataset(saved["names"], by_chain(saved), _SAMPLE, allows_holes)

    def dataset(self, names: Iterable[str], values: Doubles, leading: tuple[str, ...], allows_holes: bool) -> Any:
        """The last axis of `values` has those names, and `leading` names the others."""
        variables = by_variable(names)
        coordinates = _numbered(values, leading)
        arrays = {}
        for name, elements in variables.items():
            axes = [sorted(set(indices)) for indices in zip(*elements, strict=True)]
            if allows_holes or math.prod(map(len, axes)) == len(elements):
                own = self._dimensions(name, axes, taken=variables)
                array = gathered(values, elements, axes)
            else:
                # ArviZ would take a NaN for an observation.
                order = sorted(elements)
                own = {f"{name}_element": [_text(index) for index in order]}
                array = values[..., [elements[index] for index in order]]
            coordinates.update(own)
            arrays[f"{name}_" if name in _SAMPLE else name] = ((*leading, *own), array)
        return xarray.Dataset(arrays, coordinates)

    def _dimensions(self, name: str, axes: list[list[int]], taken: Iterable[str]) -> dict[str, list[Any]]:
        """An axis that holds all of a factor is named after it, so that variables share it."""
        dimensions: dict[str, list[Any]] = {}
        factors = factors_of(self._shapes[name], self._data) if axes else []
        for number, (axis, factor) in enumerate(zip(axes, factors, strict=True)):
            dimension = f"{name}_dim_{number}"
            if factor and len(axis) == len(factor.labels) and factor.name not in {*taken, *dimensions, *_SAMPLE}:
                dimension = factor.name
            dimensions[dimension] = [factor.labels[index - 1] for index in axis] if factor else axis
        return dimensions
