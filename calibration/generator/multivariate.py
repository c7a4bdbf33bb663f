"""Multivariate stochastic relations: hidden, observed, or with missing parts."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations, product
from typing import Any

import numpy as np

from calibration.exact import continuous
from calibration.exact import multivariate as algebra
from calibration.exact.law import EVERYWHERE, LIGHT_TAIL, Bulk, Distribution, Window
from calibration.exact.model import Integrated, Listed, Scope
from calibration.exact.number import Array, Number, Scale, log_sum
from calibration.generator import tensors
from calibration.generator.draft import CLOUD, Draft, require
from calibration.generator.expression import (
    BIT,
    CHANCE,
    COUNT,
    DEFINITE,
    POSITIVE,
    REAL,
    SIZE,
    UNIT,
    Expression,
    Scalar,
    Tensor,
    as_double,
    as_doubles,
    as_matrix,
    literal,
    near,
)
from calibration.generator.joints import Joint, Node, add_density, add_joint, add_part, observe, truth
from calibration.generator.operations import ADD
from calibration.generator.parameters import Parameters
from calibration.generator.scalars import fixed_vector, number

MOST_TRIALS = 12  # of a hidden multinomial


def length_for(draft: Draft, *usual: int) -> int:
    """Often that of an earlier vector or matrix, which can then be a parameter."""
    return draft.choose(
        *usual,
        *(each.shape[0] for each in draft.leaves if each.shape and each.shape[0] <= max(usual) for _ in range(3)),
    )


def normal(draft: Draft, law: str) -> Joint:
    d, make = length_for(draft, 2, 2, SIZE), Parameters(draft, 0.5)
    mean, matrix = tensors.vector(draft, REAL, d), tensors.matrix(draft, d)
    if make.scale != 1:
        mean = tensors.scaled(literal(make.scale), mean)
        matrix = tensors.scaled(literal(near(make.scale ** (2 if law == "dmnorm.vcov" else -2))), matrix)
    freedom = [make.freedom()] if law == "dmt" else []
    arguments: list[Expression[Any]] = [mean, matrix, *freedom]

    def precision(scope: Scope) -> algebra.Matrix:
        return algebra.inverse(as_matrix(matrix, scope)) if law == "dmnorm.vcov" else as_matrix(matrix, scope)

    def log_density(x: list[Number], scope: Scope) -> Array:
        residual = [a.value - b.value for a, b in zip(x, as_doubles(mean, scope), strict=True)]
        if freedom:
            return algebra.log_student(residual, precision(scope), as_double(freedom[0], scope).value)
        return algebra.log_normal(residual, precision(scope))

    def conditional(node: Node, order: list[int], scope: Scope) -> Bulk:
        """Of the last element in the order, given the others."""
        centres, covariance = mean.evaluate(scope), algebra.inverse(precision(scope))
        root = algebra.cholesky([[covariance[i][j] for j in order] for i in order])
        z = algebra.solve_lower(root, [scope.values[node.names[j]].value - centres[j].value for j in order[:-1]])
        tail = np.maximum(LIGHT_TAIL, 1 / (freedom[0].evaluate(scope).value + len(z))) if freedom else LIGHT_TAIL
        return Bulk(centres[order[-1]].value + algebra.dot(root[-1][:-1], z), root[-1][-1], tail)

    def add(node: Node) -> None:
        known = d - draft.choose(0, 0, 0, 1, d - 1) if node.is_observed else 0
        order = draft.random.sample(range(d), d)

        def guide(k: int) -> Callable[[Scope], tuple[Bulk, Window]]:
            return lambda scope: (conditional(node, order[: k + 1], scope.at(node.i)), EVERYWHERE)

        for k, j in enumerate(order):
            bulk = guide(k)(draft.scope)[0]
            cloud = bulk.centre + bulk.spread * draft.rng.normal(size=CLOUD)
            if k < known:
                require(np.isfinite(cloud[0]))
                draft.model.known[node.names[j]] = Number(near(cloud[0], draft.spread_out(bulk.spread)[0] / 1e4))
            else:
                draft.add_unknown(Integrated(node.names[j], Scale.LINE, guide(k)), cloud)
        draft.has_plain_deviance &= known in (0, d)
        add_density(draft, node, log_density, all(each.is_plain for each in arguments))

    return Joint(law, arguments, REAL, (d,), add)


def dirichlet(draft: Draft, law: str) -> Joint:
    d = length_for(draft, 2, SIZE, SIZE, 4)
    counts, zero = tensors.vector(draft, POSITIVE, d), None
    if draft.is_harsh(1.5):
        if draft.chance(0.5):
            counts = tensors.scaled(literal(Parameters(draft, 0).extreme((-3, -1), (2, 9), 0.05)), counts)
        else:
            zero = draft.random.randrange(d) if d > 2 and draft.chance(0.3) else None
            values = [
                0 if k == zero else draft.choose(0.001, 0.02, 0.1, 1e6, number(draft, POSITIVE)) for k in range(d)
            ]
            counts = fixed_vector(draft, values, POSITIVE)

    def add(node: Node) -> None:
        if node.is_observed:
            true_counts = truth(draft, [x.value for x in counts.evaluate(draft.scope.at(node.i))])
            shares = draft.rng.dirichlet(np.maximum(true_counts, 1e-9))
            require(zero is None and np.min(shares) > 1e-290 and np.max(shares) < 1 - 1e-12)
            observe(draft, node, shares)
            add_density(draft, node, lambda x, scope: algebra.log_dirichlet(x, as_doubles(counts, scope)), False)
            return
        parts = {k: f"gamma of {name}" for k, name in enumerate(node.names) if k != zero}

        def gamma(k: int) -> Callable[[Scope], Distribution]:
            return lambda scope: continuous.DGAMMA.given([as_doubles(counts, scope)[k], Number(1)])

        def share(k: int) -> Callable[[Scope], Number]:
            def value(scope: Scope) -> Number:
                rest = log_sum([scope.values[part].log for j, part in parts.items() if j != k])
                return Scale.LOGIT.number((scope.values[parts[k]].log if k in parts else -np.inf) - rest)

            return value

        for k, part in parts.items():
            add_part(draft, part, gamma(k), node.i)
        for k, name in enumerate(node.names):
            draft.determine(name, share(k))
        draft.model.blocks.append(list(parts.values()))

    return Joint(law, [counts], UNIT if zero is None else CHANCE, (d,), add)


def add_counts(draft: Draft, node: Node, cloud: Array, top: float, total: Callable[[Scope], Array]) -> None:
    """`cloud` has a row of counts for each state. The last count of a hidden node follows from the total."""
    if node.is_observed:
        observe(draft, node, cloud[0])
        return
    require(top <= MOST_TRIALS)
    for name, column in zip(node.names[:-1], cloud.T, strict=False):
        draft.add_unknown(Listed(name, range(int(top) + 1)), column.astype(float))
    others = node.names[:-1]
    draft.determine(
        node.names[-1], lambda s: Number(total(s.at(node.i)) - sum(s.values[name].value for name in others))
    )


def cloud_of_shares(draft: Draft, weights: list[Number]) -> Array:
    total = log_sum([weight.log for weight in weights])
    shares = np.array([draft.spread_out(np.exp(weight.log - total)) for weight in weights]).T
    require(np.all(np.isfinite(shares)))
    return shares / shares.sum(1, keepdims=True)


def multinomial(draft: Draft, law: str) -> Joint:
    d = length_for(draft, 2, SIZE, SIZE, 4, 5)
    weights, size = tensors.weights(draft, d), Parameters(draft, 0.9).size()
    if weights.is_node and draft.is_harsh(0.3):
        size = literal(draft.power_of_ten(3, 12))
    return multinomial_of(draft, weights, size)


def multinomial_of(draft: Draft, weights: Tensor, size: Scalar) -> Joint:
    def log_density(x: list[Number], scope: Scope) -> Array:
        return algebra.log_multinomial(x, as_doubles(weights, scope), size.evaluate(scope))

    def add(node: Node) -> None:
        scope = draft.scope.at(node.i)
        sizes = draft.spread_out(size.evaluate(scope).value)
        require(np.all((sizes >= 0) & (sizes <= 1e15)))
        cloud = draft.rng.multinomial(sizes.astype(int), cloud_of_shares(draft, weights.evaluate(scope)))
        add_counts(draft, node, cloud, size.top, lambda scope: size.evaluate(scope).value)
        add_density(draft, node, log_density, weights.is_node)
        if not node.is_observed and not size.is_fixed:  # an unknown size can only move with the counts
            together = {*node.names, *size.needs.unknowns}
            draft.model.blocks.append([each.name for each in draft.model.listed if each.name in together])

    return Joint("dmulti", [weights, size], COUNT, weights.shape, add, size.top)


def sample(draft: Draft, law: str) -> Joint:
    d = length_for(draft, SIZE, SIZE, 4)
    weights, size = tensors.vector(draft, POSITIVE, d), draft.random.randint(1, d - 1)
    subsets = np.array([[k in chosen for k in range(d)] for chosen in combinations(range(d), size)], float)

    def add(node: Node) -> None:
        logs = np.array([draft.spread_out(x.log) for x in weights.evaluate(draft.scope.at(node.i))])
        cloud = subsets[np.argmax(subsets @ logs + draft.rng.gumbel(size=(len(subsets), CLOUD)), 0)]
        add_counts(draft, node, cloud, 1, lambda _: size)
        add_density(draft, node, lambda x, scope: algebra.log_sample(x, as_doubles(weights, scope), size), False)

    return Joint(law, [weights, literal(size)], BIT, (d,), add, 1)


def wishart(draft: Draft, law: str) -> Joint:
    d, make = draft.choose(2, 2, 2, SIZE), Parameters(draft, 0.4)
    scale = tensors.matrix(draft, d)
    scale = scale if make.scale == 1 else tensors.scaled(literal(make.scale), scale)
    freedom = ADD(literal(d - 1), make.sized(draft.power_of_ten(1, 6) if draft.is_harsh(0.5) else 2))

    def from_bartlett(factors: algebra.Matrix, scope: Scope) -> algebra.Matrix:
        root = algebra.product(algebra.cholesky(algebra.inverse(as_matrix(scale, scope))), factors)
        return algebra.product(root, algebra.transpose(root))

    def factor_law(i: int, j: int) -> Callable[[Scope], Distribution]:
        if i == j:
            return lambda scope: continuous.DCHISQR.given([Number(as_double(freedom, scope).value - i)])
        return lambda _: continuous.DNORM.given([Number(0), Number(1)])

    def lower_triangle(value: Callable[[int, int], Array]) -> algebra.Matrix:
        return [[np.sqrt(value(i, j)) if i == j else value(i, j) if j < i else 0.0 for j in range(d)] for i in range(d)]

    def log_density(x: list[Number], scope: Scope) -> Array:
        matrix = [[x[i * d + j].value for j in range(d)] for i in range(d)]
        return algebra.log_wishart(matrix, as_matrix(scale, scope), as_double(freedom, scope).value)

    def add_observed(node: Node) -> None:
        def draw(i: int, j: int) -> Array:
            free = draft.draw(lambda scope: (factor_law(i, j)(scope), EVERYWHERE), node.i)
            return np.exp(free) if i == j else free

        values = truth(draft, [x for row in from_bartlett(lower_triangle(draw), draft.scope.at(node.i)) for x in row])
        observe(draft, node, [float(f"{x:.8g}") for x in values])
        add_density(draft, node, log_density, False)

    def add_hidden(node: Node) -> None:
        parts = {(i, j): f"factor of {node.names[i * d + j]}" for i in range(d) for j in range(i + 1)}
        for (i, j), part in parts.items():
            add_part(draft, part, factor_law(i, j), node.i)

        def entry(i: int, j: int) -> Callable[[Scope], Number]:
            def value(scope: Scope) -> Number:
                factors = lower_triangle(lambda *at: scope.values[parts[at[0], at[1]]].value)
                return Number(from_bartlett(factors, scope.at(node.i))[i][j])

            return value

        for (i, j), name in zip(product(range(d), repeat=2), node.names, strict=True):
            draft.determine(name, entry(i, j))

    return Joint(
        law, [scale, freedom], DEFINITE, (d, d), lambda node: (add_observed if node.is_observed else add_hidden)(node)
    )


JOINTS = {
    "dmnorm": normal,
    "dmnorm.vcov": normal,
    "dmt": normal,
    "ddirch": dirichlet,
    "dmulti": multinomial,
    "dsample": sample,
    "dwish": wishart,
}


def add_multivariate(draft: Draft, law: str, is_observed: bool) -> None:
    draft.loop_start = int(is_observed and draft.chance(0.6))
    add_joint(draft, JOINTS[law](draft, law), is_observed)
