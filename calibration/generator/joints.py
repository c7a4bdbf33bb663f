"""What all multivariate relations share: their elements, their data, and their place in the oracle's model."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from calibration.exact.law import EVERYWHERE, Bulk, Distribution, Window
from calibration.exact.model import Factor, Integrated, Scope
from calibration.exact.number import Array, Number, Scale
from calibration.generator.draft import Draft, Hidden, require
from calibration.generator.expression import (
    CHANCE,
    DEFINITE,
    REAL,
    SIZE,
    Expression,
    Kind,
    Needs,
    element_name,
    needs_of,
    read,
    read_all,
)
from calibration.runs import Table


@dataclass(frozen=True)
class Node:
    """One multivariate node, at one pass of the loop."""

    names: list[str]
    i: int
    is_observed: bool

    def values(self, scope: Scope) -> list[Number]:
        return [scope.values[name] for name in self.names]


@dataclass(frozen=True)
class Joint:
    """The right side of a ~. `add` puts one node in the model, as unknowns or as known values."""

    law: str
    arguments: list[Expression[Any]]
    kind: Kind
    shape: tuple[int, ...]
    add: Callable[[Node], None]
    top: float = math.inf


def add_density(draft: Draft, node: Node, log_density: Callable[[list[Number], Scope], Array], is_plain: bool) -> None:
    unknowns = [name for name in node.names if name in draft.cloud]
    factor = Factor(lambda scope: log_density(node.values(scope), scope.at(node.i)), not unknowns)
    draft.add_factor(factor, node.names, is_plain and node.is_observed)
    if len(unknowns) > 1:
        draft.model.blocks.append(unknowns)


def observe(draft: Draft, node: Node, values: Sequence[float]) -> None:
    require(np.all(np.isfinite(values)))
    draft.model.known |= {name: Number(float(value)) for name, value in zip(node.names, values, strict=True)}


def truth(draft: Draft, values: Sequence[Array]) -> Array:
    return np.array([draft.spread_out(x)[0] for x in values])


def add_part(draft: Draft, name: str, law: Callable[[Scope], Distribution], i: int) -> None:
    """An unknown of the oracle's own, of which a node's elements are functions."""

    def guide(scope: Scope) -> tuple[Bulk, Window]:
        return law(scope.at(i)).shape.bulk, EVERYWHERE

    def log_density(scope: Scope) -> Array:
        distribution = law(scope.at(i))
        return distribution.log_density(distribution.scale.free(scope.values[name]))

    draft.add_unknown(
        Integrated(name, law(draft.scope.at(i)).scale, guide), draft.draw(lambda s: (law(s), EVERYWHERE), i)
    )
    draft.add_factor(Factor(log_density, is_observed=False), [name])


def add_joint(draft: Draft, joint: Joint, is_observed: bool) -> str:
    """Returns the name of its variable."""
    name = draft.new_name("y" if is_observed else "v")
    needs, data = needs_of(joint.arguments), []
    require(needs.unknowns or not is_observed)
    for i in draft.passes:
        row = [i] if draft.loop_start else []
        names = [element_name(name, *row, *(k + 1 for k in at)) for at in product(*map(range, joint.shape))]
        joint.add(Node(names, i, is_observed))
        data.append([float(draft.model.known[each].value) if each in draft.model.known else math.nan for each in names])
        if hidden := [each for each in names if each not in draft.model.known]:
            subscript = f"{name}[{i}, {{}}]" if row else name + "[{}]"
            draft.leaves.append(read_all(subscript, names, joint.kind, joint.shape, joint.top))
            kind = REAL if joint.kind is DEFINITE else joint.kind
            scale = Scale.WHOLE if kind.is_whole else Scale.LOGIT if kind.fits(CHANCE) else Scale.LINE
            draft.hidden += [Hidden(read(each, kind, joint.top), scale) for each in hidden]
    left = ", ".join(["i"] * draft.loop_start + [f"1:{extent}" for extent in joint.shape])
    draft.relate(f"{name}[{left}] ~ {joint.law}({', '.join(each.bare for each in joint.arguments)})", needs)
    if is_observed:
        table = Table(np.array(data).T.ravel().tolist(), (SIZE,) * draft.loop_start + joint.shape)
        draft.source |= Needs(data=((name, table),))
    return name
