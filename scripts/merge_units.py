"""Writes FOLDER/compile_commands.json, in which most of a build's units are joined, for scripts/lint.

    python3 scripts/merge_units.py BUILD FOLDER

The linter spends most of a unit's time in library headers, which a joined unit reads once.
"""

import json
import re
import shlex
import sys
from pathlib import Path

# The others choose a vector width, have a `main`, or use the same names as these.
GROUPS = {
    "host": r"/manychain_(text|compiler|engine|backend|io|markov|api)\.dir/",
    "tests": r"/((reading|backend|markov|compiler|sampling|cli)_tests|test_models)\.dir/",
}


def joined(source: Path, members: list[dict[str, str]]) -> dict[str, object]:
    source.write_text("".join(f'#include "{member["file"]}"\n' for member in members))
    commands = [shlex.split(member["command"].replace("-isystem ", "-isystem")) for member in members]
    flags = dict.fromkeys(word for words in commands for word in words if re.match(r"-(D|I|isystem|std=)", word))
    root = f"-I{Path(__file__).resolve().parent.parent}"  # first, since `#pragma once` may not see through links
    return {"directory": str(source.parent), "file": str(source), "arguments": ["c++", root, *flags, "-c", str(source)]}


def main() -> None:
    build, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    folder.mkdir(exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    rest = list({entry["file"]: entry for entry in entries if not entry["file"].endswith(".cu")}.values())
    rest = [entry for entry in rest if "/tests/package/consumer/" not in entry["file"]]  # linted as a user builds it
    merged = []
    for name, pattern in GROUPS.items():
        members = [entry for entry in rest if re.search(pattern, entry["command"])]
        rest = [entry for entry in rest if entry not in members]
        if members:
            merged.append(joined(folder / f"{name}.cpp", members))
    (folder / "compile_commands.json").write_text(json.dumps(merged + rest, indent=1))


if __name__ == "__main__":
    main()
