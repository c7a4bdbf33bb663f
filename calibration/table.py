"""The result of one check, as docs/calibration.md shows it."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[object]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    passes: bool = True

    def markdown(self) -> str:
        lines = ("| " + " | ".join(map(str, row)) + " |" for row in [self.columns, ["---"] * len(self.columns), *self.rows])
        verdict = [] if self.passes else ["**FAILED**"]
        return "\n\n".join([f"### {self.title}", "\n".join(lines), *self.notes, *verdict]) + "\n"
