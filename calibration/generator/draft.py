"""A program under construction."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, TypeVar

import numpy as np

from calibration.exact.law import Distribution, Window, intersect
from calibration.exact.maps import place
from calibration.exact.model import Determined, Factor, Integrated, Listed, Model, Points, Scope, take
from calibration.exact.number import Array, Number, Scale
from calibration.generator.expression import SIZE, Expression, Needs, Scalar, Value
from calibration.runs import Datum

CLOUD = 48  # plausible states, of which the first is the truth that the data are drawn from
CANDIDATES = 64  # of which one becomes a plausible value
MOST_STATES, MOST_MIXED_STATES, MOST_AXES = 20_000, 400, 6  # that the oracle takes in a fraction of a second

# An unknown is tied too tightly to its parents, for any sampler, unless this share of the cloud lies within
# LOOSE_TIE of the truth's log density.
LOOSE_SHARE, LOOSE_TIE = 0.15, 8

Option = TypeVar("Option")


class UnfitError(Exception):
    """A random choice led nowhere, and is to be made again."""


def require(condition: object) -> None:
    if not condition:
        raise UnfitError


@dataclass(frozen=True)
class Hidden:
    """An element that can be monitored."""

    node: Scalar
    scale: Scale


class Draft:
    def __init__(self, random: Random, harshness: float) -> None:
        self.random, self.rng = random, np.random.default_rng(random.getrandbits(64))
        self.harshness = harshness  # the chance of each extreme choice
        self.source, self.model = Needs(), Model()
        self.cloud: Points = {}
        self.rows = CLOUD
        self.leaves: list[Expression[Any]] = []  # what expressions may read
        self.hidden: list[Hidden] = []
        self.loop_start = 0  # of the loop that the next relation stands in, if any
        self.has_plain_deviance = True  # every datum is a whole node with a density
        self.names = 0

    def fork(self) -> Draft:
        """A copy to try something on, which shares the random numbers."""
        fork = copy.copy(self)
        fork.model, fork.cloud = self.model.copy(), dict(self.cloud)
        fork.leaves, fork.hidden = list(self.leaves), list(self.hidden)
        return fork

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def is_harsh(self, share: float = 1) -> bool:
        return self.chance(self.harshness * share)

    def choose(self, *options: Option) -> Option:
        return self.random.choice(options)

    def power_of_ten(self, least: int, most: int) -> float:
        return float(f"1e{self.random.randint(least, most)}")

    def new_name(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    @property
    def passes(self) -> range:
        return range(self.loop_start, SIZE + 1) if self.loop_start else range(1, 2)

    @property
    def scope(self) -> Scope:
        return self.model.scope(self.cloud).at(self.passes[0])

    def spread_out(self, values: Array) -> Array:
        return np.broadcast_to(values, self.rows)

    def relate(self, relation: str, needs: Needs, data: Sequence[tuple[str, Datum]] = ()) -> None:
        self.source |= replace(needs, loop_start=0) | Needs((in_loop(relation, self.loop_start),), tuple(data))

    def as_data(self, expression: Expression[Value], value: Datum) -> Expression[Value]:
        name = self.new_name("k")
        return replace(expression, text=name, needs=Needs(data=((name, value),)), subscript=name + "[{}]")

    def reserve(self, shape: tuple[int, ...], needs: Needs) -> tuple[str, str]:
        """The subscript of a new deterministic variable with one value for each pass, and the text of that value."""
        name = self.new_name("t")
        if not shape:
            return "", f"{name}[i]" if needs.loop_start else name
        subscript = name + (self.choose("[{}, i]", "[i, {}]") if needs.loop_start else "[{}]")
        return subscript, subscript.format(", ".join(self.choose("", f"1:{extent}") for extent in shape))

    def named(self, expression: Expression[Value]) -> Expression[Value]:
        subscript, text = self.reserve(expression.shape, expression.needs)
        left = subscript.format(", ".join(f"1:{extent}" for extent in expression.shape)) if subscript else text
        relation = f"{left} <- {expression.bare}"
        if expression.link and self.chance(0.7):
            relation = f"{expression.link[0]}({left}) <- {expression.link[1]}"
        needs = expression.needs | Needs((in_loop(relation, expression.needs.loop_start),))
        return replace(expression, text=text, needs=needs, subscript=subscript, link=None)

    def draw(self, law: Callable[[Scope], tuple[Distribution, Window]], counter: int) -> Array:
        """A plausible value within the window, for each state of the cloud. Where none is found, it is the truth's."""
        repeated = take(self.cloud, np.repeat(np.arange(CLOUD), CANDIDATES))
        distribution, window = law(self.model.scope(repeated).at(counter))
        window = intersect(window, distribution.window)
        bulk = distribution.bulk_within(window)
        bulks = [bulk, bulk._replace(spread=bulk.spread / 100, tail=1.5)]
        free, parts = place(self.rng.random(CLOUD * CANDIDATES), bulks, [0.75, 0.25], window, distribution.scale)
        scores = distribution.log_kernel(free) - np.log(sum(parts)) + self.rng.gumbel(size=len(free))
        scores = np.where(np.isfinite(scores), scores, -np.inf).reshape(CLOUD, CANDIDATES)
        chosen, is_found = free.reshape(CLOUD, CANDIDATES)[range(CLOUD), scores.argmax(1)], scores.max(1) > -np.inf
        require(is_found[0])
        return np.where(is_found, chosen, chosen[0])

    def add_unknown(self, unknown: Listed | Integrated, cloud: Array) -> None:
        self.model.elements.append(unknown)
        self.cloud[unknown.name] = self.spread_out(cloud)

    def determine(self, name: str, value: Callable[[Scope], Number]) -> None:
        """Defines an element from all earlier ones, in place of any unknown of that name."""
        self.model.elements = [each for each in self.model.elements if each.name != name] + [Determined(name, value)]
        self.cloud.pop(name, None)

    def add_factor(self, factor: Factor, own: Sequence[str], may_be_sharp: bool = False) -> None:
        """`own` names the elements that it is the density of."""
        self.model.factors.append(factor)
        at_truth = {name: np.full(CLOUD, self.cloud[name][0]) for name in own if name in self.cloud}
        log_density = self.spread_out(factor.log_density(self.model.scope(self.cloud | at_truth)))
        require(np.isfinite(log_density[0]))
        require(may_be_sharp or np.mean(log_density > log_density[0] - LOOSE_TIE) >= LOOSE_SHARE)

    def settle(self) -> None:
        """Ends a statement. States that it has ruled out give way to copies of the others."""
        self.loop_start = 0
        axes, states = len(self.model.integrated), math.prod(len(each.values) for each in self.model.listed)
        require(axes <= MOST_AXES and states <= (MOST_MIXED_STATES if axes else MOST_STATES))
        require(self.cloud)
        is_possible = np.isfinite(self.model.log_joint(self.cloud))
        require(is_possible[0])
        others = self.rng.choice(np.flatnonzero(is_possible), CLOUD)
        self.cloud = take(self.cloud, np.where(is_possible, np.arange(CLOUD), others))


def in_loop(relation: str, loop_start: int) -> str:
    return f"for (i in {loop_start}:{SIZE}) {{ {relation} }}" if loop_start else relation
