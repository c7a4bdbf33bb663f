"""Measures manychain against JAGS, NIMBLE, nutpie, NumPyro and hand-written code, in Markdown, JSON and a page."""

import argparse
import math
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from datetime import datetime, timezone
from pathlib import Path

from bench import (
    batch,
    disease_map,
    ess_check,
    gpu,
    hidden,
    large,
    machine,
    metropolis,
    mpi,
    peers,
    rjags,
    scaling,
    speed,
    study,
    wait,
)
from bench.hidden_models import SIMULATORS
from bench.manychain import Manychain
from bench.models import MODELS, ROOT
from bench.process import BenchmarkError
from bench.report import Section, markdown, markdown_list
from bench.results import Results, load
from bench.setup import Setup

WIDE_ROWS = 1000
LEAST_ROWS = 200

# In the order of the tables, with the headline figures first.
BENCHMARKS: dict[str, Callable[[Setup], list[Section]]] = {
    "wait": wait.measure,
    "hidden": hidden.against_peers,
    "hidden-sizes": hidden.by_size,
    "disease-map": disease_map.measure,
    "speed": speed.against_peers,
    "matrices": speed.matrices,
    "ess": ess_check.measure,
    "rjags": rjags.measure,
    "batch": batch.measure,
    "study": study.measure,
    "execute": scaling.executions,
    "chains": scaling.chains,
    "rows": scaling.rows,
    "threads": scaling.threads,
    "ranks": mpi.measure,
    "library": metropolis.measure,
    "gpu-compile": gpu.compiling,
    "large-wait": gpu.large_wait,
    "gpu-teams": gpu.teams,
    "gpu-kernels": gpu.kernels,
}
FOR_A_GPU = ("large-wait", "gpu-teams", "gpu-kernels")
MODEL_NAMES = [*(model.name for model in MODELS), "wide", *SIMULATORS, *batch.FAMILIES, *study.DESIGNS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    add = parser.add_argument
    add("--program", type=Path, default=ROOT / "build/manychain", help="default: build/manychain")
    add("--backend", choices=["cpu", "cuda"], default="cpu", help="default: cpu, on one thread")
    add("--only", nargs="+", choices=BENCHMARKS, help="benchmarks to run (default: all that suit the back end)")
    add("--models", nargs="+", choices=MODEL_NAMES, default=[], help="default: all")
    add("--resume", action="store_true", help="keep the benchmarks that the JSON file has, if there is one yet")
    add("--again", nargs="+", choices=BENCHMARKS, default=[], metavar="NAME", help="resume, but measure these anew")
    add("--rscript", help="the Rscript of an R that has NIMBLE (default: the one on the PATH)")
    add("--gpu", default=Setup.gpu, help="the GPU that gpu-compile compiles for (default: %(default)s)")
    add("--cache", type=Path, help="the root of a kernel cache for the warm runs (default: an empty one)")
    add("--seconds", type=float, default=2, help="the rough length of one timed run (default: 2)")
    add("--rows", type=int, default=1_000_000, help="the most rows of a large model (default: %(default)s)")
    add("--sets", type=int, default=Setup.most_sets, help="the most data sets of a batch (default: %(default)s)")
    add("--seed", type=int, default=1, help="default: 1")
    add("--json", type=Path, default=ROOT / "build/benchmark.json", help="default: build/benchmark.json")
    arguments = parser.parse_args()
    suited = [name for name in BENCHMARKS if arguments.backend == "cuda" or name not in FOR_A_GPU]
    arguments.only = arguments.only or suited
    if not 0 < arguments.seconds < math.inf:
        parser.error("--seconds must be a positive number")
    if arguments.rows < LEAST_ROWS or arguments.sets < 1 or arguments.seed < 0:
        parser.error(f"--rows must be at least {LEAST_ROWS}, --sets at least 1 and --seed at least 0")
    if arguments.json.suffix != ".json":
        parser.error("--json must end in .json, since the Markdown and the page go beside it")
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing; build it with scripts/build benchmarks")
    if arguments.rscript and not shutil.which(arguments.rscript):
        parser.error(f"--rscript must be a program, which {arguments.rscript} is not")
    return arguments


def make_setup(arguments: argparse.Namespace, scratch: Path) -> Setup:
    cache = (arguments.cache or scratch).resolve()
    subject = Manychain(arguments.program.resolve(), cache, arguments.backend, seed=arguments.seed)
    models = [*MODELS, large.wide(WIDE_ROWS, scratch)]
    return Setup(
        subject,
        peers.samplers(subject),
        [model for model in models if not arguments.models or model.name in arguments.models],
        arguments.seconds,
        arguments.rows,
        scratch,
        arguments.sets,
        arguments.models,
        arguments.rscript or Setup.rscript,
        arguments.gpu,
    )


def describe(setup: Setup) -> dict[str, str]:
    subject = setup.subject
    return {
        "Program": subject.version(),
        "Processor": machine.processor(),
        **({"GPU": machine.gpu()} if subject.backend == "cuda" else {}),
        **peers.describe(setup.rscript),
        "Timed runs": f"about {setup.seconds:g} s each, seed {subject.seed}",
        "Largest inputs": f"{setup.most_rows:,} rows, {setup.most_sets:,} data sets",
        **({"Models": ", ".join(sorted(setup.chosen_models))} if setup.chosen_models else {}),
    }


def run_benchmark(name: str, setup: Setup) -> list[Section]:
    try:
        return BENCHMARKS[name](setup)
    except Exception:  # even a fault of this package should not cost the other benchmarks' hour
        return [Section(name, "It did not end.", [], faults=[traceback.format_exc()])]


def measure(arguments: argparse.Namespace, scratch: Path) -> bool:
    setup = make_setup(arguments, scratch)
    results = Results(datetime.now(timezone.utc).strftime("%Y-%m-%d"), describe(setup))
    if (arguments.resume or arguments.again) and arguments.json.exists():
        results = load(arguments.json, results.context)
    print(markdown_list(results.heading), flush=True)

    for name in dict.fromkeys([*arguments.only, *arguments.again]):
        if name not in results.benchmarks or name in arguments.again:
            print(f"measuring {name}", file=sys.stderr, flush=True)
            start = time.monotonic()
            measured = results.benchmarks | {name: run_benchmark(name, setup)}
            results.benchmarks = {each: measured[each] for each in BENCHMARKS if each in measured}
            results.seconds[name] = round(time.monotonic() - start, 1)
            results.save(arguments.json)
        print(*map(markdown, results.benchmarks[name]), sep="\n", flush=True)
    return not any(section.faults for section in results.sections)


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="manychain-bench-") as scratch:
            return 0 if measure(arguments, Path(scratch)) else 1
    except (BenchmarkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted; --resume goes on with the benchmark that was cut short", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
