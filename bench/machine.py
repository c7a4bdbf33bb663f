"""Describes the machine, since a figure means little without it."""

import os
import platform
import re
from pathlib import Path

from bench import process


def cores() -> int:
    return len(os.sched_getaffinity(0))


def processor() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model.group(1) if model else platform.machine()}, {cores()} cores"


def gpu() -> str:
    try:
        query = process.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"])
    except process.BenchmarkError:
        return "unknown: nvidia-smi gave no answer"
    return "; ".join(line.replace(", ", ", driver ") for line in query.stdout.splitlines())
