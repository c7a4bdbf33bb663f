"""Writes a model with its data, as an R dump that manychain and the peers all read."""

from collections.abc import Mapping, Sequence
from pathlib import Path

Value = Sequence[float] | Sequence[Sequence[float]]  # a vector, or a matrix by rows. NaN is a missing value.


def r_text(value: Value) -> str:
    if rows := [row for row in value if isinstance(row, Sequence)]:
        by_column = [x for column in zip(*rows, strict=True) for x in column]
        return f"structure({r_text(by_column)}, .Dim = c({len(rows)}, {len(rows[0])}))"
    return f"c({', '.join(f'{x:.7g}' for x in value)})".replace("nan", "NA")


def dump(values: Mapping[str, Value]) -> str:
    return "".join(f"{name} <- {r_text(value)}\n" for name, value in values.items())


def write(folder: Path, text: str, data: Mapping[str, Value]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.bug").write_text(text)
    (folder / "data.R").write_text(dump(data))
    return folder
