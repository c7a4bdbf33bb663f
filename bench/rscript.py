"""Runs R, and asks it for its packages."""

import os
import shutil
from functools import cache
from pathlib import Path

from bench import process


def run_r(
    *arguments: str, rscript: str = "Rscript", cwd: Path | None = None, variables: dict[str, str] | None = None
) -> process.Finished:
    """On one thread, unless the variables say otherwise."""
    program = Path(shutil.which(rscript) or rscript).absolute()
    # A conda environment keeps the compiler that its R calls beside Rscript, and may not have been activated.
    path = {"PATH": os.pathsep.join([str(program.parent), *os.get_exec_path()])}
    return process.run([str(program), *arguments], cwd, path | process.ONE_THREAD | (variables or {}))


@cache
def version(package: str, rscript: str = "Rscript") -> str | None:
    """Its name and version, or None if it is not installed."""
    try:
        found = run_r("-e", "cat(format(packageVersion(commandArgs(TRUE))))", package, rscript=rscript)
    except process.BenchmarkError:
        return None
    return f"{package} {found.stdout.strip()}"
