"""The test that two samplers have found the same posterior. No speed is reported without it."""

import math
from collections.abc import Mapping

from bench.estimates import Estimate, allowed_gap
from bench.process import BenchmarkError

COLUMN = "largest gap (allowed)"

Estimates = Mapping[str, Estimate]


def require_agreement(ours: Estimates, by_peer: Mapping[str, Estimates]) -> str:
    """The largest gap between two means, in standard errors, with the allowed one. Raises BenchmarkError past that."""
    gaps = [
        (abs(own.mean - theirs[name].mean) / math.hypot(own.mcse, theirs[name].mcse), name, peer)
        for peer, theirs in by_peer.items()
        for name, own in ours.items()
    ]
    allowed = allowed_gap(len(gaps))
    for gap, name, peer in gaps:
        if not gap <= allowed:
            raise BenchmarkError(
                f"the mean of {name} is {ours[name].mean:.6g}, but {by_peer[peer][name].mean:.6g} "
                f"from {peer}: {gap:.1f} standard errors apart"
            )
    return f"{max(gaps)[0]:.1f} ({allowed:.1f})"
