"""Notes each seed's outcome as soon as it is known, so that a check that is cut short can go on."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from bench.files import replace_file


class JournalError(Exception):
    pass


class Mapper(Protocol):
    """Workers, or a journal in front of them."""

    def map(self, function: Callable[[int], Any], seeds: Sequence[int], /) -> Iterable[Any]: ...


@dataclass(frozen=True)
class Journal:
    """A file with a line of JSON for each seed."""

    file: Path
    pool: Mapper

    def map(self, function: Callable[[int], Any], seeds: Sequence[int], /) -> list[Any]:
        """The outcomes as JSON's plain values, whether they are new or not."""
        text = self.file.read_bytes() if self.file.exists() else b""
        whole_lines = text[: text.rfind(b"\n") + 1]
        outcomes = dict(map(json.loads, whole_lines.splitlines()))
        missing = [seed for seed in seeds if seed not in outcomes]
        with self.file.open("a") as lines:
            lines.truncate(len(whole_lines))
            for seed, outcome in zip(missing, self.pool.map(function, missing), strict=True):
                line = json.dumps([seed, outcome])
                print(line, file=lines, flush=True)
                outcomes[seed] = json.loads(line)[1]
        return [outcomes[seed] for seed in seeds]


def open_folder(folder: Path, context: Mapping[str, str], resumes: bool) -> None:
    """Leaves it empty of journals, unless they are to be resumed. Those must be of the same context."""
    file = folder / "context.json"
    if file.exists() and resumes:
        if (before := json.loads(file.read_text())) != context:
            advice = f"{folder} is of another run; remove it to start afresh"
            raise JournalError(f"{advice}\n  then: {before}\n  now: {context}")
        return
    if file.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    replace_file(file, json.dumps(context))
