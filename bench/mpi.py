"""How manychain-mpi scales on this machine's cores, and what its ranks exchange."""

import re
import shutil
from dataclasses import dataclass, replace
from itertools import pairwise

from bench import machine
from bench.manychain import Manychain
from bench.models import Model
from bench.process import BenchmarkError
from bench.report import Section
from bench.setup import Setup, measure_each

CHAINS, PIECES = 1024, 32
# For a number of GPUs with 32,768 chains each, the pieces that host/engine/run/partition.cpp makes.
CLUSTERS = {8: 512, 512: 4096}
MOST_CHAIN_MEANS = 4096
BYTES_PER_SECOND = 10e9  # of a cluster's network
# Open MPI otherwise refuses to run in most containers.
MPIRUN = ("env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "mpirun")


@dataclass(frozen=True)
class Exchange:
    command: str
    sent: int  # bytes, to each rank
    received: int  # from all but rank 0


def latest_window(messages: str) -> list[Exchange]:
    """The last of warm-up. Each window begins with its settings, and so does the sampling after them."""
    found = re.findall(r"^exchange: (\w+), (\d+) bytes to each rank, (\d+) back$", messages, re.MULTILINE)
    exchanges = [Exchange(command, int(sent), int(received)) for command, sent, received in found]
    starts = [i for i, each in enumerate(exchanges) if each.command == "tune"]
    for start, end in reversed(list(pairwise(starts))):
        if any(each.command == "chain_means" for each in exchanges[start:end]):
            return exchanges[start:end]
    raise BenchmarkError("the trace shows no window of warm-up that tests the chains")


def estimate(window: list[Exchange], gpus: int) -> float:
    """The bytes that rank 0 would receive."""
    per_piece = sum(each.received for each in window if each.command != "chain_means") / (PIECES / 2)
    return (per_piece * CLUSTERS[gpus] + 8 * MOST_CHAIN_MEANS) * (gpus - 1) / gpus + 16 * (gpus - 1)


def measure(setup: Setup) -> list[Section]:
    columns = ["model", "1 rank", "2 ranks", "speed-up", "parameters"]
    speed = Section("MPI", "The same run on ranks of one thread each.", columns)
    program = setup.subject.program.with_name("manychain-mpi")
    if not program.exists() or not shutil.which("mpirun") or machine.cores() == 1:
        speed.notes.append("Skipped: it needs manychain-mpi, mpirun and two cores.")
        return [speed]
    serial = setup.subject.on_cpu()

    def on_ranks(count: int, *variables: str) -> Manychain:
        return replace(serial, program=program, launcher=(*MPIRUN, "-n", str(count), "env", *variables))

    def time_ranks(model: Model) -> list[str]:
        ess, alone = serial.run_for(model, 10 * setup.seconds)
        one, two = (on_ranks(count).run(model, "--ess", str(ess)) for count in (1, 2))
        speed.measurements[model.name] = {"ess": ess, "one_rank": one.seconds, "two_ranks": two.seconds}
        if not alone.summary["parameters"] == one.summary["parameters"] == two.summary["parameters"]:
            raise BenchmarkError(f"the number of ranks changes the parameters at --ess {ess}")
        return [f"{one.seconds:.1f} s", f"{two.seconds:.1f} s", f"{one.seconds / two.seconds:.2f}x", "identical"]

    estimates = [f"estimate for {gpus} GPUs" for gpus in CLUSTERS]
    traffic = Section(
        "Bytes between ranks",
        f"Counted in the last window of warm-up, with {CHAINS:,} chains on two ranks. The last two columns are "
        "**estimates, not measurements**, of what rank 0 would receive with 32,768 chains on each GPU.",
        ["model", "exchanges", "to each rank", "to rank 0", *estimates],
    )

    def count_bytes(model: Model) -> list[str]:
        window = latest_window(on_ranks(2, "MANYCHAIN_TRACE_RANKS=1").run(model, "--chains", str(CHAINS)).messages)
        measured = [len(window), sum(each.sent for each in window), sum(each.received for each in window)]
        estimated = [estimate(window, gpus) for gpus in CLUSTERS]
        traffic.measurements[model.name] = {"measured": measured, "estimated": estimated}
        return [*(f"{each:,}" for each in measured), *(f"{each / 1e6:,.1f} MB" for each in estimated)]

    measure_each(setup.models[:2], speed, time_ranks)
    measure_each(setup.models, traffic, count_bytes)
    if traffic.rows:
        most = max(max(each["estimated"]) for each in traffic.measurements.values())
        milliseconds = 1000 * most / BYTES_PER_SECOND
        traffic.notes.append(f"At an assumed {BYTES_PER_SECOND / 1e9:g} GB/s, the largest takes {milliseconds:.1f} ms.")
    return [speed, traffic]
