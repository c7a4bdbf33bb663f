"""Python's values as the arrays of doubles that a model reads."""

import decimal
import math
import numbers
import sys
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

Doubles: TypeAlias = NDArray[np.float64]
Label = str | int | float

_MOST_DIMENSIONS = 32  # NumPy's own limit before version 2
_MOST_ELEMENTS = 50_000_000  # the library's
_KINDS = {"U": "text", "S": "text", "T": "text", "c": "complex", "M": "a date", "m": "a duration", "V": "a record"}


class Array(TypedDict):
    values: Doubles  # a copy in Fortran's order, with NaN for what is missing
    fault: str | None  # why it cannot serve, which is an error only if the model uses it
    members: list[str]  # the names inside a faulty value, in case the model's response is there
    labels: list[Label]  # of a Categorical's codes, or of the whole that the text is a part of
    text: list[str]  # of a value that is all text, in Fortran's order, with "" for what is missing
    text_shape: tuple[int, ...]


class _UnfitError(Exception):
    """Its message can follow the value's name."""


def is_pandas(value: object, kind: str) -> bool:
    """Whoever holds such a value has imported pandas, so nobody else pays for that."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def faulty(fault: str, members: Sequence[str] = ()) -> Array:
    return Array(values=np.empty(0), fault=fault, members=list(members), labels=[], text=[], text_shape=())


def to_array(value: Any) -> Array:
    names = [str(name) for name in value] if isinstance(value, Mapping) or is_pandas(value, "DataFrame") else []
    try:
        values = np.array(_doubles(value, 0), order="F")
    except _UnfitError as error:
        return _with_text(faulty(str(error), names), value) if str(error) == "is text" else faulty(str(error), names)
    except (ValueError, TypeError, OverflowError) as error:
        return faulty(f"cannot be read as numbers: {error}", names)
    labels = value.dtype.categories.tolist() if _is_categorical(value) else []
    plain = [label if isinstance(label, Label) else str(label) for label in labels]
    return Array(values=values, fault=None, members=names, labels=plain, text=[], text_shape=())


def _with_text(array: Array, value: Any) -> Array:
    """The library decides whether text is a factor, and gives it its codes."""
    try:
        objects = np.asanyarray(value, dtype=object)
    except ValueError:  # it is ragged
        return array
    items = ["" if _is_missing(item) else item for item in objects.ravel(order="F").tolist()]
    if all(isinstance(item, str) for item in items):
        array["text"] = [str(item) for item in items]
        array["text_shape"] = objects.shape
    return array


def _is_missing(value: object) -> bool:
    is_nan = isinstance(value, float) and math.isnan(value)
    return is_nan or value is None or value is np.ma.masked or value is getattr(sys.modules.get("pandas"), "NA", None)


def _is_categorical(value: object) -> bool:
    return is_pandas(getattr(value, "dtype", None), "CategoricalDtype")


def _doubles(value: Any, depth: int) -> Doubles:
    if depth > _MOST_DIMENSIONS:
        raise _UnfitError("is nested too deeply")
    if _is_missing(value):
        return np.array(np.nan)
    if isinstance(value, str | bytes):
        raise _UnfitError("is text")
    if is_pandas(value, "DataFrame"):
        return np.transpose(_stacked([column for _, column in value.items()], depth))
    if _is_categorical(value):
        codes = sys.modules["pandas"].Categorical(value).codes
        return np.where(codes < 0, np.nan, codes + 1.0)
    if hasattr(value, "__array__"):
        return _of_array(np.asanyarray(value), depth)
    if isinstance(value, numbers.Real | decimal.Decimal):
        return np.array(float(value))
    if isinstance(value, Sequence):
        return _stacked(value, depth)
    raise _UnfitError(f"is of type {type(value).__name__}")


def _of_array(array: NDArray[Any], depth: int) -> Doubles:
    if max((array.size, *array.shape)) > _MOST_ELEMENTS:
        raise _UnfitError(f"has more than {_MOST_ELEMENTS:,} elements")
    if array.dtype.kind in "biuf":
        return np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan))
    if array.dtype.kind == "O":
        return _doubles(array.tolist(), depth + 1)
    raise _UnfitError(f"is {_KINDS.get(array.dtype.kind, array.dtype)}")


def _stacked(items: Sequence[Any], depth: int) -> Doubles:
    if len(items) > _MOST_ELEMENTS:
        raise _UnfitError(f"has more than {_MOST_ELEMENTS:,} elements")
    if all(item is None or isinstance(item, int | float) for item in items):
        return np.array(items, dtype=np.float64)
    parts = [_doubles(item, depth + 1) for item in items]
    if len({part.shape for part in parts}) > 1:
        raise _UnfitError("has rows of different lengths")
    return np.array(parts)
