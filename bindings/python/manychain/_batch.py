"""One model for many data sets."""

from __future__ import annotations

import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from . import _core
from ._arrays import Array, Doubles, is_pandas, to_array
from ._errors import ConvergenceWarning, InputError, ManychainWarning
from ._options import FilePath, Options, absolute
from ._request import Monitors, Sources, make_request, read_data
from ._run import watch

if TYPE_CHECKING:
    import pandas
    from typing_extensions import NotRequired, Unpack


class DataSet(TypedDict):
    name: str
    data: dict[str, Array]
    files: list[str]
    is_table: bool
    rows: str


class BatchResult(TypedDict):
    verdicts: list[str]  # these three by data set
    messages: list[str]
    json: list[str]
    positions: list[int]  # these four by row of the table
    variables: list[str]
    labels: NotRequired[list[str]]  # a batch that an earlier release pickled has none
    figures: dict[str, Doubles]
    warnings: list[str]
    interrupted: bool


class Batch:
    """What `batch` returns. It can be pickled. After an interruption it lacks the last data sets."""

    def __init__(self, names: list[Any], result: BatchResult) -> None:
        self._names = names[: len(result["verdicts"])]
        self._result = result

    @property
    def verdicts(self) -> dict[Any, str]:
        """For each data set, "converged", "not converged" or "refused"."""
        return dict(zip(self._names, self._result["verdicts"], strict=True))

    @property
    def interrupted(self) -> bool:
        return self._result["interrupted"]

    def info(self, name: Any) -> dict[str, Any]:
        """All that `manychain batch --json` prints for one data set."""
        if name not in self._names:
            raise KeyError(name)
        info: dict[str, Any] = json.loads(self._result["json"][self._names.index(name)])
        return info

    def to_dict(self) -> dict[str, Any]:
        """The columns of a table with a row for each data set and monitored element, or for a refused data set."""
        result = self._result
        places = result["positions"]
        return {
            "data": [self._names[place] for place in places],
            "variable": [name or None for name in result["variables"]],
            "label": [label or None for label in result.get("labels", [""] * len(places))],
            **{name: np.array(column) for name, column in result["figures"].items()},
            "verdict": [result["verdicts"][place] for place in places],
            "message": [result["messages"][place] or None for place in places],
        }

    def to_pandas(self) -> pandas.DataFrame:
        """That table."""
        import pandas

        return pandas.DataFrame(self.to_dict())

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        counts = [
            f"{self._result['verdicts'].count(word)} {word}" for word in ("converged", "not converged", "refused")
        ]
        return f"Data sets: {', '.join(counts)}. `to_pandas()` gives their summaries."


