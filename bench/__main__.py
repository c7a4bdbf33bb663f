"""Measures manychain against JAGS, NIMBLE, nutpie, NumPyro and hand-written code, in tables, JSON and a page."""

import argparse
import math
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from bench import (
    disease_map,
    gpu,
    hidden,
    hidden_sizes,
    jags,
    large,
    machine,
    metropolis,
    numpyro_peer,
    nutpie_peer,
    page,
    ranks,
    report,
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
from bench.sampler import Sampler
from bench.setup import Setup

WIDE_ROWS = 1000


def library(setup: Setup) -> list[report.Section]:
    subject = setup.subject
    return [metropolis.measure(subject.program.parent / "bench", subject.backend, setup.seconds, subject.seed)]


BENCHMARKS: dict[str, Callable[[Setup], list[report.Section]]] = {
    "wait": wait.measure,
    "hidden": hidden.measure,
    "hidden-sizes": hidden_sizes.measure,
    "disease-map": disease_map.measure,
    "rjags": rjags.measure,
    "study": study.measure,
    "library": library,
    "speed": speed.against_peers,
    "ess": speed.honesty,
    "matrices": speed.matrices,
    "execute": scaling.executions,
    "threads": scaling.threads,
    "ranks": ranks.measure,
    "chains": scaling.chains,
    "rows": scaling.rows,
    "large-wait": gpu.large_wait,
    "gpu-compile": gpu.compiling,
    "gpu-teams": gpu.teams,
    "gpu-kernels": gpu.kernels,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    add = parser.add_argument
    add("--program", type=Path, default=ROOT / "build/manychain", help="default: build/manychain")
    add("--backend", choices=["cpu", "cuda"], default="cpu", help="default: cpu, on one thread")
    add("--only", nargs="+", choices=BENCHMARKS, help="benchmarks to run (default: all that suit the back end)")
    add("--models", nargs="+", choices=[*(model.name for model in MODELS), "wide", *SIMULATORS], help="default: all")
    add("--rscript", help="the Rscript of an R that has NIMBLE (default: the one on the PATH)")
    add("--gpu", default=Setup.gpu, help="the GPU that gpu-compile compiles for (default: sm_90)")
    add("--cache", type=Path, help="the root of a kernel cache for the warm runs (default: an empty one)")
    add("--seconds", type=float, default=2, help="the rough length of one timed run (default: 2)")
    add("--rows", type=int, default=1_000_000, help="the most rows of a large model (default: 1000000)")
    add("--seed", type=int, default=1, help="default: 1")
    add("--json", type=Path, default=ROOT / "build/benchmark.json", help="default: build/benchmark.json")
    arguments = parser.parse_args()
    unsuited = ("large-wait", "gpu-teams", "gpu-kernels") if arguments.backend == "cpu" else ()
    arguments.only = arguments.only or [name for name in BENCHMARKS if name not in unsuited]
    if not 0 < arguments.seconds < math.inf:
        parser.error("--seconds must be a positive number")
    if arguments.seed < 0:
        parser.error("--seed must not be negative")
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing; build it with scripts/build benchmarks")
    if arguments.rscript and not shutil.which(arguments.rscript):
        parser.error(f"--rscript must be a program, which {arguments.rscript} is not")
    return arguments


def choose_peers(subject: Manychain) -> tuple[list[Sampler], str]:
    """The samplers to compare with, and a description of them."""
    # With the same seed two runs of manychain would share their random numbers, and agree too easily.
    peers: list[Sampler] = [replace(subject, backend="cpu", threads=1, seed=subject.seed + 1)]
    description = "manychain on one core, because JAGS is not installed"
    if jags.is_installed():
        peers = [jags.Jags(modules, subject.seed) for modules in ((), ("glm",))]
        description = f"{jags.version()} on one core"
    if nutpie := nutpie_peer.version():
        peers += [nutpie_peer.Nutpie(subject.seed, tuned) for tuned in (False, True)]
    if version := numpyro_peer.version():
        for chains in (1, numpyro_peer.VECTORISED_CHAINS[subject.backend]):
            peers.append(numpyro_peer.NumPyro(subject.backend, chains, subject.seed))
    return peers, f"{description}; {nutpie or 'nutpie is not installed'}; {version or 'NumPyro is not installed'}"


def measure(arguments: argparse.Namespace, scratch: Path) -> bool:
    cache = (arguments.cache or scratch).resolve()
    subject = Manychain(arguments.program.resolve(), cache, arguments.backend, seed=arguments.seed)
    peers, peers_description = choose_peers(subject)
    known = [*MODELS, large.wide(WIDE_ROWS, scratch)]
    models = [model for model in known if not arguments.models or model.name in arguments.models]
    with_states = [SIMULATORS[name](scratch / name) for name in SIMULATORS if name in (arguments.models or SIMULATORS)]
    rscript = arguments.rscript or Setup.rscript
    sizes = arguments.seconds, arguments.rows
    setup = Setup(subject, peers, models, *sizes, scratch, with_states, rscript, arguments.gpu)
    context = {
        "Date": datetime.now(timezone.utc).strftime("%Y-%m-%d"),
        "Program": subject.version(),
        "Processor": machine.processor(),
        **({"GPU": machine.gpu()} if arguments.backend == "cuda" else {}),
        "Peers": peers_description,
        "Timed runs": f"about {arguments.seconds:g} s each, seed {arguments.seed}",
    }
    print(*(f"- {label}: {text}" for label, text in context.items()), sep="\n", end="\n\n", flush=True)

    sections: list[report.Section] = []
    for name in arguments.only:
        latest = BENCHMARKS[name](setup)
        sections += latest
        # Reported one by one, so that a run that is cut short leaves what it has.
        print(*map(report.markdown, latest), sep="\n", flush=True)
        report.write(arguments.json, report.to_json(context, sections))
        report.write(arguments.json.with_suffix(".html"), page.html(context, sections))
    return not any(section.faults for section in sections)


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="manychain-bench-") as scratch:
            return 0 if measure(arguments, Path(scratch)) else 1
    except (BenchmarkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
