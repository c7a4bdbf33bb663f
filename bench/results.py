"""The results of a whole run. They are saved after each benchmark, so that a run that is cut short can go on."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench import page
from bench.files import replace_file
from bench.process import BenchmarkError
from bench.report import Plot, Section, markdown, markdown_list


@dataclass
class Results:
    date: str
    context: dict[str, str]  # all that the figures depend on
    benchmarks: dict[str, list[Section]] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)  # that each benchmark took

    @property
    def sections(self) -> list[Section]:
        return [section for sections in self.benchmarks.values() for section in sections]

    @property
    def heading(self) -> dict[str, str]:
        return {"Date": self.date, **self.context}

    def save(self, path: Path) -> None:
        """As JSON, with Markdown and a page beside it."""
        replace_file(path, json.dumps(asdict(self), indent=2) + "\n")
        replace_file(path.with_suffix(".md"), "\n".join([markdown_list(self.heading), *map(markdown, self.sections)]))
        replace_file(path.with_suffix(".html"), page.html(self.heading, self.sections))


def load(path: Path, context: dict[str, str]) -> Results:
    """Raises BenchmarkError unless they were measured in this context."""
    try:
        saved = json.loads(path.read_text())
        benchmarks = {
            name: [Section(**each | {"plot": Plot(**each["plot"])}) for each in sections]
            for name, sections in saved["benchmarks"].items()
        }
        results = Results(**saved | {"benchmarks": benchmarks})
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise BenchmarkError(f"{path} holds no results to go on from; remove it to start afresh") from error
    for label in results.context | context:
        if (before := results.context.get(label)) != (now := context.get(label)):
            raise BenchmarkError(
                f"{path} is of another run; remove it to start afresh\n  {label} then: {before}\n  {label} now: {now}"
            )
    return results
