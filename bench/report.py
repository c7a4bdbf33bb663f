"""One table of results, and its Markdown. The calibration uses them too."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import geometric_mean
from typing import Any

from bench.process import BenchmarkError


@dataclass
class Plot:
    x: str = ""
    y: str = ""
    bars: bool = False
    series: dict[str, list[tuple[Any, float]]] = field(default_factory=dict)

    def add(self, series: str, x: float | str, y: float) -> None:
        self.series.setdefault(series, []).append((x, y))


@dataclass
class Section:
    """A table, the unrounded measurements behind it, and whatever went wrong."""

    title: str  # other pages of the manual link to these
    caption: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    measurements: dict[str, Any] = field(default_factory=dict)  # by row
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    plot: Plot = field(default_factory=Plot)

    @contextmanager
    def recording_faults(self, label: str) -> Iterator[None]:
        """A measurement that fails within this becomes a fault, and does not stop the others."""
        try:
            yield
        except BenchmarkError as error:
            self.faults.append(f"{label}: {error}")


def ratio_text(ratio: float) -> str:
    """Of a ratio in which more than 1 is a win for manychain. A loss is bold."""
    text = f"{ratio:,.{2 if ratio < 10 else 1 if ratio < 100 else 0}f}x"
    return f"**{text}**" if ratio < 1 else text


def ratio_columns(peers: Iterable[str]) -> list[str]:
    return [column for peer in peers for column in (peer, "ratio")]


def row_of_means(ratios_by_peer: Mapping[str, list[float]]) -> list[str]:
    """For a table with the model, manychain's figure, the ratio columns and the agreement."""
    means = (cell for ratios in ratios_by_peer.values() for cell in ("", ratio_text(geometric_mean(ratios))))
    return ["geometric mean", "", *means, ""]


def mib_text(mib: float | None) -> str:
    return "" if mib is None else f"{mib:,.0f}"


def markdown(section: Section) -> str:
    paragraphs = [f"### {section.title}", section.caption]
    if section.rows:
        table = [section.columns, ["---"] * len(section.columns), *section.rows]
        paragraphs.append("\n".join("| " + " | ".join(row) + " |" for row in table))
    paragraphs += [*section.notes, *(f"**FAILED** {fault}" for fault in section.faults)]
    return "\n\n".join(paragraphs) + "\n"


def markdown_list(facts: Mapping[str, str]) -> str:
    return "".join(f"- {label}: {text}\n" for label, text in facts.items())
