"""Data that are drawn from a model, and simulation studies."""

from __future__ import annotations

import json
import numbers
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from . import _core
from ._arrays import Array, Doubles
from ._errors import ConvergenceWarning, InputError, ManychainWarning
from ._options import FilePath, Options, absolute
from ._request import Monitors, Sources, make_request, read_data
from ._run import watch

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack


class Simulation(TypedDict):
    values: dict[str, Array]
    files: list[str]
    responses: list[str]
    sets: float


class Simulated(NamedTuple):
    """What `simulate` returns."""

    data: list[dict[str, Doubles]]  # as `sample` and `batch` take them
    truth: dict[str, Doubles]  # by monitored element, with a value for each data set


class Study:
    """What `study` returns. It prints as a table, and can be pickled."""

    def __init__(self, text: str, table: str) -> None:
        self._text = text
        self._table = table

    @property
    def info(self) -> dict[str, Any]:
        """All that `manychain batch --simulate N --json` prints."""
        info: dict[str, Any] = json.loads(self._text)
        return info

    @property
    def parameters(self) -> dict[str, dict[str, Any]]:
        """For each monitored element, "bias", "rmse", "coverage50", "coverage95", their errors, "ranks" and more."""
        return {row.pop("name"): row for row in self.info["parameters"]}

    def to_pandas(self) -> pandas.DataFrame:
        """Those, with a row for each element."""
        import pandas

        return pandas.DataFrame.from_dict(self.parameters, orient="index")

    def __repr__(self) -> str:
        return self._table.rstrip()


def simulate(
    model: FilePath,
    data: Sources = None,
    sets: int = 1,
    *,
    at: Sources = None,
    response: str | Iterable[str] = (),
    monitor: Monitors = None,
    seed: int | None = None,
    dialect: Literal["jags", "winbugs", "nimble"] | None = None,
    array_order: Literal["auto", "row", "column"] | None = None,
) -> Simulated:
    """Draws data sets from a model. Each depends only on the seed and its place.

    Args:
        model: As for `sample`, and so are `monitor`, `seed`, `dialect` and `array_order`.
        data: The design. Responses in it are replaced, and their missing values stay missing.
        sets: The number of data sets.
        at: True values of `~` nodes, in any form of data. The others are drawn given them.
        response: The variables to draw as data. By default, the `~` nodes that have data, or else the last ones.

    Raises:
        InputError: For a fault in the arguments, or a model that cannot be simulated.
    """
    request = make_request(model, data, None, monitor, Options(seed=seed, dialect=dialect, array_order=array_order))
    drawn, truth, remarks = _core.simulate(request, _simulation(at, response, sets))
    for text in remarks:
        warnings.warn(text, ManychainWarning, stacklevel=2)
    shaped = [{name: values.reshape(shape, order="F") for name, (values, shape) in each.items()} for each in drawn]
    return Simulated(shaped, truth)


def study(
    model: FilePath,
    data: Sources,
    sets: int,
    *,
    at: Sources = None,
    response: str | Iterable[str] = (),
    inits: Sources = None,
    monitor: Monitors = None,
    table: FilePath | None = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Study:
    """Draws data sets as `simulate` does, fits them, and reports bias, RMSE, coverage and calibration ranks.

    Args:
        model: As for `simulate`, and so are `data`, `sets`, `at` and `response`.
        inits: As for `sample`, and so are `monitor` and `progress`.
        table: A file to write each fit's summary to, as CSV.
        **options: Those of `sample`, such as `ess`, `seed`, `report` and `checkpoint`.

    Raises:
        InputError: For a fault in the arguments, or a model that cannot be simulated.
        MachineError: If the machine fails or lacks something.

    Warns:
        ConvergenceWarning: If any fit was refused or has not converged, ranks are not uniform, or after Ctrl-C.
    """
    request = make_request(model, data, inits, monitor, options)
    how = _simulation(at, response, sets)
    path = "" if table is None else absolute(table)
    text, printed, remarks = watch(lambda report, note: _core.study(request, how, path, report, note), progress)
    result = Study(text, printed)
    for remark in [*map(ManychainWarning, remarks), *map(ConvergenceWarning, result.info["warnings"])]:
        warnings.warn(remark, stacklevel=2)
    return result


def _simulation(at: Sources, response: object, sets: object) -> Simulation:
    if not isinstance(sets, numbers.Real) or isinstance(sets, bool):
        raise InputError(f"`sets` takes the number of data sets, not {type(sets).__name__}")
    names = [response] if isinstance(response, str) or not isinstance(response, Iterable) else list(response)
    if not all(isinstance(name, str) for name in names):
        raise InputError('`response` takes names, as "y" or ["t", "censored"]')
    values, files = read_data(at, "at")
    return Simulation(values=values, files=files, responses=list(map(str, names)), sets=float(sets))
