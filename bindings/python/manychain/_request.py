"""The arguments of a run as plain values, which the extension reads and a fit keeps."""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypedDict

from ._arrays import Array, faulty, is_pandas, to_array
from ._errors import InputError
from ._options import FilePath, Options, Value, absolute, read_options


class Table(Protocol):
    """A mapping from names to values, or a pandas DataFrame."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


Sources = Table | FilePath | Sequence[Table | FilePath] | None
Monitors = str | Iterable[str] | None


class Request(TypedDict):
    model_file: str
    model_text: str | None
    data: dict[str, Array]
    data_files: list[str]
    inits: list[dict[str, Array]]
    inits_files: list[str]
    monitors: list[str]
    options: dict[str, Value]


def make_request(model: FilePath, data: Sources, inits: Sources, monitor: Monitors, options: Options) -> Request:
    model_file, model_text = _read_model(model)
    arrays, data_files = read_data(data, "data")
    inits_tables, inits_files = _split(inits, "inits")
    return Request(
        model_file=model_file,
        model_text=model_text,
        data=arrays,
        data_files=data_files,
        inits=[_arrays_of([table]) for table in inits_tables],
        inits_files=inits_files,
        monitors=_read_monitors(monitor),
        options=read_options(options, Options),
    )


def read_data(sources: Sources, argument: str) -> tuple[dict[str, Array], list[str]]:
    """Those in memory, and the files."""
    tables, files = _split(sources, argument)
    return _arrays_of(tables), files


def _read_model(model: FilePath) -> tuple[str, str | None]:
    """Its file's name and its text. A fit keeps the text, so that it can go on where the file is not."""
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"`model` takes the model's text or a path, not {type(model).__name__}")
    # The library says why a file cannot be read.
    with contextlib.suppress(OSError, ValueError):
        if Path(model).is_file():
            return os.fspath(model), Path(model).read_text("utf-8", "surrogateescape")
    if isinstance(model, str) and any(mark in model for mark in "{~\n") and not model.startswith("~"):
        return "", model
    return absolute(model), None


def _split(sources: Sources, argument: str) -> tuple[list[Table], list[str]]:
    """Those in memory, and the files."""
    tables: list[Table] = []
    files: list[str] = []
    several: Sequence[Any] = sources if isinstance(sources, list | tuple) else [] if sources is None else [sources]
    for source in several:
        if isinstance(source, str | os.PathLike):
            files.append(absolute(source))
        elif isinstance(source, Mapping) or is_pandas(source, "DataFrame"):
            tables.append(source)
        else:
            wanted = "a dict, a DataFrame, a path or a list of those"
            raise InputError(f"`{argument}` takes {wanted}, not {type(source).__name__}")
    return tables, files


def _arrays_of(tables: list[Table]) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for table in tables:
        for key, value in table.items():
            name = str(key)
            arrays[name] = faulty("is given twice") if name in arrays else to_array(value)
    return arrays


def _read_monitors(monitor: Monitors) -> list[str]:
    if monitor is None:
        return []
    lists = [monitor] if isinstance(monitor, str) or not isinstance(monitor, Iterable) else list(monitor)
    if not all(isinstance(each, str) for each in lists):
        raise InputError('`monitor` takes names, as "a, b[2]" or ["a", "b[2]"]')
    return lists
