"""Bounds to truncate or censor a node at: in its bulk, far in a tail, tight, out of reach, or unknown."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from calibration.exact.law import Window
from calibration.exact.model import Scope, take
from calibration.exact.number import Array, Scale
from calibration.generator import operations as op
from calibration.generator.draft import Draft, require
from calibration.generator.expression import COUNT, POSITIVE, REAL, UNIT, Scalar, as_double, literal, near
from calibration.generator.parameters import Call, times_constant
from calibration.generator.scalars import constant, middle_and_spread, scalar, varying

# Of each free scale, the part where a bound can be written as a double.
WRITABLE = {Scale.LINE: (-1e100, 1e100), Scale.LOG: (-600, 600), Scale.LOGIT: (-600, 25), Scale.WHOLE: (0, 1e15)}


@dataclass(frozen=True)
class Bounds:
    lower: Scalar | None = None
    upper: Scalar | None = None

    @property
    def ends(self) -> list[Scalar]:
        return [each for each in (self.lower, self.upper) if each]

    def window(self, scale: Scale, scope: Scope) -> Window:
        lower = scale.bound(as_double(self.lower, scope)) if self.lower else -np.inf
        return lower, scale.bound(as_double(self.upper, scope)) if self.upper else np.inf


class Chooser:
    def __init__(self, draft: Draft, call: Call, cloud: Array) -> None:
        """`cloud` holds plausible values of the node without bounds, on its free scale."""
        self.draft, self.call, self.scale, self.cloud = draft, call, call.law.scale, cloud
        self.middle, self.spread = middle_and_spread(draft, cloud)

    def at(self, free: float, resolution: float) -> Scalar:
        least, most = WRITABLE[self.scale]
        if self.scale is Scale.WHOLE:
            return constant(self.draft, float(np.clip(np.round(free), least, most)))
        require(least < free < most)
        x = self.scale.number(np.float64(free))
        return constant(
            self.draft,
            near(
                x.value,
                min(resolution, 0.1 if self.scale is not Scale.LINE else np.inf) * np.exp(self.scale.log_jacobian(x)),
            ),
        )

    def one_or_both(self, lower: Scalar, upper: Scalar) -> Bounds:
        return self.draft.choose(Bounds(lower), Bounds(None, upper), Bounds(lower, upper))

    def in_bulk(self) -> Bounds:
        low, high = np.quantile(self.cloud, [self.draft.random.uniform(0, 0.55), self.draft.random.uniform(0.6, 1)])
        if self.spread > 10 and self.scale in (Scale.LOG, Scale.LOGIT):  # most of the bulk may be beyond a double
            low, high = self.draft.random.uniform(-3, 0), self.draft.random.uniform(0.5, 4)
        return self.one_or_both(self.at(low, self.spread / 10), self.at(high, self.spread / 10))

    def at_zero(self) -> Bounds:
        return Bounds(literal(0), literal(1) if self.draft.chance(0.2) else None)

    def out_of_reach(self) -> Bounds:
        far = self.draft.power_of_ten(9, 15 if self.scale is Scale.WHOLE or self.draft.chance(0.7) else 300)
        lower = {Scale.LINE: -far, Scale.WHOLE: 0}.get(self.scale, 1 / far)
        far_bounds = self.one_or_both(literal(lower), literal(1 if self.scale is Scale.LOGIT else far))
        near_bounds = self.in_bulk() if self.draft.chance(0.4) else Bounds()
        return Bounds(far_bounds.lower or near_bounds.lower, far_bounds.upper or near_bounds.upper)

    def tight(self) -> Bounds:
        start = self.draft.choose(*self.cloud)
        if self.scale is Scale.WHOLE:
            return Bounds(self.at(start, 1), self.at(start + self.draft.choose(0, 1, 2), 1))
        width = min(self.spread, np.inf if self.scale is Scale.LINE else 1) * self.draft.power_of_ten(-9, -2)
        return Bounds(self.at(start, width / 10), self.at(start + width, width / 10))

    def in_tail(self) -> Bounds:
        """Where the truth's log density has fallen by 10 to 10,000."""
        draft = self.draft
        truth = draft.model.scope(take(draft.cloud, np.zeros(1, int))).at(draft.passes[0])
        distribution, side = self.call.law.given(self.call.parameters(truth)), draft.choose(-1, 1, 1)
        start = self.cloud[0]
        ladder = start + side * (self.spread or 1) * 2.0 ** np.arange(-10, 40, 0.125)
        ladder = np.round(ladder) if self.scale is Scale.WHOLE else ladder
        fall = distribution.log_kernel(start) - distribution.log_kernel(ladder)
        reached = ladder[(fall > 10 ** draft.random.uniform(1, 4)) & (fall < 2e4)]
        require(len(reached))
        bound = self.at(reached[0], abs(reached[0] - start) / 1e4)
        return Bounds(bound) if side > 0 else Bounds(None, bound)

    def unknown(self) -> Bounds:
        draft = self.draft
        kind = {Scale.LINE: REAL, Scale.LOG: POSITIVE, Scale.LOGIT: UNIT, Scale.WHOLE: COUNT}[self.scale]
        bound = varying(draft, lambda: scalar(draft, kind, 1))
        if self.scale is Scale.LINE:
            spread = 1 if 0.3 < self.spread < 3 else near(self.spread)
            bound = times_constant(draft, spread, bound)
            bound = op.ADD(self.at(self.middle, spread), bound) if abs(self.middle) > spread else bound
            return self.one_or_both(bound, op.ADD(bound, literal(near(2 * spread))))
        if self.scale is Scale.LOG:
            bound = times_constant(draft, near(np.exp(self.middle)) if 2 < abs(self.middle) < 100 else 1, bound)
            return self.one_or_both(bound, op.SCALE(literal(3), bound))
        if self.scale is Scale.WHOLE:
            return self.one_or_both(bound, op.ADD_COUNTS(bound, literal(2)))
        return draft.choose(Bounds(bound), Bounds(None, bound))


def choose_bounds(draft: Draft, call: Call, cloud: Array, allows_tail: bool = True) -> Bounds:
    chooser = Chooser(draft, call, cloud)
    if draft.leaves and draft.chance(0.2):
        return chooser.unknown()
    if draft.is_harsh(1.2):
        return draft.choose(chooser.out_of_reach, chooser.tight, *[chooser.in_tail] * 2 * allows_tail)()
    return chooser.at_zero() if chooser.scale is Scale.LINE and draft.chance(0.3) else chooser.in_bulk()
