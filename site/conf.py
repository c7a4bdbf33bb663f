"""Sphinx's settings for the site. scripts/site runs it."""

import re
import sys
from pathlib import Path
from unittest import mock

from pygments.lexers.r import SLexer
from pygments.lexers.special import TextLexer
from sphinx.highlighting import lexer_classes

ROOT = Path(__file__).resolve().parents[1]

project = "manychain"
release = re.findall(r"project\(manychain VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[0]
extensions = ["myst_parser", "breathe", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_copybutton"]
exclude_patterns = ["examples"]
default_role = "code"

smartquotes = False  # flags and strings stay as they are typed
myst_heading_anchors = 4
highlight_language = "text"
lexer_classes.update(bugs=SLexer, csv=TextLexer, tsv=TextLexer, jags=TextLexer)
# R's lexer does not know all of BUGS, and Breathe declares the namespace again on each header's page.
suppress_warnings = ["misc.highlighting_failure", "duplicate_declaration.cpp"]

breathe_projects = {project: str(ROOT / "build/site-work/xml")}
breathe_default_project = project
breathe_show_include = False
maximum_signature_line_length = 90
toc_object_entries_show_parents = "hide"

# The docstrings need neither the compiled extension nor an installed package.
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "bindings/python"))
sys.modules["manychain._core"] = mock.MagicMock()
with mock.patch("importlib.metadata.version", return_value=release):
    __import__("manychain")
autodoc_member_order = "bysource"

html_theme = "furo"
html_title = f"manychain {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
html_show_sphinx = False
