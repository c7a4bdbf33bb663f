"""Measures manychain against JAGS and against samplers written by hand. Prints Markdown tables and writes JSON."""

import argparse
import math
import sys
import tempfile
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from bench import jags, machine, report
from bench.benchmarks import BENCHMARKS, Setup
from bench.manychain import Manychain
from bench.models import MODELS, ROOT
from bench.process import BenchmarkError
from bench.sampler import Sampler


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    add = parser.add_argument
    add("--program", type=Path, default=ROOT / "build/manychain", help="default: build/manychain")
    add("--backend", choices=["cpu", "cuda"], default="cpu", help="default: cpu, on one thread")
    add("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS), help="benchmarks to run (default: all)")
    add("--models", nargs="+", choices=[model.name for model in MODELS], help="default: all")
    add("--seconds", type=float, default=2, help="the rough length of one timed run (default: 2)")
    add("--seed", type=int, default=1, help="default: 1")
    add("--json", type=Path, default=ROOT / "build/benchmark.json", help="default: build/benchmark.json")
    arguments = parser.parse_args()
    if not 0 < arguments.seconds < math.inf:
        parser.error("--seconds must be a positive number")
    if arguments.seed < 0:
        parser.error("--seed must not be negative")
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is missing; build it with scripts/build benchmarks")
    return arguments


def choose_peers(subject: Manychain) -> tuple[list[Sampler], str]:
    """The samplers to compare with, and a description of them."""
    if jags.is_installed():
        peers: list[Sampler] = [jags.Jags(modules, subject.seed) for modules in ((), ("glm",))]
        return peers, f"{jags.version()} on one core, with and without its glm module"
    # With the same seed the two would share their random numbers, and agree too easily.
    stand_in = replace(subject, backend="cpu", threads=1, seed=subject.seed + 1)
    return [stand_in], f"{stand_in.name}, because JAGS is not installed"


def measure(arguments: argparse.Namespace, cache: Path) -> bool:
    subject = Manychain(arguments.program.resolve(), cache, arguments.backend, seed=arguments.seed)
    peers, peers_description = choose_peers(subject)
    models = [model for model in MODELS if not arguments.models or model.name in arguments.models]
    setup = Setup(subject, peers, models, arguments.seconds)
    context = {
        "Date": datetime.now(timezone.utc).strftime("%Y-%m-%d"),
        "Program": subject.version(),
        "Processor": machine.processor(),
        **({"GPU": machine.gpu()} if arguments.backend == "cuda" else {}),
        "Peer": peers_description,
        "Timed runs": f"about {arguments.seconds:g} s each, seed {arguments.seed}",
    }
    print(*(f"- {label}: {text}" for label, text in context.items()), sep="\n", end="\n\n", flush=True)

    sections: dict[str, report.Section] = {}
    for name in arguments.only:
        sections[name] = BENCHMARKS[name](setup)
        # Reported one by one, so that a run that is cut short leaves what it has.
        print(report.markdown(sections[name]), flush=True)
        report.write_json(arguments.json, context, sections)
    return not any(section.faults for section in sections.values())


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="manychain-bench-") as cache:
            return 0 if measure(arguments, Path(cache)) else 1
    except (BenchmarkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