def batch(
    model: FilePath,
    sets: Any,
    *,
    split: str | None = None,
    rows: str | None = None,
    data: Sources = None,
    inits: Sources = None,
    monitor: Monitors = None,
    table: FilePath | None = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Batch:
    """Fits one model to each of many data sets. Ctrl-C returns the first ones, as far as all have ended.

    Args:
        model: As for `sample`, and so are `inits`, `monitor` and `progress`.
        sets: A dict from names to data in any form that `sample` takes, or a list of such data, which are named by
            their files or else their places. With `split`, one DataFrame.
        split: A column. The rows that have one value in it make a data set.
        rows: A name, such as "N", under which the model gets the number of rows of each DataFrame or table.
        data: What all data sets share.
        table: A file to write the tidy table to, as CSV.
        **options: Those of `sample`. In `output`, `report` and `summary`, "{}" stands for the name of each data set.
            With `checkpoint` and `resume`, fits that have ended are not made again.

    Raises:
        InputError: For a fault in the model, the shared data or an option.
        MachineError: If the machine fails or lacks something.

    Warns:
        ManychainWarning: If any data set is refused.
        ConvergenceWarning: If any has not converged, or the batch was interrupted.
    """
    request = make_request(model, data, inits, monitor, options)
    named = _named(sets) if split is None else _parts_of(sets, split, request["model_text"] or "")
    own = [_data_set(name, each, rows or "") for name, each in named.items()]
    if split is not None:
        _share_labels(sets, own, request["model_text"] or "")
    path = "" if table is None else absolute(table)
    result = watch(lambda report, note: _core.batch(request, own, path, report, note), progress)
    for remark in _remarks_on(result, list(named)):
        warnings.warn(remark, stacklevel=2)
    return Batch(list(named), result)


def _named(sets: Any) -> dict[Any, Any]:
    if is_pandas(sets, "DataFrame"):
        raise InputError("`sets` is one DataFrame, so `split` must name the column to split it by")
    if isinstance(sets, Mapping):
        return dict(sets)
    if isinstance(sets, str | bytes) or not isinstance(sets, Iterable):
        raise InputError(f"`sets` takes a dict or a list of data sets, not {type(sets).__name__}")
    named: dict[Any, Any] = {}
    for place, each in enumerate(sets):
        name = os.fsdecode(each) if isinstance(each, str | os.PathLike) else place
        if name in named:
            raise InputError(f"`sets` has {name} twice")
        named[name] = each
    return named


def _parts_of(frame: Any, column: str, model_text: str) -> dict[Any, Any]:
    """In the order of first occurrence. Categoricals keep the codes that they have in the whole."""
    if not is_pandas(frame, "DataFrame"):
        raise InputError("with `split`, `sets` takes one DataFrame")
    if list(frame.columns).count(column) != 1:
        raise InputError(f"`split` takes the name of one column, among {', '.join(map(str, frame.columns))}")
    labels = frame[column]
    if labels.isna().any():
        raise InputError(f"row {labels.isna().idxmax()} has no `{column}`, and so is in no data set")
    if column not in _words_of(model_text):
        frame = frame.drop(columns=column)
    return dict(iter(frame.groupby(labels.to_numpy(), sort=False)))


def _words_of(model_text: str) -> set[str]:
    return set(re.findall(r"[\w.]+", model_text))


def _share_labels(frame: Any, parts: list[DataSet], model_text: str) -> None:
    """So that text, too, has in each part the codes that it has in the whole."""
    words = _words_of(model_text)
    for key, column in frame.items():
        labels = sorted(set(to_array(column)["text"])) if str(key) in words else []
        for array in (part["data"][str(key)] for part in parts if labels):
            if array["fault"] is None:  # all its values are missing
                array["text"], array["text_shape"] = [""] * array["values"].size, array["values"].shape
            array["labels"] = list(labels)


def _data_set(name: Any, given: Any, rows: str) -> DataSet:
    arrays, files = read_data(given, f"sets[{name!r}]")
    # The library finds the stem of an output by a name that is the file's.
    is_file = isinstance(given, str | os.PathLike) and os.fsdecode(given) == name
    is_table = is_pandas(given, "DataFrame")
    return DataSet(name=files[0] if is_file else str(name), data=arrays, files=files, is_table=is_table, rows=rows)


def _remarks_on(result: BatchResult, names: list[Any]) -> list[ManychainWarning]:
    remarks = [ManychainWarning(text) for text in result["warnings"]]
    verdicts = result["verdicts"]
    for verdict, words, kind in (
        ("refused", "were refused", ManychainWarning),
        ("not converged", "have not converged", ConvergenceWarning),
    ):
        if verdict in verdicts:
            first = verdicts.index(verdict)
            count = f"{verdicts.count(verdict)} of {len(names)} data sets {words}"
            remarks.append(kind(f"{count}. The first is {names[first]}:\n{result['messages'][first]}"))
    if result["interrupted"]:
        text = f"the batch was interrupted: these are the first {len(verdicts)} of {len(names)} data sets"
        remarks.append(ConvergenceWarning(text))
    return remarks
