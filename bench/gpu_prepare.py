"""For scripts/gpu-check: writes the models for the sanitizers and the profiler, and compiles all kernels beforehand."""

import argparse
import tempfile
from pathlib import Path

from bench import large
from bench.gpu import HMC, ROWS, inlined, with_team
from bench.manychain import Manychain
from bench.models import MODELS, Model

SANITIZED_ROWS = 8200  # about the fewest that get a large model's code


def compile_all(subject: Manychain, gpu: str, large_models: list[Model]) -> None:
    for model in MODELS:
        subject.compile_for(model, gpu)
        subject.compile_for(model, gpu, *HMC)
    for model in MODELS[:2]:
        inlined(subject).compile_for(model, gpu)
    with tempfile.TemporaryDirectory() as scratch:
        for model in (*large_models, large.wide(ROWS[-1], Path(scratch))):
            for size in (1, 32):  # all larger teams have the same code
                with_team(subject, size).compile_for(model, gpu, *HMC)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.gpu_prepare", description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path, help="for the models, and the root of the cache")
    parser.add_argument("gpu", nargs="?", help="such as sm_90. Without one, nothing is compiled")
    given = parser.parse_args()
    subject = Manychain(given.program.resolve(), given.folder.resolve())
    written = [large.wide(rows, given.folder) for rows in (SANITIZED_ROWS, ROWS[0])]
    if given.gpu and subject.has_nvrtc():
        compile_all(subject, given.gpu, written)


if __name__ == "__main__":
    main()
