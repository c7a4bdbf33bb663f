"""The scalar operators and functions, by the kind of their result. Each is valid for all operands of its kinds."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy import special

from calibration.exact import continuous, discrete
from calibration.exact.law import Law
from calibration.exact.model import Scope
from calibration.exact.number import Array, Number, Scale, complement, from_logit, log1mexp, select, times
from calibration.generator.expression import (
    BIT,
    CHANCE,
    COUNT,
    INDEX,
    NONNEGATIVE,
    POSITIVE,
    REAL,
    SIZE,
    UNIT,
    Expression,
    Kind,
    Scalar,
    as_double,
    needs_of,
)


class Sees(Enum):
    """What a sampler can be asked to know of an operand, beyond the nearest double."""

    DOUBLE = auto()
    LOGS_OF_NODES = auto()
    LOGS = auto()  # of the operand and of its complement, as a probability passes them on to a distribution


@dataclass(frozen=True)
class Operation:
    text: str
    kind: Kind
    operands: tuple[Kind, ...]
    function: Callable[..., Number]
    is_monotone: bool = False
    sees: Sees = Sees.DOUBLE
    link: str = ""
    top: Callable[..., float] | None = None  # of a count, from its operands' own

    def __call__(self, *operands: Scalar) -> Scalar:
        def is_exact(operand: Scalar) -> bool:
            return self.sees is Sees.LOGS or (self.sees is Sees.LOGS_OF_NODES and operand.is_node)

        def evaluate(scope: Scope) -> Number:
            result = self.function(*(x.evaluate(scope) if is_exact(x) else as_double(x, scope) for x in operands))
            if scope.rounding and self.sees is Sees.LOGS_OF_NODES:  # a logarithm near 0 need not have all its digits
                return Number(result.value + scope.error())
            return result

        varying = [each for each in operands if not each.is_fixed]
        top = self.top(*(each.top for each in operands)) if self.top else math.inf
        return Expression(
            self.text.format(*(each.text for each in operands), bare=operands[0].bare),
            self.kind,
            evaluate,
            needs_of(operands),
            top={BIT: 1, INDEX: SIZE}.get(self.kind, top),
            is_node=self.function is complement and operands[0].is_node,
            is_plain=not varying or (self.is_monotone and len(varying) == 1 and varying[0].is_plain),
            link=(self.link, operands[0].bare) if self.link else None,
        )


def on_values(function: Callable[..., Array]) -> Callable[..., Number]:
    return lambda *operands: Number(function(*(each.value for each in operands)))


def on_logs(function: Callable[..., Array]) -> Callable[..., Number]:
    return lambda *operands: Number(log=function(*(each.log for each in operands)))


def plain(text: str, kind: Kind, operands: tuple[Kind, ...], function: Callable[..., Array]) -> Operation:
    return Operation(text, kind, operands, on_values(function))


def monotone(text: str, kind: Kind, operands: tuple[Kind, ...], function: Callable[..., Array]) -> Operation:
    return Operation(text, kind, operands, on_values(function), is_monotone=True)


def link(name: str, inverse: str, kind: Kind, function: Callable[[Array], Number]) -> Operation:
    return Operation(inverse + "({bare})", kind, (REAL,), lambda x: function(x.value), True, link=name)


def chance_product(p: Number, q: Number) -> Number:
    return Number(log=p.log + q.log, log1m=np.logaddexp(p.log1m, p.log + q.log1m))


def survival(hazard: Number) -> Number:
    return Number(log=-hazard.value, log1m=np.where(hazard.log < -40, hazard.log, log1mexp(-hazard.value)))


def probit(p: Number) -> Number:
    return Number(np.where(p.value < 0.5, special.ndtri_exp(p.log), -special.ndtri_exp(p.log1m)))


def choice(kind: Kind) -> Operation:
    def function(test: Number, yes: Number, no: Number) -> Number:
        return select(test.value != 0, yes, no)

    return Operation("ifelse({}, {}, {})", kind, (BIT, kind, kind), function, top=max)


def distribution_function(law: Law, operands: tuple[Kind, ...]) -> Operation:
    def function(x: Number, *parameters: Number) -> Number:
        below, above = law.given(parameters).tails(law.scale.free(x))
        return Number(log=below, log1m=above)

    return Operation(f"p{law.name[1:]}({', '.join('{}' for _ in operands)})", UNIT, operands, function)


def log_density_function(law: Law, operands: tuple[Kind, ...]) -> Operation:
    def function(x: Number, *parameters: Number) -> Number:
        return Number(law.given(parameters).log_density(law.scale.free(x)) - law.scale.log_jacobian(x))

    return Operation(f"logdensity.{law.name[1:]}({', '.join('{}' for _ in operands)})", REAL, operands, function)


ADD = monotone("({} + {})", REAL, (REAL, REAL), np.add)
SUBTRACT = monotone("({} - {})", REAL, (REAL, REAL), np.subtract)
MULTIPLY = monotone("({} * {})", REAL, (REAL, REAL), times)
DIVIDE = monotone("({} / {})", REAL, (REAL, POSITIVE), np.divide)
LOG = Operation("log({bare})", REAL, (POSITIVE,), lambda x: Number(x.log), True, Sees.LOGS_OF_NODES)
LOGIT = Operation("logit({bare})", REAL, (UNIT,), lambda p: Number(Scale.LOGIT.free(p)), True, Sees.LOGS_OF_NODES)
TANH = monotone("tanh({bare})", REAL, (REAL,), np.tanh)
ATAN = monotone("atan({bare})", REAL, (REAL,), np.arctan)
EXP = link("log", "exp", POSITIVE, lambda x: Number(log=x))
ILOGIT = link("logit", "ilogit", UNIT, from_logit)
PHI = link("probit", "phi", UNIT, lambda x: Number(log=special.log_ndtr(x), log1m=special.log_ndtr(-x)))
ICLOGLOG = link("cloglog", "icloglog", UNIT, lambda x: complement(survival(Number(log=x))))
SCALE = Operation("({} * {})", POSITIVE, (POSITIVE, POSITIVE), on_logs(np.add), True)
RATIO = Operation("({} / {})", POSITIVE, (POSITIVE, POSITIVE), on_logs(np.subtract), True)
PRECISION = Operation("pow({bare}, -2)", POSITIVE, (POSITIVE,), on_logs(lambda x: -2 * x), True)
INVERSE_SQUARE = Operation("(1 / ({0} * {0}))", POSITIVE, (POSITIVE,), PRECISION.function, True)
COMPLEMENT = Operation("(1 - {})", UNIT, (UNIT,), complement, True, Sees.LOGS)
SHARE = Operation("({0} / ({0} + {1}))", UNIT, (POSITIVE, POSITIVE), lambda a, b: from_logit(a.log - b.log), True)
DISCOUNT = Operation("(1 / (1 + {}))", UNIT, (POSITIVE,), lambda x: from_logit(-x.log), True)
CHANCE_PRODUCT = Operation("({} * {})", CHANCE, (CHANCE, CHANCE), chance_product, True)
CHANCE_COMPLEMENT = Operation("(1 - {})", CHANCE, (CHANCE,), complement, True, Sees.LOGS)
ADD_COUNTS = Operation("({} + {})", COUNT, (COUNT, COUNT), on_values(np.add), top=lambda a, b: a + b)
STEP = plain("step({bare})", BIT, (REAL,), lambda x: np.heaviside(x, 1))
ONE_OR_TWO = plain("(1 + {})", INDEX, (BIT,), lambda x: 1 + x)
POSITIVE_PART = plain("max(0, {bare})", NONNEGATIVE, (REAL,), lambda x: np.maximum(0, x))

# No threshold can be met exactly by values of two decimals, or rounding would decide.
OPERATIONS = [
    *[ADD, MULTIPLY, EXP, ILOGIT, SCALE] * 3,
    *[SUBTRACT, DIVIDE, LOG, LOG, LOGIT, TANH, ATAN, PHI, ICLOGLOG, RATIO, COMPLEMENT, SHARE, DISCOUNT],
    *[CHANCE_PRODUCT, CHANCE_PRODUCT, CHANCE_COMPLEMENT, ADD_COUNTS, ONE_OR_TWO, ONE_OR_TWO, POSITIVE_PART],
    *map(choice, [REAL, POSITIVE, UNIT, CHANCE, COUNT, INDEX]),
    monotone("(-{})", REAL, (REAL,), np.negative),
    monotone("asinh({bare})", REAL, (REAL,), np.arcsinh),
    plain("({} * {})", REAL, (BIT, REAL), times),
    plain("max({}, {})", REAL, (REAL, REAL), np.maximum),
    plain("min({}, {})", REAL, (REAL, REAL), np.minimum),
    plain("loggam({bare})", REAL, (POSITIVE,), special.gammaln),
    plain("logfact({bare})", REAL, (COUNT,), lambda x: special.gammaln(x + 1)),
    plain("round({bare} + 0.001234)", REAL, (REAL,), lambda x: np.floor(x + 0.501234)),
    plain("interp.lin({}, c(-1, 0, 2), c(0, 1, 1.5))", REAL, (REAL,), lambda x: np.interp(x, [-1, 0, 2], [0, 1, 1.5])),
    Operation("probit({bare})", REAL, (UNIT,), probit, True),
    Operation("cloglog({bare})", REAL, (UNIT,), lambda p: Number(np.log(-p.log1m)), True),
    Operation("log(1 - {})", REAL, (UNIT,), lambda p: Number(p.log1m), True, Sees.LOGS_OF_NODES),
    # An invalid value, which a factor of 0 or the branch not taken stops.
    Operation("({0} * log({0}))", REAL, (NONNEGATIVE,), lambda x: Number(times(x.value, x.log))),
    plain("ifelse({0} > 0, sqrt({0}), {1})", REAL, (REAL, REAL), lambda x, y: np.where(x > 0, np.sqrt(x), y)),
    plain("(step({0}) * sqrt({0}))", NONNEGATIVE, (REAL,), lambda x: np.sqrt(np.maximum(x, 0))),
    plain("(({0} > 0) * ilogit(log({0})))", CHANCE, (REAL,), lambda x: np.where(x > 0, x / (1 + x), 0.0)),
    Operation("({} + {})", POSITIVE, (POSITIVE, NONNEGATIVE), on_logs(np.logaddexp), True),
    Operation("sqrt({bare})", POSITIVE, (POSITIVE,), on_logs(lambda x: x / 2), True),
    Operation("pow({}, {})", POSITIVE, (POSITIVE, UNIT), lambda x, y: Number(log=x.log * y.value)),
    plain("(0.5 + abs({bare}))", POSITIVE, (REAL,), lambda x: 0.5 + np.abs(x)),
    plain("({} * {})", NONNEGATIVE, (BIT, POSITIVE), times),
    plain("({} * {})", NONNEGATIVE, (COUNT, POSITIVE), times),
    plain("({}^2)", NONNEGATIVE, (REAL,), np.square),
    Operation("({} * {})", UNIT, (UNIT, UNIT), chance_product, True),
    Operation("exp(-{})", UNIT, (POSITIVE,), survival, True),
    Operation("(1 - exp(-{}))", CHANCE, (NONNEGATIVE,), lambda x: complement(survival(x)), True),
    monotone("(0.2 + 0.6 * {})", UNIT, (CHANCE,), lambda p: 0.2 + 0.6 * p),
    plain("min(1, {bare})", CHANCE, (NONNEGATIVE,), lambda x: np.minimum(1, x)),
    plain("(1 - pow(1 - {}, {}))", CHANCE, (UNIT, COUNT), lambda p, n: -np.expm1(times(n, np.log1p(-p)))),
    Operation("min({}, {})", COUNT, (COUNT, COUNT), on_values(np.minimum), top=min),
    Operation("({} * {})", COUNT, (BIT, COUNT), on_values(times), top=max),
    plain("step({} - 0.1234)", BIT, (REAL,), lambda x: np.heaviside(x - 0.1234, 1)),
    plain("({} < {} + 0.001234)", BIT, (REAL, REAL), lambda a, b: a < b + 0.001234),
    plain("({} > 1)", BIT, (COUNT,), lambda x: x > 1),
    plain("equals({}, {})", BIT, (COUNT, COUNT), np.equal),
    plain("({} || {})", BIT, (BIT, BIT), np.maximum),
    plain("({} && {})", BIT, (BIT, BIT), np.minimum),
    plain("(1 - {})", BIT, (BIT,), lambda x: 1 - x),
    plain("(4 - {})", INDEX, (INDEX,), lambda x: 4 - x),
    plain("(1 + min({}, 2))", INDEX, (COUNT,), lambda x: 1 + np.minimum(x, 2)),
    plain("(1 + dinterval({}, c(-0.4321, 0.6543)))", INDEX, (REAL,), lambda x: 1.0 + (x > -0.4321) + (x > 0.6543)),
]

# These are rarer, and together as frequent as two of the others.
FUNCTIONS_OF_LAWS = [
    make(law, operands)
    for make in (distribution_function, log_density_function)
    for law, operands in [
        (continuous.DNORM, (REAL, REAL, POSITIVE)),
        (continuous.DLOGIS, (REAL, REAL, POSITIVE)),
        (continuous.DT, (REAL, REAL, POSITIVE, POSITIVE)),
        (continuous.DGAMMA, (POSITIVE, POSITIVE, POSITIVE)),
        (continuous.DWEIB, (POSITIVE, POSITIVE, POSITIVE)),
        (continuous.DLNORM, (POSITIVE, REAL, POSITIVE)),
        (continuous.DBETA, (UNIT, POSITIVE, POSITIVE)),
        (discrete.DPOIS, (COUNT, POSITIVE)),
        (discrete.DNEGBIN, (COUNT, UNIT, POSITIVE)),
    ]
]
