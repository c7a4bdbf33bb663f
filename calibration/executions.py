"""Compares the interpreter with compiled code on generated programs."""

from __future__ import annotations

import shutil
import traceback
from collections import Counter
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from typing import Any

from bench.report import Section
from calibration.generator.program import generate
from calibration.programs import choose_variant
from calibration.runs import Manychain, RefusalError, write_inputs

LENGTH = ("--chains", "44", "--warmup", "300", "--draws", "100")


class Verdict(str, Enum):
    SAME = "Give the same result in every digit"
    REFUSED = "Are refused in the same words"
    DIFFERS = "DIFFER"
    FAILED = "FAIL, or meet a fault in the generator"


def judge(manychain: Manychain, folder: Path, seed: int) -> tuple[Verdict, str]:
    program = generate(seed)
    write_inputs(folder, program.text, program.data)
    flags = [*LENGTH, *choose_variant(program, seed)]
    if "--sampler" not in flags and seed % 2 == 0:
        flags += ["--sampler", "hmc"]

    def outcome(execution: str) -> dict[str, Any]:
        try:
            summary = manychain.run(folder, list(program.expected), seed, *flags, "--execute", execution)
        except RefusalError as error:
            return {"refusal": str(error)}
        return summary | {"seconds": None}

    interpreted = outcome("interpret")
    if interpreted != outcome("compile"):
        return Verdict.DIFFERS, f"with {' '.join(flags)}"
    return (Verdict.REFUSED, interpreted["refusal"]) if "refusal" in interpreted else (Verdict.SAME, "")


def compare(manychain: Manychain, work: Path, seed: int) -> tuple[Verdict, str]:
    """With a line on a program that does not give the same result. Only that stays in the work folder."""
    folder = work / f"executions-{seed}"
    try:
        verdict, detail = judge(manychain, folder, seed)
    except Exception:  # it fails the check, but should not cost the other programs' hour
        verdict, detail = Verdict.FAILED, " ".join(traceback.format_exc(-2).split())
    if verdict is Verdict.SAME:
        shutil.rmtree(folder)
        return verdict, ""
    return verdict, f"program {seed}, {verdict.name}: {detail}"


def tabulate(outcomes: Iterable[tuple[str, str]]) -> Section:
    results = [(Verdict(verdict), line) for verdict, line in outcomes]
    counts = Counter(verdict for verdict, _ in results)
    caption = "Each generated program makes one short run in the interpreter, and one as compiled code."
    section = Section("Interpreted and compiled", caption, [f"Of {len(results):,} programs", "Outcome"])
    section.rows = [[f"{counts[verdict]:,}", verdict.value] for verdict in Verdict if counts[verdict]]
    section.notes = [line for verdict, line in results if verdict is Verdict.REFUSED]
    section.faults = [line for verdict, line in results if verdict in (Verdict.DIFFERS, Verdict.FAILED)]
    if counts[Verdict.REFUSED] >= len(results) / 2:
        section.faults.append("half or more are refused, and so compare no arithmetic")
    return section
