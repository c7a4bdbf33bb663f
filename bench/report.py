"""The results, as Markdown and as JSON."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Section:
    """One benchmark's table, the unrounded measurements behind it, and whatever went wrong."""

    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    measurements: dict[str, Any] = field(default_factory=dict)  # by row
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def markdown(section: Section) -> str:
    paragraphs = [f"### {section.title}"]
    if section.rows:
        table = [section.columns, ["---"] * len(section.columns), *section.rows]
        paragraphs.append("\n".join("| " + " | ".join(row) + " |" for row in table))
    paragraphs += [*section.notes, *(f"**FAILED** {fault}" for fault in section.faults)]
    return "\n\n".join(paragraphs) + "\n"


def write_json(path: Path, context: dict[str, str], sections: dict[str, Section]) -> None:
    """Replaces the file in one step, so that a reader never sees half of it."""
    benchmarks = {name: asdict(section) for name, section in sections.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(json.dumps({"context": context, "benchmarks": benchmarks}, indent=2) + "\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
