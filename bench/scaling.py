"""How manychain's time and memory change with threads, the execution, chains and rows."""

from dataclasses import asdict, replace

from bench import jags, large, machine
from bench.models import Model
from bench.process import BenchmarkError
from bench.report import Plot, Section
from bench.setup import Setup, measure_each

CHAINS = {"cpu": (16, 128, 1024, 8192), "cuda": (1024, 8192, 65536, 524288)}
MOST_JAGS_ROWS = {"wide": 10_000, "deep": 0}  # beyond these it takes minutes


def threads(setup: Setup) -> list[Section]:
    cores = machine.cores()
    section = Section("CPU threads", ["model", "1 thread", f"{cores} threads", "speed-up", "parameters"])
    if cores == 1:
        section.notes.append("Skipped: this machine has one core.")
        return [section]
    serial = replace(setup.subject, backend="cpu", threads=1)

    def measure(model: Model) -> list[str]:
        ess, one = serial.run_for(model, 2 * setup.seconds)
        many = replace(serial, threads=cores).run(model, "--ess", str(ess))
        section.measurements[model.name] = {"ess": ess, "one_thread": asdict(one), "all_threads": asdict(many)}
        if one.summary["parameters"] != many.summary["parameters"]:
            raise BenchmarkError(f"1 and {cores} threads give different parameters at --ess {ess}")
        return [f"{one.seconds:.2f} s", f"{many.seconds:.2f} s", f"{one.seconds / many.seconds:.2f}x", "identical"]

    measure_each(setup.models[:2], section, measure)
    return [section]


def executions(setup: Setup) -> list[Section]:
    columns = ["model", "default chains", "16 chains", "seconds to the first sweep", "parameters"]
    section = Section("Interpreting", columns)
    section.notes.append("The ratios are of the interpreter's CPU time to that of compiled code from a warm cache.")
    subject = replace(setup.subject, backend="cpu")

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
        f"Seconds to an ESS of {ess:,}, by chains",
        ["model", *(f"{count:,}" for count in counts)],
        plot=Plot("chains", "seconds"),
    )

    def measure(model: Model) -> list[str]:
        setup.subject.run(model, "--execute", "compile")
        seconds = {n: setup.subject.run(model, "--ess", str(ess), "--chains", str(n)).seconds for n in counts}
        section.measurements[model.name] = seconds
        for count, taken in seconds.items():
            section.plot.add(model.name, count, taken)
        return [f"{taken:.2f}" for taken in seconds.values()]

    measure_each(setup.models[:2], section, measure)
    return [section]


def rows(setup: Setup) -> list[Section]:
    section = Section(
        "From the files to the first sweep, by rows",
        ["model", "rows", "seconds", "peak MiB", "JAGS's seconds", "JAGS's peak MiB"],
        plot=Plot("rows", "seconds"),
    )
    for make in (large.wide, large.deep):
        for count in (10**power for power in range(4, 7) if 10**power <= setup.most_rows):
            model = make(count, setup.scratch)
            ours = replace(setup.subject, cache=model.folder / "cache").compile(model)
            theirs = jags.Jags().compile(model) if jags.is_installed() and count <= MOST_JAGS_ROWS[model.name] else None
            cells = [f"{ours.summary['seconds']['compile']:.1f}", f"{ours.peak_mib:.0f}", "", ""]
            section.plot.add(f"manychain, {model.name}", count, ours.summary["seconds"]["compile"])
            if theirs:
                cells[2:] = f"{theirs.seconds:.1f}", f"{theirs.peak_mib:.0f}"
                section.plot.add(f"JAGS, {model.name}", count, theirs.seconds)
            section.rows.append([model.name, f"{count:,}", *cells])
            record = {"manychain": asdict(ours), "jags": theirs and asdict(theirs)}
            section.measurements[f"{model.name} {count}"] = record
    return [section]
