"""Compares the interpreter with compiled code on generated programs."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

from calibration.generator.program import generate
from calibration.programs import choose_flags
from calibration.runs import Manychain, RefusalError, write_inputs

LENGTH = ("--chains", "44", "--warmup", "300", "--draws", "100")


def outcome(manychain: Manychain, folder: Path, monitors: list[str], seed: int, flags: list[str]) -> dict[str, Any]:
    try:
        return {**manychain.run(folder, monitors, seed, *flags), "seconds": None}
    except RefusalError as error:
        return {"refusal": str(error)}


def gives_same_bits(manychain: Manychain, work: Path, seed: int) -> bool:
    """Only a program that does not stays in the work folder, under its seed."""
    program, folder = generate(seed), work / str(seed)
    write_inputs(folder, program.text, program.data)
    flags = choose_flags(program, seed)
    ess = flags.index("--ess")
    flags[ess : ess + 2] = LENGTH
    if "--sampler" not in flags and seed % 2 == 0:
        flags += ["--sampler", "hmc"]
    interpreted, compiled = (
        outcome(manychain, folder, list(program.expected), seed, [*flags, "--execute", execution])
        for execution in ("interpret", "compile")
    )
    if interpreted == compiled:
        shutil.rmtree(folder)
    else:
        print(f"program {seed} DIFFERS, with {' '.join(flags)}", flush=True)
    return interpreted == compiled
