"""Gathers the pages of the site in a new folder: those of the repository, and the frames of the three references."""

import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REFERENCES = ["reference/r", "reference/python", "reference/cpp"]
SECTIONS = (
    "briefdescription detaileddescription innernamespace innerclass enum typedef var func "
    "public-type public-attrib public-static-attrib public-func public-static-func"
)


def toctree(entries: list[str], *options: str) -> str:
    return "\n".join(["", "```{toctree}", *options, "", *entries, "```", ""])


def navigation(readme: str) -> str:
    """The README's tables of pages, each under its heading."""
    trees = []
    for group in readme.partition("\n## Documentation\n")[2].split("\n### ")[1:]:
        caption = group.partition("\n")[0]
        rows = re.findall(r"^\| \[([^]]+)\]\(([^)]+)\.md\)", group, re.MULTILINE)
        entries = [f"{title} <{page}>" for title, page in rows] + (REFERENCES if caption == "Reference" else [])
        trees.append(toctree(entries, ":hidden:", f":caption: {caption}"))
    return "".join(trees)


def for_sphinx(page: str) -> str:
    """A fence's title becomes its caption, and the README is the index."""
    page = re.sub(r'^```(\S+) title="(.+)"$', r"```{code-block} \1\n:caption: '`\2`'\n", page, flags=re.MULTILINE)
    return re.sub(r"(\]\((\.\./)*)README\.md", r"\1index.md", page)


def header_page(header: Path) -> str:
    """Doxygen drops a header's opening comment, which may hold a whole example."""
    opening = re.sub(r"^// ?", "", header.read_text(encoding="utf-8").partition("#pragma once")[0], flags=re.MULTILINE)
    listing = f"```{{doxygenfile}} {header.name}\n:sections: {SECTIONS}\n```\n"
    return f"# `{header.name}`\n\n" + re.sub(r"^  ", "    ", opening, flags=re.MULTILINE) + "\n" + listing


def gather(folder: Path) -> None:
    shutil.copytree(ROOT / "site/reference", folder / "reference")
    for name in ("docs", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    for file in [*ROOT.glob("*.md"), ROOT / "LICENSE", ROOT / "CITATION.cff"]:
        shutil.copy(file, folder)
    for page in folder.rglob("*.md"):
        page.write_text(for_sphinx(page.read_text(encoding="utf-8")), encoding="utf-8")

    index = (folder / "README.md").rename(folder / "index.md")
    readme = index.read_text(encoding="utf-8")
    index.write_text(readme + navigation(readme), encoding="utf-8")

    (folder / "reference/cpp").mkdir()
    for header in ROOT.glob("include/manychain/*.hpp"):
        if header.name != "manychain.hpp":
            (folder / f"reference/cpp/{header.stem}.md").write_text(header_page(header), encoding="utf-8")


if __name__ == "__main__":
    gather(Path(sys.argv[1]))
