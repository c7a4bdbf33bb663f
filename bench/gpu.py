"""What the GPU's compiler takes, and what its kinds of kernel give."""

from dataclasses import asdict, replace

from bench import large, machine
from bench.manychain import Manychain
from bench.models import Model
from bench.process import BenchmarkError, TimeLimitError
from bench.report import Section
from bench.setup import Setup, measure_each

TEAMS = {"a thread": 1, "a warp": 32, "a block of 256": 256}
ROWS = (100_000, 1_000_000)
CHAINS, SWEEPS = 128, 2
HMC = ("--sampler", "hmc")
MOST_SECONDS = {100_000: 7, 1_000_000: 14}  # for one form, so that all four fit in a step of scripts/gpu-check


def with_team(subject: Manychain, size: int) -> Manychain:
    return replace(subject, variables=(("MANYCHAIN_GPU_TEAM", str(size)),))


def inlined(subject: Manychain) -> Manychain:
    return replace(subject, variables=(("MANYCHAIN_GPU_INLINE", "1"),))


def on_all_cores(subject: Manychain) -> Manychain:
    return subject.on_cpu(machine.cores())


def compiling(setup: Setup) -> list[Section]:
    caption = f"`manychain compile --gpu {setup.gpu}` from an empty cache, on all cores."
    section = Section("Compiling for a GPU", caption, ["model", "seconds", "units", "registers"])
    if not setup.subject.has_nvrtc():
        section.notes.append("Skipped: it needs NVRTC.")
        return [section]

    def measure(model: Model) -> list[str]:
        with setup.subject.with_empty_cache() as cold:
            outcome = cold.compile_for(model, setup.gpu)
        report = section.measurements[model.name] = outcome.summary
        return [f"{outcome.seconds:.1f}", str(report["compiled"]), str(report["kernels"][-1]["registers"])]

    measure_each(setup.models, section, measure)
    return [section]


def teams(setup: Setup) -> list[Section]:
    columns = ["rows", *TEAMS, f"{machine.cores()} CPU cores"]
    section = Section("Teams", f"Seconds for a trajectory of {CHAINS} chains, by the threads of each.", columns)
    subjects = [*(with_team(setup.subject, size) for size in TEAMS.values()), on_all_cores(setup.subject)]
    rows = min(ROWS[-1], setup.most_rows)

    def measure(subject: Manychain, model: Model) -> str:
        flags = [*HMC, "--warmup", "0", "--draws", str(SWEEPS), "--chains", str(CHAINS)]
        limit = MOST_SECONDS[ROWS[0] if rows <= ROWS[0] else ROWS[-1]]
        try:
            outcome = replace(subject, time_limit=limit).run(model, *flags, must_converge=False)
        except TimeLimitError:
            return f"no answer in {limit} s"
        section.measurements.setdefault(model.folder.name, []).append(asdict(outcome))
        return f"{outcome.summary['seconds']['sampling'] / SWEEPS:.3f}"

    model = large.wide(rows, setup.scratch)
    with section.recording_faults(f"{rows:,} rows"):
        section.rows.append([f"{rows:,}", *(measure(subject, model) for subject in subjects)])
    return [section]


def large_wait(setup: Setup) -> list[Section]:
    caption = "Seconds on the clock to an ESS of 400, from an empty cache."
    section = Section("The wait on a large model", caption, ["model", "rows", "seconds", "chains"])
    rows = min(ROWS[-1], setup.most_rows)
    subject = on_all_cores(setup.subject) if setup.subject.backend == "cpu" else setup.subject

    def measure(model: Model) -> list[str]:
        outcome = subject.run_cold(model, "--ess", "400")
        section.measurements[model.name] = asdict(outcome)
        return [f"{rows:,}", f"{outcome.seconds:.1f}", str(outcome.summary["chains"])]

    measure_each([large.wide(rows, setup.scratch)], section, measure)
    return [section]


def kernels(setup: Setup) -> list[Section]:
    columns = ["model", "linked units", "inlined", "parameters", f"{machine.cores()} CPU cores"]
    section = Section("Linked and inlined kernels", "Effective draws per second, warm-up included.", columns)

    def measure(model: Model) -> list[str]:
        ess, linked = setup.subject.run_for(model, setup.seconds)
        whole = inlined(setup.subject).run(model, "--ess", str(ess))
        _, on_cpu = on_all_cores(setup.subject).run_for(model, setup.seconds)
        section.measurements[model.name] = [asdict(outcome) for outcome in (linked, whole, on_cpu)]
        if linked.summary["parameters"] != whole.summary["parameters"]:
            raise BenchmarkError(f"linked and inlined kernels give different parameters at --ess {ess}")
        rates = [f"{setup.subject.to_run(each).least_ess / each.seconds:,.0f}" for each in (linked, whole, on_cpu)]
        return [*rates[:2], "identical", rates[2]]

    measure_each(setup.models[:2], section, measure)
    return [section]
