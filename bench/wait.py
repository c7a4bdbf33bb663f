"""How long a user waits for a first answer: manychain from cold, against peers that are spared their compiling."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import median

from bench import agreement, jags_wait, large
from bench.jags import Jags
from bench.models import Model
from bench.nutpie_peer import Nutpie
from bench.process import BenchmarkError
from bench.report import Plot, Section, ratio_columns, ratio_text, row_of_means
from bench.sampler import Run
from bench.setup import Setup

ESS = 1000
SEEDS = 5
LARGE_ROWS = 10_000
CAPTION = (
    f"CPU seconds on one thread to an ESS of {ESS:,} in every monitored value. manychain starts from an empty cache, "
    "and its compiling counts. A ratio is the peer's wait over manychain's, and is bold where manychain loses."
)


@dataclass(frozen=True)
class Case:
    ours: list[Run]  # by seed
    theirs: dict[str, Run]  # by family, in CPU seconds


def cold_runs(setup: Setup, model: Model) -> list[Run]:
    runs = []
    for seed in setup.seeds(SEEDS):
        subject = replace(setup.subject.on_cpu(), seed=seed)
        runs.append(subject.to_run(subject.run_cold(model, "--ess", str(ESS))))
        if runs[-1].least_ess < ESS:
            raise BenchmarkError(f"seed {seed} stops at an ESS of {runs[-1].least_ess:.0f}")
    return runs


def median_wait(runs: Sequence[Run]) -> float:
    return median(run.cpu_seconds for run in runs)


def jags_run(setup: Setup, model: Model, seconds: float) -> dict[str, Run]:
    """By family, and so empty if JAGS is not installed."""
    choices = [peer for peer in setup.peers if isinstance(peer, Jags)]
    return {Jags.family: jags_wait.best_run(choices, model, ESS, seconds)} if choices else {}


def tabulate(title: str, models: Mapping[str, Model], measure_case: Callable[[Model], Case]) -> Section:
    section = Section(title, CAPTION, ["model", "manychain"], plot=Plot("model", "CPU seconds", bars=True))
    ratios: dict[str, list[float]] = {}
    compiling: dict[str, list[float]] = {}
    for label, model in models.items():
        with section.recording_faults(label):
            case = measure_case(model)
            section.measurements[label] = asdict(case)
            estimates = {family: run.estimates for family, run in case.theirs.items()}
            gap = [agreement.require_agreement(case.ours[0].estimates, estimates)] if estimates else []
            ours = median_wait(case.ours)
            section.plot.add("manychain", label, ours)
            cells = []
            for family, run in case.theirs.items():
                theirs = run.seconds_to(ESS)
                section.plot.add(family, label, theirs)
                ratios.setdefault(family, []).append(theirs / ours)
                compiling.setdefault(family, []).append(run.compile_seconds)
                cells += [f"{theirs:,.3f}", ratio_text(theirs / ours)]
            section.rows.append([label, f"{ours:,.3f}", *cells, *gap])
    if ratios:
        section.columns += [*ratio_columns(ratios), agreement.COLUMN]
    if ratios and not section.faults:
        section.rows.append(row_of_means(ratios))
    if spans := [f"{family}, {min(each):.0f} to {max(each):.0f} s" for family, each in compiling.items() if any(each)]:
        section.notes.append(f"The peers' compiling does not count: {'; '.join(spans)}.")
    return section


def measure(setup: Setup) -> list[Section]:
    models = {model.name: model for model in setup.models}
    if "wide" in models and setup.most_rows >= LARGE_ROWS:
        models[f"wide, {LARGE_ROWS:,} rows"] = large.wide(LARGE_ROWS, setup.scratch)

    def measure_case(model: Model) -> Case:
        ours, theirs = cold_runs(setup, model), jags_run(setup, model, setup.seconds)
        nutpies = (peer for peer in setup.peers if isinstance(peer, Nutpie))
        return Case(ours, theirs | {peer.family: peer.sample_for(model, setup.seconds) for peer in nutpies})

    return [tabulate("The wait", models, measure_case)]
