"""Every link between the pages leads somewhere, and the README agrees with the other pages."""

import re
import unittest
from pathlib import Path

from pages import read_page

SOURCE = Path(__file__).resolve().parents[2]


def broken_links(path: Path) -> list[str]:
    broken = []
    for line, target in read_page(path).links():
        if target.startswith(("https://", "http://")):
            continue
        name, _, anchor = target.partition("#")
        file = path.parent / name if name else path
        if not file.exists() or (anchor and anchor not in read_page(file).anchors()):
            broken.append(f"{path.name}:{line}: {target}")
    return broken


class Links(unittest.TestCase):
    maxDiff = None

    def test_all_lead_somewhere(self):
        pages = [*SOURCE.glob("*.md"), *SOURCE.glob("docs/**/*.md")]
        self.assertEqual([link for page in pages for link in broken_links(page)], [])

    def test_the_readme_lists_every_page(self):
        listed = {target for _, target in read_page(SOURCE / "README.md").links()}
        self.assertEqual({f"docs/{page.name}" for page in SOURCE.glob("docs/*.md")} - listed, set())

    def test_the_readme_has_the_benchmarks_wait(self):
        readme = (SOURCE / "README.md").read_text(encoding="utf-8")
        benchmarks = (SOURCE / "docs/benchmarks.md").read_text(encoding="utf-8")
        shown = re.search(r"takes (\S+) s of one core, where JAGS needs (\S+) s", readme)
        measured = re.search(r"### The wait\n.*?\| failures \| (\S+) \| (\S+) ", benchmarks, re.DOTALL)
        self.assertEqual(shown.groups(), measured.groups())
