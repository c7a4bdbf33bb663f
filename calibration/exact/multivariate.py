"""Small matrices at many points at once, and the multivariate densities of docs/language.md."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import combinations

import numpy as np
from scipy import special

from calibration.exact.number import LOG_2, Array, Number, log_sum, times
from calibration.exact.special import LOG_2PI, log_poisson

Matrix = list[list[Array]]  # by rows. NumPy's own routines would raise at one point that is not positive definite


def dot(a: Sequence[Array], b: Sequence[Array]) -> Array:
    return sum(x * y for x, y in zip(a, b, strict=True))


def transpose(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def product(a: Matrix, b: Matrix) -> Matrix:
    return [[dot(row, column) for column in transpose(b)] for row in a]


def cholesky(matrix: Matrix) -> Matrix:
    root: Matrix = [[0.0] * len(matrix) for _ in matrix]
    for i, row in enumerate(matrix):
        for j in range(i + 1):
            rest = row[j] - dot(root[i][:j], root[j][:j])
            root[i][j] = np.sqrt(rest) if i == j else rest / root[j][j]
    return root


def solve_lower(root: Matrix, right: Sequence[Array]) -> list[Array]:
    solution: list[Array] = []
    for i, x in enumerate(right):
        solution.append((x - dot(root[i][:i], solution)) / root[i][i])
    return solution


def inverse(matrix: Matrix) -> Matrix:
    root = cholesky(matrix)
    columns = [solve_lower(root, unit) for unit in np.eye(len(matrix))]
    return product(columns, transpose(columns))


def log_determinant(matrix: Matrix) -> Array:
    return sum(2 * np.log(row[i]) for i, row in enumerate(cholesky(matrix)))


def quadratic_form(matrix: Matrix, x: Sequence[Array]) -> Array:
    return dot(x, [dot(row, x) for row in matrix])


def log_normal(residual: Sequence[Array], precision: Matrix) -> Array:
    return (log_determinant(precision) - quadratic_form(precision, residual) - len(residual) * LOG_2PI) / 2


def log_student(residual: Sequence[Array], precision: Matrix, freedom: Array) -> Array:
    d, half = len(residual), freedom / 2
    constant = np.log(special.poch(half, d / 2)) - d / 2 * (np.log(half) + LOG_2PI) + log_determinant(precision) / 2
    return constant - (half + d / 2) * np.log1p(quadratic_form(precision, residual) / freedom)


def log_wishart(x: Matrix, scale: Matrix, freedom: Array) -> Array:
    d = len(x)
    log_gamma = d * (d - 1) / 4 * np.log(np.pi) + sum(special.gammaln((freedom - j) / 2) for j in range(d))
    trace = sum(dot(a, b) for a, b in zip(x, scale, strict=True))
    kernel = (freedom - d - 1) * log_determinant(x) + freedom * (log_determinant(scale) - d * LOG_2) - trace
    return kernel / 2 - log_gamma


def log_multinomial(x: Sequence[Number], weights: Sequence[Number], size: Number) -> Array:
    """Poisson counts, given their sum."""
    total = log_sum([weight.log for weight in weights])
    cells = sum(log_poisson(count.log, size.log + weight.log - total) for count, weight in zip(x, weights, strict=True))
    is_possible = (sum(count.value for count in x) == size.value) & (reduce(np.minimum, [c.value for c in x]) >= 0)
    return np.where(is_possible, cells - log_poisson(size.log, size.log), -np.inf)


def log_dirichlet(x: Sequence[Number], counts: Sequence[Number]) -> Array:
    terms = (times(a.value - 1, share.log) - special.gammaln(a.value) for share, a in zip(x, counts, strict=True))
    return sum(terms) + special.gammaln(sum(a.value for a in counts))


def log_sample(x: Sequence[Number], weights: Sequence[Number], size: int) -> Array:
    total = log_sum([sum(weight.log for weight in chosen) for chosen in combinations(weights, size)])
    mass = sum(times(bit.value, weight.log) for bit, weight in zip(x, weights, strict=True)) - total
    return np.where((sum(bit.value for bit in x) == size) & (x[-1].value * (1 - x[-1].value) == 0), mass, -np.inf)
