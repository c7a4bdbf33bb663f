"""manychain against its peers in long runs."""

import math
from dataclasses import asdict

from bench import agreement, jags, jags_wait, large
from bench.models import Model
from bench.report import Plot, Section, mib_text, ratio_columns, ratio_text, row_of_means
from bench.sampler import Run
from bench.setup import Setup, measure_each

GOALS = (1_000, 100_000)
FIELD_SITES = 100


def rate(setup: Setup, run: Run) -> float:
    """Effective draws per second of sampling, which on the CPU is a core-second.

    Warm-up is left out. It is up to a third of a slow peer's short run, and next to nothing of a long one.
    """
    busy_cores = run.cpu_seconds / run.seconds if setup.subject.backend == "cpu" else 1
    return run.least_ess / ((run.seconds - run.warmup_seconds) * busy_cores)


def rate_caption(setup: Setup) -> str:
    unit = "core-second" if setup.subject.backend == "cpu" else "second"
    return f"Effective draws per {unit} after warm-up, with {setup.subject.name}."


def times_to_goals(setup: Setup, model: Model) -> list[float]:
    """For each goal, the seconds with an empty kernel cache and then with a warm one."""
    setup.subject.fill_cache(model)
    runs = (setup.subject.run_cold, setup.subject.run)
    return [run(model, "--ess", str(ess)).seconds for ess in GOALS for run in runs]


def estimated_times_to_goals(run: Run) -> list[float]:
    return [compiling + run.seconds_to(ess) for ess in GOALS for compiling in (run.compile_seconds, 0)]


def against_peers(setup: Setup) -> list[Section]:
    families = list(dict.fromkeys(peer.family for peer in setup.peers))
    rates = Section(
        "Long runs",
        rate_caption(setup),
        ["model", "manychain", *ratio_columns(families), agreement.COLUMN],
        plot=Plot("model", "effective draws per second", bars=True),
    )
    times = Section(
        "Seconds to an ESS, and memory",
        "Seconds on the clock. In a cold run, manychain compiles on a second core while it samples. A peer's seconds "
        "are worked out from its warm-up and its rate.",
        ["model", "sampler", *(f"{ess:,} {cache}" for ess in GOALS for cache in ("cold", "warm")), "peak MiB"],
    )
    ratios: dict[str, list[float]] = {family: [] for family in families}

    def add_times(model: Model, run: Run, seconds: list[float]) -> None:
        times.rows.append([model.name, run.sampler, *(f"{each:,.2f}" for each in seconds), mib_text(run.peak_mib)])

    def measure(model: Model) -> list[str]:
        ours = setup.subject.sample_for(model, setup.seconds)
        theirs = {peer: peer.sample_for(model, setup.seconds) for peer in setup.peers}
        rates.measurements[model.name] = {"manychain": asdict(ours), "peers": list(map(asdict, theirs.values()))}
        gap = agreement.require_agreement(ours.estimates, {run.sampler: run.estimates for run in theirs.values()})
        times.measurements[model.name] = times_to_goals(setup, model)
        add_times(model, ours, times.measurements[model.name])
        own = rate(setup, ours)
        rates.plot.add("manychain", model.name, own)
        cells = []
        for family in families:
            runs = (run for peer, run in theirs.items() if peer.family == family)
            best = max(runs, key=lambda run: rate(setup, run))
            other = rate(setup, best)
            add_times(model, best, estimated_times_to_goals(best))
            rates.plot.add(family, model.name, other)
            ratios[family].append(own / other)
            cells += [f"{other:,.0f}", ratio_text(own / other)]
        return [f"{own:,.0f}", *cells, gap]

    measure_each(setup.models, rates, measure)
    if rates.rows and not rates.faults:
        rates.rows.append(row_of_means(ratios))
    return [rates, times]


def matrices(setup: Setup) -> list[Section]:
    columns = ["model", "manychain", "JAGS", "ratio", agreement.COLUMN]
    sites = min(FIELD_SITES, math.isqrt(setup.most_rows))
    section = Section(f"A dense matrix of {sites} rows", rate_caption(setup), columns)
    if not jags.is_installed():
        section.notes.append("Skipped: it needs JAGS.")
        return [section]

    def measure(model: Model) -> list[str]:
        ours = setup.subject.sample_for(model, setup.seconds)
        # One run of JAGS takes minutes, and its glm module has no sampler for this model.
        theirs = jags_wait.sample(jags.Jags(seed=setup.subject.seed), model, jags.WARMUP_SWEEPS, jags.FIRST_SWEEPS)
        section.measurements[model.name] = {"manychain": asdict(ours), "jags": asdict(theirs)}
        gap = agreement.require_agreement(ours.estimates, {theirs.sampler: theirs.estimates})
        own, other = rate(setup, ours), rate(setup, theirs)
        return [f"{own:,.1f}", f"{other:,.1f}", ratio_text(own / other), gap]

    measure_each([large.field(sites, setup.scratch)], section, measure)
    return [section]
