"""The results, as Markdown and as JSON."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Plot:
    x: str = ""
    y: str = ""
    bars: bool = False
    series: dict[str, dict[Any, float]] = field(default_factory=dict)

    def add(self, series: str, x: float | str, y: float) -> None:
        self.series.setdefault(series, {})[x] = y


@dataclass
class Section:
    """One benchmark's table, the unrounded measurements behind it, and whatever went wrong."""

    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    measurements: dict[str, Any] = field(default_factory=dict)  # by row
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    plot: Plot = field(default_factory=Plot)


def markdown(section: Section) -> str:
    paragraphs = [f"### {section.title}"]
    if section.rows:
        table = [section.columns, ["---"] * len(section.columns), *section.rows]
        paragraphs.append("\n".join("| " + " | ".join(row) + " |" for row in table))
    paragraphs += [*section.notes, *(f"**FAILED** {fault}" for fault in section.faults)]
    return "\n\n".join(paragraphs) + "\n"


def to_json(context: dict[str, str], sections: list[Section]) -> str:
    return json.dumps({"context": context, "benchmarks": list(map(asdict, sections))}, indent=2) + "\n"


def write(path: Path, text: str) -> None:
    """Replaces the file in one step, so that a reader never sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
