#!/usr/bin/env python3
"""Runs the examples of a page, top to bottom, in a scratch folder. CONTRIBUTING.md has the rules for fences."""

import argparse
import os
import re
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

from pages import LANGUAGES, Fence, PageError, read_page
from sessions import SESSIONS, Missing, Place

SOURCE = Path(__file__).resolve().parents[2]
SKIPPED = 77
GAP = "..."  # a line that stands for any lines of an excerpt


def make_place(build: Path, scratch: Path) -> Place:
    folder, private = scratch / "page", scratch / "runner"
    for old in (folder, private):
        shutil.rmtree(old, ignore_errors=True)
    shutil.copytree(SOURCE / "examples", folder / "examples")
    private.mkdir()
    programs = folder / "build"
    programs.mkdir()
    for program in build.glob("manychain*"):
        if program.name in ("manychain", "manychain-mpi"):
            (programs / program.name).symlink_to(program)
    # The test Package.examples leaves the tutorial's programs.
    (folder / "build-examples").symlink_to(build / "tests/package/scratch/examples/build")

    def in_front(variable: str, path: Path) -> str:
        return os.pathsep.join(filter(None, [str(path), os.environ.get(variable)]))

    environment = os.environ | {
        "PATH": in_front("PATH", programs),
        "R_LIBS": in_front("R_LIBS", build / "tests/tools/scratch/r_package/manychain.Rcheck"),
        "LC_ALL": "C.UTF-8",
        "MPLBACKEND": "agg",
        "OMP_NUM_THREADS": "1",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        # An example may write to the home folder.
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(scratch / "cache")),
        "HOME": str(folder),
    }
    return Place(SOURCE, build, folder, private, environment)


def place_file(fence: Fence, folder: Path) -> None:
    path = (folder / fence.title).resolve()
    if not path.is_relative_to(folder):
        raise PageError(fence.line, f"{fence.title} lies outside the page's folder")
    if fence.title.startswith("examples/") and not (path.is_file() and path.read_text(encoding="utf-8") == fence.text):
        raise PageError(fence.line, f"the fence differs from {fence.title}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(fence.text, encoding="utf-8")


def check_excerpt(fence: Fence) -> None:
    original = iter(line.strip() for line in (SOURCE / fence.origin).read_text(encoding="utf-8").splitlines())
    for line in map(str.strip, fence.lines):
        if line not in ("", GAP) and line not in original:
            raise PageError(fence.line, f"{fence.origin} lacks this line, or has it earlier: {line}")


def wording(line: str) -> str:
    """A line without what differs between processors: figures, histograms, and the name of a worst value."""
    line = re.sub(r"(?<=\d) \([^ ]+\)|[▁-█]", "", line)
    return "".join(re.sub(r"-?\d[\d.,]*(e[-+]?\d+)?", "#", line).split())


def matched_output(fence: Fence, output: str) -> list[str]:
    """The lines of the output that the fence shows, which for an empty fence are all."""
    lines = [line.rstrip() for line in output.strip("\n").splitlines()]
    if not fence.lines:
        return [line for line in lines if not line.startswith("note: using the ")]  # which names the processor
    rest = iter(lines)
    matched = []
    for shown in fence.lines:
        found = shown if shown.strip() in ("", GAP) else next((x for x in rest if wording(x) == wording(shown)), None)
        if found is None:
            raise PageError(fence.line, f"the output lacks this line, or has it earlier: {shown}\n{output}")
        matched.append(found)
    return matched


def run_page(path: Path, place: Place, update: bool) -> int:
    fences = read_page(path).fences
    sessions = {language: SESSIONS[language](place) for language in LANGUAGES}
    output: str | None = ""  # of the last example; None if that was skipped
    status = 0
    fresh = []
    with ExitStack() as stack:
        for session in sessions.values():
            stack.callback(session.close)
        for fence in fences:
            if fence.reason:
                print(f"line {fence.line} is not run: {fence.reason}")
                output = None
            elif fence.title:
                place_file(fence, place.folder)
            elif fence.origin:
                check_excerpt(fence)
            elif fence.language == "text":
                if fence.is_checked_output and not fence.lines and not update:
                    raise PageError(fence.line, "the fence is empty, and --update fills it")
                if fence.is_checked_output and output is not None:
                    fresh.append((fence, matched_output(fence, output)))
            elif fence.language in sessions:
                try:
                    outcome = sessions[fence.language].run(fence.text)
                except Missing as missing:
                    print(f"SKIPPED: line {fence.line} needs {missing}")
                    output, status = None, SKIPPED
                    continue
                output = outcome.output
                print(f"line {fence.line}:\n{output}", flush=True)
                if outcome.status != fence.status:
                    raise PageError(fence.line, f"the status is {outcome.status}, and not {fence.status}")
            else:
                kinds = ", ".join(LANGUAGES)
                raise PageError(fence.line, f"give the fence a title or a mark, or make it one of {kinds} or text")
    if update:
        rewrite(path, fresh)
    return status


def rewrite(path: Path, fresh: list[tuple[Fence, list[str]]]) -> None:
    lines = path.read_text(encoding="utf-8").splitlines()
    now = read_page(path).fences
    for fence, output in reversed(fresh):
        if fence not in now:
            raise PageError(fence.line, "the page has changed while it ran")
        lines[fence.line : fence.line + len(fence.lines)] = output
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--build", type=Path, default=SOURCE / "build", help="a finished build")
    parser.add_argument("--scratch", type=Path, help="where to work; by default a folder in build/")
    parser.add_argument("--update", action="store_true", help="rewrite the fences that are marked as output")
    given = parser.parse_args()
    scratch = given.scratch or SOURCE / "build/tests/docs/scratch" / given.page.stem
    try:
        return run_page(given.page, make_place(given.build.resolve(), scratch.resolve()), given.update)
    except PageError as error:
        print(f"{given.page}:{error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
