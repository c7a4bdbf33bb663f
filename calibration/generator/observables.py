"""Observed sums, and observed functions of expressions."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from calibration.exact import discrete
from calibration.exact.model import Factor, Integrated, Listed, Scope
from calibration.exact.number import Array, Number, Scale
from calibration.generator.draft import Draft, require
from calibration.generator.expression import (
    BIT,
    COUNT,
    REAL,
    SIZE,
    Needs,
    as_double,
    element_name,
    literal,
    near,
    needs_of,
    read,
    read_all,
)
from calibration.generator.joints import add_joint
from calibration.generator.multivariate import multinomial_of
from calibration.generator.nodes import MOST_LISTED, Relation, Seen, add_elements, choose_relation
from calibration.generator.operations import ADD
from calibration.generator.parameters import Call
from calibration.generator.scalars import constant, middle_and_spread, scalar, varying
from calibration.generator.tensors import weights

COUNT_TERMS = ["dbern", "dbern", "dpois", "dpois", "dbin", "dnegbin", "dcat"]
REAL_TERMS = ["dnorm", "dnorm", "dgamma", "dexp", "dunif", "dlogis", "dlnorm", "dbeta"]


def is_regular(draft: Draft, name: str, relation: Relation) -> bool:
    """Its density has no pole at a bound, where a term that is found by subtraction would have too few digits."""
    if relation.scale in (Scale.LINE, Scale.WHOLE):
        return True
    shapes = {"dgamma": 1, "dbeta": 2}.get(relation.call.law.name, 0)
    are_large = (
        np.min(x.value) >= 1 for i in range(SIZE) for x in relation.call.parameters(draft.scope.at(i + 1))[:shapes]
    )
    return all(are_large) and middle_and_spread(draft, draft.cloud[name])[1] < 2


def choose_term(draft: Draft, laws: list[str]) -> Relation:
    """Some can hardly move, or not at all, so that the others must trade with each other."""
    if "dpois" in laws and draft.is_harsh(0.6):
        rare = Call(discrete.DPOIS, COUNT, [constant(draft, draft.choose(0, 1e-12, 1e-5))])
        return Relation(draft.choose(rare, Call(discrete.DBERN, BIT, [constant(draft, draft.choose(0, 1, 1e-6))], 1)))
    return choose_relation(draft, draft.choose(*laws), 0.4, draft.chance(0.1))


def add_terms(draft: Draft, laws: list[str]) -> tuple[list[str], list[str]]:
    """Returns the elements, and the texts that name them. No term depends on another, as the language requires."""
    if draft.chance(0.4):
        name, draft.loop_start = draft.new_name("v"), 1
        relation = choose_relation(draft, draft.choose(*laws), 0.6, draft.chance(0.1))
        add_elements(draft, name, relation, Seen.HIDDEN)
        names, draft.loop_start = [element_name(name, i + 1) for i in range(SIZE)], 0
        require(all(is_regular(draft, each, relation) for each in names))
        draft.leaves.append(read_all(name + "[{}]", names, relation.kind, (SIZE,), relation.top))
        return names, draft.choose(names, [name + "[]"])
    relations = [choose_term(draft, laws) for _ in range(draft.choose(2, 3, 3, 4))]
    names = [draft.new_name("v") for _ in relations]
    for name, relation in zip(names, relations, strict=True):
        add_elements(draft, name, relation, Seen.HIDDEN)
        require(is_regular(draft, name, relation))
        draft.leaves.append(read(name, relation.kind, relation.top))
    return names, names


def fix_sum(draft: Draft, names: list[str]) -> float:
    """Observes the sum of those unknowns, and returns it. The oracle finds the widest of them from the others."""
    values = draft.scope.values
    scales = {each.name: each.scale for each in draft.model.unknowns if each.name in names}
    spreads = {name: float(np.std(values[name].value)) for name in scales}
    last = max(scales, key=lambda name: (scales[name] is not Scale.WHOLE, spreads[name]))
    require(np.all(np.isfinite(list(spreads.values()))))
    total, scale = math.fsum(values[name].value[0] for name in names), scales[last]
    if scale is not Scale.WHOLE:
        total = near(total, spreads[last] / 1e4)
        # A sampler may find any term by subtraction, so each must be wider than the round-off of the largest.
        largest = max(np.max(np.abs(values[name].value)) for name in names)
        require(all(spreads[name] > 1e-11 * largest for name in names if scales[name] is not Scale.WHOLE))
    elif total <= MOST_LISTED:
        for k, each in enumerate(draft.model.elements):
            if each.name in names and isinstance(each, Integrated):
                draft.model.elements[k] = Listed(each.name, range(int(total) + 1))
    others = [name for name in names if name != last]
    draft.determine(last, lambda scope: Number(total - sum(scope.values[name].value for name in others)))

    def log_density(scope: Scope) -> Array:
        return np.nan_to_num(-scale.log_jacobian(scope.values[last]), nan=0, posinf=0)

    draft.model.factors.append(Factor(log_density, is_observed=False))
    draft.model.blocks.append(others)
    draft.has_plain_deviance = False
    return total


def add_sum(draft: Draft, is_whole: bool) -> None:
    laws = COUNT_TERMS if is_whole else draft.choose(REAL_TERMS, REAL_TERMS, REAL_TERMS + COUNT_TERMS[:4])
    names, texts = add_terms(draft, laws)
    total, extra = fix_sum(draft, names), draft.choose(0, 0, 0, 0, 2) * is_whole
    known = [draft.as_data(literal(extra), extra)] if extra else []
    texts = [*texts, *(each.text for each in known)]
    function = "sum" if texts[0].endswith("[]") or draft.chance(0.3) else "dsum"
    name, arguments = draft.new_name("y"), ", ".join(draft.random.sample(texts, len(texts)))
    draft.relate(f"{name} ~ {function}({arguments})", needs_of(known), [(name, total + extra)])


def add_sum_of_multinomials(draft: Draft) -> None:
    """The sum, count by count, of two hidden ones. The oracle finds the second from the first."""
    length, first_new = draft.choose(2, SIZE, SIZE), len(draft.hidden)
    joints = [multinomial_of(draft, weights(draft, length), literal(draft.random.randint(1, 6))) for _ in range(2)]
    terms = [add_joint(draft, joint, is_observed=False) for joint in joints]
    names = [each.node.text for each in draft.hidden[first_new:]]
    values = draft.scope.values
    totals = [float(values[a].value[0] + values[b].value[0]) for a, b in zip(names, names[length:], strict=False)]

    def rest(k: int) -> Callable[[Scope], Number]:
        return lambda scope: Number(totals[k] - scope.values[names[k]].value)

    for k, name in enumerate(names[length:]):
        draft.determine(name, rest(k))
    draft.model.blocks = [block for block in draft.model.blocks if set(block) <= set(draft.cloud)]
    name = draft.new_name("y")
    draft.relate(f"{name}[1:{length}] ~ dsum({', '.join(terms)})", Needs(), [(name, totals)])
    draft.has_plain_deviance = False


def add_constraint(draft: Draft) -> None:
    """dinterval or dround of an expression, which confines all that it reads."""
    x = ADD(varying(draft, lambda: scalar(draft, REAL)), literal(0.001234))  # so that no value falls on a cut
    x = draft.named(x) if draft.chance(0.5) else x
    cloud = draft.spread_out(x.evaluate(draft.scope).value)
    if draft.chance(0.6):
        cut = round(float(np.quantile(cloud, draft.random.uniform(0.2, 0.8))), 2)
        text, datum = f"dinterval({x.bare}, {cut})", float(cloud[0] > cut)
        lower, upper = (cut, math.inf) if datum else (-math.inf, cut)
    else:
        text, datum = f"dround({x.bare}, 0)", float(round(cloud[0]))
        lower, upper = datum - 0.5, datum + 0.5

    def log_density(scope: Scope) -> Array:
        value = as_double(x, scope).value
        return np.where((value <= lower) | (value > upper), -np.inf, 0 * np.sign(value))

    name = draft.new_name("c")
    draft.add_factor(Factor(log_density, is_observed=True), [])
    draft.relate(f"{name} ~ {text}", x.needs, [(name, datum)])
    draft.has_plain_deviance = False
