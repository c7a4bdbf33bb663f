"""How manychain's time and memory change with threads, the execution, chains and rows."""

from dataclasses import asdict

from bench import jags, large, machine
from bench.models import Model
from bench.process import BenchmarkError
from bench.report import Plot, Section, mib_text
from bench.setup import Setup, measure_each

CHAINS = {"cpu": (16, 128, 1024, 8192), "cuda": (1024, 8192, 65536, 524288)}
ROWS = (10_000, 100_000, 1_000_000)
MOST_JAGS_ROWS = {"wide": 10_000, "deep": 0}  # beyond these it takes minutes


def threads(setup: Setup) -> list[Section]:
    cores = machine.cores()
    columns = ["model", "1 thread", f"{cores} threads", "speed-up", "parameters"]
    section = Section("CPU threads", "The same run on one thread and on all cores.", columns)
    if cores == 1:
        section.notes.append("Skipped: this machine has one core.")
        return [section]
    serial = setup.subject.on_cpu()

    def measure(model: Model) -> list[str]:
        ess, one = serial.run_for(model, 2 * setup.seconds)
        many = serial.on_cpu(cores).run(model, "--ess", str(ess))
        section.measurements[model.name] = {"ess": ess, "one_thread": asdict(one), "all_threads": asdict(many)}
        if one.summary["parameters"] != many.summary["parameters"]:
            raise BenchmarkError(f"1 and {cores} threads give different parameters at --ess {ess}")
        return [f"{one.seconds:.2f} s", f"{many.seconds:.2f} s", f"{one.seconds / many.seconds:.2f}x", "identical"]

    measure_each(setup.models[:2], section, measure)
    return [section]


def executions(setup: Setup) -> list[Section]:
    columns = ["model", "default chains", "16 chains", "seconds to set up", "parameters"]
    caption = "The interpreter's CPU time, over that of compiled code from a warm cache."
    section = Section("Interpreting", caption, columns)
    subject = setup.subject.on_cpu()

    def measure(model: Model) -> list[str]:
        ess, _ = subject.run_for(model, setup.seconds)
        cells, records = [], []
        for flags in ([], ["--chains", "16"]):
            flags += ["--ess", str(ess), "--execute"]
            slow, fast = (subject.run(model, *flags, execution) for execution in ("interpret", "compile"))
            if slow.summary["parameters"] != fast.summary["parameters"]:
                raise BenchmarkError(f"the interpreter and compiled code give different parameters at --ess {ess}")
            cells.append(f"{slow.cpu_seconds / fast.cpu_seconds:.2f}x")
            records.append({"interpreted": asdict(slow), "compiled": asdict(fast)})
        section.measurements[model.name] = records
        return [*cells, f"{slow.summary['seconds']['compile']:.3f}", "identical"]

    measure_each(setup.models, section, measure)
    return [section]


def chains(setup: Setup) -> list[Section]:
    counts = CHAINS[setup.subject.backend]
    ess = 100_000 if setup.subject.backend == "cpu" else 1_000_000
    section = Section(
        "Chains",
        f"Seconds to an ESS of {ess:,} from a warm cache, by the number of chains.",
        ["model", *(f"{count:,}" for count in counts)],
        plot=Plot("chains", "seconds"),
    )

    def measure(model: Model) -> list[str]:
        setup.subject.fill_cache(model)
        seconds = {n: setup.subject.run(model, "--ess", str(ess), "--chains", str(n)).seconds for n in counts}
        section.measurements[model.name] = seconds
        for count, taken in seconds.items():
            section.plot.add(model.name, count, taken)
        return [f"{taken:.2f}" for taken in seconds.values()]

    measure_each(setup.models[:2], section, measure)
    return [section]


def rows(setup: Setup) -> list[Section]:
    section = Section(
        "Rows",
        "Seconds from an empty cache. manychain's set-up is reading, planning and assembling, and its whole run also "
        "finds starts for two chains and makes one sweep. JAGS has one chain and ends before its first sweep. It is "
        "left out where it takes minutes.",
        ["model", "rows", "set-up", "whole run", "peak MiB", "JAGS", "JAGS's peak MiB"],
        plot=Plot("rows", "seconds"),
    )

    def measure(model: Model, count: int) -> list[str]:
        ours = setup.subject.run_cold(model, "--warmup", "0", "--draws", "1", "--chains", "2", must_converge=False)
        theirs = jags.Jags().set_up(model) if jags.is_installed() and count <= MOST_JAGS_ROWS[model.name] else None
        section.measurements[f"{model.name} {count}"] = {"manychain": asdict(ours), "jags": theirs and asdict(theirs)}
        section.plot.add(f"manychain, {model.name}", count, ours.seconds)
        cells = [f"{ours.summary['seconds']['compile']:.1f}", f"{ours.seconds:.1f}", mib_text(ours.peak_mib)]
        if not theirs:
            return [*cells, "", ""]
        section.plot.add(f"JAGS, {model.name}", count, theirs.seconds)
        return [*cells, f"{theirs.seconds:.1f}", mib_text(theirs.peak_mib)]

    for make in (large.wide, large.deep):
        for count in sorted({min(count, setup.most_rows) for count in ROWS}):
            model = make(count, setup.scratch)
            with section.recording_faults(f"{model.name}, {count:,} rows"):
                section.rows.append([model.name, f"{count:,}", *measure(model, count)])
    return [section]
