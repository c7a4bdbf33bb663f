"""The checks of the pages can fail."""

import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from pages import PageError
from run_page import SKIPPED, make_place, run_page
from test_links import broken_links


class Runner(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.page = self.folder / "page.md"

    def run_text(self, text, update=False):
        self.page.write_text(text)
        with contextlib.redirect_stdout(io.StringIO()):
            return run_page(self.page, make_place(self.folder, self.folder), update)

    def test_files_folders_and_variables_reach_later_fences(self):
        text = '```csv title="a/b.csv"\n1\n```\n```sh\ncd a\nx=1\n```\n```sh\ngrep "^$x$" b.csv\n```\n'
        self.assertEqual(self.run_text(text), 0)

    def test_marks_excuse_a_failure(self):
        text = "<!-- status 3 -->\n```sh\nexit 3\n```\n<!-- not run: a GPU -->\n```sh\nfalse\n```\n"
        self.assertEqual(self.run_text(text), 0)

    def test_a_missing_program_is_a_skip(self):
        self.assertEqual(self.run_text("```python\nimport no_such_package\n```\n"), SKIPPED)

    def test_faults_are_found(self):
        faults = {
            "```sh\nfalse | true\ntrue\n```": "status is 1",
            "<!-- status 3 -->\n```sh\ntrue\n```": "status is 0",
            "```\ntrue\n```": "give the fence",
            "```json\n{}\n```": "give the fence",
            "> ```sh\n> false\n> ```": "cannot be read",
            "```sh\ntrue": "not closed",
            "<!-- not run: a GPU -->\nProse\n```sh\nfalse\n```": "must follow",
            '```text title="examples/doses.csv"\nother\n```': "differs",
            '```text title="../x"\n```': "outside",
            "<!-- from LICENSE -->\n```text\nother\n```": "lacks this line",
            "```sh\necho 1\n```\n<!-- output -->\n```text\n```": "is empty",
            "```sh\necho mean 1\n```\n<!-- output -->\n```text\nmode 1\n```": "lacks this line",
        }
        for text, message in faults.items():
            with self.subTest(text), self.assertRaisesRegex(PageError, message):
                self.run_text(text)

    def test_output_may_differ_in_figures_which_update_rewrites(self):
        text = "```sh\necho head; echo mean -1.5e-3\n```\n<!-- output -->\n```text\n...\nmean {}\n```\n"
        self.assertEqual(self.run_text(text.format(2), update=True), 0)
        self.assertEqual(self.page.read_text(), text.format("-1.5e-3"))

    def test_broken_links_are_found(self):
        self.page.write_text("# A `b`, c\n[x](#a-b-c) [x](page.md#d) [x](none.md) `f[1](2)`\n")
        self.assertEqual(broken_links(self.page), ["page.md:2: page.md#d", "page.md:2: none.md"])
