"""The four checks. Each takes a range of seeds through its journal, and gives one table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.report import Section
from calibration import evidence, ranks
from calibration.evidence_cases import Case, all_cases
from calibration.families import FAMILIES
from calibration.journal import Journal, Mapper
from calibration.runs import Manychain

SEEDS_OF_SLOW_METHODS = 5  # unless they are asked for by name. Tempering and SMC take over ten times as long as MCMC


@dataclass(frozen=True)
class Checks:
    manychain: Manychain
    work: Path
    pool: Mapper
    may_give_up: float
    methods: Sequence[str]  # these two for the evidence, and empty for all
    models: Sequence[str]

    def journal(self, *names: str) -> Journal:
        return Journal(self.work / "journal" / f"{'-'.join(names)}.jsonl", self.pool)

    def ranks(self, seeds: range) -> Section:
        results = {
            family.name: ranks.calibrate(self.manychain, family, seeds, self.work, self.journal("ranks", family.name))
            for family in FAMILIES
        }
        return ranks.tabulate(results, self.may_give_up)

    def programs(self, seeds: range) -> Section:
        from calibration import programs  # only this check and the next need NumPy

        saved = self.journal("programs").map(partial(programs.check, self.manychain, self.work), seeds)
        return programs.tabulate(map(programs.Comparison.from_plain, saved), self.may_give_up)

    def executions(self, seeds: range) -> Section:
        from calibration import executions

        compare = partial(executions.compare, self.manychain, self.work)
        return executions.tabulate(self.journal("executions").map(compare, seeds))

    def evidence(self, seeds: range) -> Section:
        def runs(case: Case, method: str) -> list[evidence.Outcome]:
            run = partial(evidence.run_once, self.manychain, case, method, self.work)
            taken = seeds if method == "mcmc" or self.methods else seeds[:SEEDS_OF_SLOW_METHODS]
            return self.journal("evidence", case.name, method).map(run, taken)

        cases = [case for case in all_cases() if not self.models or case.name in self.models]
        methods = self.methods or evidence.METHODS
        return evidence.tabulate({method: {case.name: runs(case, method) for case in cases} for method in methods})
