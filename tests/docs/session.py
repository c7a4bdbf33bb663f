"""The Python session of a page. See `Interpreter` in sessions.py."""

import ast
import importlib.util
import re
import sys
import traceback
import warnings
from pathlib import Path


def missing_package(code: str) -> str | None:
    names = ["manychain", *re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE)]
    return next((f"Python's {name}" for name in names if not importlib.util.find_spec(name)), None)


def run(code: str, names: dict) -> int:
    with warnings.catch_warnings(record=True) as caught:
        try:
            # As at a prompt, an expression shows its value.
            for statement in ast.parse(code).body:
                exec(compile(ast.Interactive([statement]), "fence", "single"), names)
        except Exception:
            traceback.print_exc()
            return 1
    for warning in caught:
        print(f"{warning.category.__name__}: {warning.message}")
    return 3 if any(warning.category.__name__ == "ConvergenceWarning" for warning in caught) else 0


sys.path[0] = ""
variables = {"__name__": "__main__"}
for request in sys.stdin:
    fence = Path(request.rstrip("\n")).read_text(encoding="utf-8")
    print("\x1e", missing_package(fence) or run(fence, variables))
