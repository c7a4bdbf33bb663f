"""Describes the machine, since a figure means little without it."""

import os
import platform
import re
from pathlib import Path

from bench import process

CPU_INFO = Path("/proc/cpuinfo")
VECTOR_FLAGS = {"avx512dq": "AVX-512", "avx2": "AVX2", "asimd": "NEON"}  # the widest first


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def processor() -> str:
    facts = CPU_INFO.read_text() if CPU_INFO.exists() else ""
    model = re.search(r"^model name\s*: (.*)$", facts, re.MULTILINE)
    vectors = next((f" with {name}" for flag, name in VECTOR_FLAGS.items() if flag in facts.split()), "")
    return f"{model.group(1) if model else platform.machine()}{vectors}, {cores()} cores"


def gpu() -> str:
    try:
        query = process.run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"])
    except process.BenchmarkError:
        return "unknown: nvidia-smi gave no answer"
    return "; ".join(line.replace(", ", ", driver ") for line in query.stdout.splitlines())
