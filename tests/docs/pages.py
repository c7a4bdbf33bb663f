"""Reads a Markdown page: its fences with their marks, its links and its anchors."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

LANGUAGES = ("sh", "r", "python", "cpp")

_OPENING = re.compile(r"(?P<indent> *)(?P<ticks>`{3,}|~{3,}) *(?P<info>[^`]*)")
_INFO = re.compile(r'(?P<language>[\w+-]+)(?: title="(?P<title>[^"]+)")?')
_MARK = re.compile(
    r"<!-- (?:not run: (?P<reason>.+)|status (?P<status>\d+)|from (?P<origin>\S+)|(?P<output>output)) -->"
)


class PageError(Exception):
    """A fault at a line of a page."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"{line}: {message}")


@dataclass
class Fence:
    line: int  # of its opening, from 1
    language: str
    title: str | None
    lines: list[str] = field(default_factory=list)
    reason: str | None = None  # why it is not run
    status: int = 0
    origin: str | None = None  # the file that it is an excerpt of
    is_checked_output: bool = False

    @property
    def text(self) -> str:
        return "".join(line + "\n" for line in self.lines)


@dataclass
class Page:
    fences: list[Fence]
    prose: list[tuple[int, str]]  # the other lines, with their numbers

    def links(self) -> list[tuple[int, str]]:
        bare = [(number, re.sub(r"`[^`]*`", "", line)) for number, line in self.prose]
        return [(number, target) for number, line in bare for target in re.findall(r"\]\(([^)\s]+)", line)]

    def anchors(self) -> set[str]:
        """As GitHub makes them."""
        headings = [re.sub(r"\]\([^)]*\)", "", line.lstrip("#")) for _, line in self.prose if re.match(r"#+ ", line)]
        counts = Counter(re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-") for heading in headings)
        return {f"{slug}-{k}" if k else slug for slug, count in counts.items() for k in range(count)}


def read_page(path: Path) -> Page:
    page = Page([], [])
    marks: dict[str, str] = {}
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    for number, line in lines:
        if opening := _OPENING.fullmatch(line):
            fence = _open_fence(number, opening["info"].strip(), marks)
            for _, inside in lines:
                if inside.strip() == opening["ticks"]:
                    break
                fence.lines.append(inside.removeprefix(opening["indent"]))
            else:
                raise PageError(number, "the fence is not closed")
            page.fences.append(fence)
            marks = {}
        elif mark := _MARK.fullmatch(line.strip()):
            marks |= {name: value for name, value in mark.groupdict().items() if value}
        elif marks and line.strip():
            raise PageError(number, "a fence must follow the mark above")
        elif re.match(r"[> ]*(```|~~~)", line):
            raise PageError(number, "a fence cannot be read here")
        else:
            page.prose.append((number, line))
    return page


def _open_fence(number: int, info: str, marks: dict[str, str]) -> Fence:
    parts = _INFO.fullmatch(info)
    language, title = (parts["language"], parts["title"]) if parts else ("", None)
    return Fence(
        number,
        language,
        title,
        reason=marks.get("reason"),
        status=int(marks.get("status", 0)),
        origin=marks.get("origin"),
        is_checked_output="output" in marks,
    )
