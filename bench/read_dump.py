"""Reads the benchmark's data for the peers that are written in Python. Needs NumPy, as they do."""

import re
from pathlib import Path
from typing import Any

import numpy as np

Data = dict[str, Any]


def read_dump(path: Path) -> Data:
    """Enough of R's format for the benchmark's own files. Arrays come back flat."""
    pieces = re.findall(r"^(\w+) <- (?:structure\()?(?:c\(([^)]*)\)|(\S+))", path.read_text(), re.MULTILINE)
    return {name: np.array((many or one).replace("NA", "nan").split(","), float) for name, many, one in pieces}
