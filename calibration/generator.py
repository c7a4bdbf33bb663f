"""Small random BUGS programs, with data drawn from the programs themselves."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from statistics import NormalDist

from calibration import laws
from calibration.laws import BIT, COUNT, INDEX, POSITIVE, REAL, UNIT, Kind, Law
from calibration.runs import Data

SIZE = 3  # of every array, so that any index fits any of them
MOST_STATES = 2000  # of a program that is to be enumerated

Values = dict[str, float]  # by element, such as "a" or "b[2]"


@dataclass(frozen=True)
class Expression:
    text: str
    value: Callable[[Values, int], float]  # at a pass of the loop


# Each is a text, the kinds of its operands, and its value.
Operation = tuple[str, tuple[Kind, ...], Callable[..., float]]

OPERATIONS: dict[Kind, list[Operation]] = {
    REAL: [
        ("({} + {})", (REAL, REAL), operator.add),
        ("({} - {})", (REAL, POSITIVE), operator.sub),
        ("({} + 0.5 * {})", (REAL, COUNT), lambda a, b: a + 0.5 * b),
        ("({} * {})", (UNIT, REAL), operator.mul),
        ("({} * {})", (BIT, REAL), operator.mul),
        ("log({})", (POSITIVE,), math.log),
        ("logit({})", (UNIT,), lambda p: math.log(p / (1 - p))),
        ("tanh({})", (REAL,), math.tanh),
        ("max({}, {})", (REAL, REAL), max),
        ("ifelse({}, {}, {})", (BIT, REAL, REAL), lambda test, a, b: a if test else b),
    ],
    POSITIVE: [
        ("exp(0.3 * {})", (REAL,), lambda x: math.exp(0.3 * x)),
        ("({} + {})", (POSITIVE, COUNT), operator.add),
        ("({} * {})", (POSITIVE, POSITIVE), operator.mul),
        ("(1 / (0.3 + {}))", (POSITIVE,), lambda x: 1 / (0.3 + x)),
        ("sqrt({})", (POSITIVE,), math.sqrt),
        ("(0.5 + abs({}))", (REAL,), lambda x: 0.5 + abs(x)),
        ("pow({}, {})", (POSITIVE, UNIT), math.pow),
    ],
    UNIT: [
        ("ilogit({})", (REAL,), laws.ilogit),
        ("(0.1 + 0.8 * phi({}))", (REAL,), lambda x: 0.1 + 0.8 * NormalDist().cdf(x)),
        ("(1 - {})", (UNIT,), lambda p: 1 - p),
        ("({} * {})", (UNIT, UNIT), operator.mul),
        ("(1 / (1 + {}))", (POSITIVE,), lambda x: 1 / (1 + x)),
        ("(0.2 + 0.6 * {})", (BIT,), lambda x: 0.2 + 0.6 * x),
    ],
    COUNT: [("({} + {})", (COUNT, BIT), operator.add), ("min({}, 2)", (COUNT,), lambda x: min(x, 2))],
    # No threshold can be met exactly, or rounding would decide.
    BIT: [
        ("step({} - 0.1234)", (REAL,), lambda x: x >= 0.1234),
        ("({} > 1)", (COUNT,), lambda x: x > 1),
        ("equals({}, 2)", (INDEX,), lambda x: x == 2),
        ("({} || {})", (BIT, BIT), max),
    ],
    INDEX: [("(1 + {})", (BIT,), lambda x: 1 + x), ("(4 - {})", (INDEX,), lambda x: 4 - x)],
}

# The kinds of variable that can stand where a kind is wanted.
SUBSTITUTES = {REAL: set(Kind), POSITIVE: {POSITIVE, UNIT, INDEX}, COUNT: {COUNT, BIT, INDEX}}
LIMITS = {REAL: (-1.5, 1.5), POSITIVE: (0.5, 2.5), UNIT: (0.15, 0.85), COUNT: (0, 3), BIT: (0, 1), INDEX: (1, 3)}


@dataclass(frozen=True)
class Variable:
    name: str
    kind: Kind
    is_array: bool


@dataclass(frozen=True)
class Node:
    """One element. With no law, it is the value of its one argument."""

    name: str
    law: Law | None
    arguments: tuple[Expression, ...]
    index: int

    def parameters(self, values: Values) -> list[float]:
        return [argument.value(values, self.index) for argument in self.arguments]


@dataclass
class Program:
    lines: list[str] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)  # parents first
    monitors: list[str] = field(default_factory=list)
    truth: Values = field(default_factory=dict)
    known: set[str] = field(default_factory=set)

    @property
    def text(self) -> str:
        return "model {\n" + "".join(f"  {line}\n" for line in self.lines) + "}\n"

    @property
    def unknowns(self) -> list[Node]:
        return [node for node in self.nodes if node.law and node.name not in self.known]

    def arrays(self, elements: set[str]) -> Data:
        """Those elements' true values, with the rest of their arrays missing."""

        def value(element: str) -> float:
            return self.truth[element] if element in elements else math.nan

        names = sorted({element.partition("[")[0] for element in elements})
        return {name: value(name) if name in self.truth else list(map(value, elements_of(name))) for name in names}


def elements_of(array: str) -> list[str]:
    return [f"{array}[{i + 1}]" for i in range(SIZE)]


class Builder:
    def __init__(self, random: Random, is_finite: bool) -> None:
        self.random = random
        self.is_finite = is_finite
        self.program = Program()
        self.variables: list[Variable] = []

    def build(self) -> Program:
        self.add_data()
        for _ in range(self.random.randint(2, 4)):
            self.add_stochastic(laws.FINITE if self.is_finite else laws.ALL)
            if self.random.random() < 0.3:
                self.add_deterministic()
        for _ in range(self.random.randint(1, 3)):
            self.observe(self.add_stochastic(laws.OBSERVED_IN_FINITE if self.is_finite else laws.ALL))
        self.add_monitors()
        return self.program

    def number(self, kind: Kind) -> float:
        low, high = LIMITS[kind]
        return round(self.random.uniform(low, high), 2 if kind in (REAL, POSITIVE, UNIT) else None)

    def expression(self, kind: Kind, depth: int, in_loop: bool) -> Expression:
        fitting = [each for each in self.variables if each.kind in SUBSTITUTES.get(kind, {kind})]
        if depth > 0 and self.random.random() < (0.45 if fitting else 0.7):
            text, kinds, function = self.random.choice(OPERATIONS[kind])
            operands = [self.expression(each, depth - 1, in_loop) for each in kinds]
            return Expression(
                text.format(*(each.text for each in operands)),
                lambda values, i: float(function(*(each.value(values, i) for each in operands))),
            )
        if fitting and self.random.random() < 0.85:
            return self.read(self.random.choice(fitting), in_loop)
        number = self.number(kind)
        return Expression(f"({number})" if number < 0 else str(number), lambda _values, _i: number)

    def read(self, variable: Variable, in_loop: bool) -> Expression:
        name = variable.name
        if not variable.is_array:
            return Expression(name, lambda values, _i: values[name])
        elements = elements_of(name)
        choice = self.random.random()
        if choice < 0.15 and variable.kind in (REAL, POSITIVE, UNIT):
            return Expression(f"mean({name}[])", lambda values, _i: sum(values[each] for each in elements) / SIZE)
        if choice > 0.5 and in_loop:
            return Expression(f"{name}[i]", lambda values, i: values[elements[i]])
        index = self.expression(INDEX, 1, in_loop)
        return Expression(f"{name}[{index.text}]", lambda values, i: values[elements[int(index.value(values, i)) - 1]])

    def add_data(self) -> None:
        kind = self.random.choice([REAL, POSITIVE, INDEX])
        self.program.truth |= {element: self.number(kind) for element in elements_of("x")}
        self.program.known |= set(elements_of("x"))
        self.variables.append(Variable("x", kind, True))

    def add_node(self, node: Node) -> None:
        given = node.parameters(self.program.truth)
        self.program.truth[node.name] = node.law.draw(self.random, *given) if node.law else given[0]
        self.program.nodes.append(node)

    def define(self, variable: Variable, law: Law | None, arguments: list[Expression], first: int = 0) -> list[str]:
        texts = [each.text for each in arguments]
        right = f"~ {law.text.format(*texts)}" if law else f"<- {texts[0]}"
        name = variable.name
        loop = f"for (i in {first + 1}:{SIZE}) {{ {name}[i] {right} }}"
        self.program.lines.append(loop if variable.is_array else f"{name} {right}")
        elements = elements_of(name) if variable.is_array else [name]
        for i in range(first, len(elements)):
            self.add_node(Node(elements[i], law, tuple(arguments), i))
        self.variables.append(variable)
        return elements

    def new_variable(self, kind: Kind) -> Variable:
        return Variable(f"v{len(self.variables)}", kind, self.random.random() < 0.5)

    def add_deterministic(self) -> None:
        variable = self.new_variable(self.random.choice([REAL, POSITIVE, UNIT]))
        self.define(variable, None, [self.expression(variable.kind, 2, variable.is_array)])

    def add_stochastic(self, choices: list[Law]) -> list[str]:
        law = self.random.choice(choices)
        variable = self.new_variable(law.kind)
        arguments = [self.expression(kind, 2, variable.is_array) for kind in law.parameters]
        if not variable.is_array or self.random.random() < 0.75:
            return self.define(variable, law, arguments)
        return self.define_series(variable, law, arguments)

    def define_series(self, variable: Variable, law: Law, arguments: list[Expression]) -> list[str]:
        """An array whose elements may each depend on the one before."""
        elements = elements_of(variable.name)
        starts = [self.expression(kind, 0, False) for kind in law.parameters]
        self.program.lines.append(f"{elements[0]} ~ {law.text.format(*(each.text for each in starts))}")
        self.add_node(Node(elements[0], law, tuple(starts), 0))
        before = f"{variable.name}[i - 1]"
        if law.kind in SUBSTITUTES.get(law.parameters[0], {law.parameters[0]}):
            arguments[0] = Expression(before, lambda values, i: values[elements[i - 1]])
        else:
            arguments[0] = Expression(f"ilogit({before} - 1)", lambda v, i: laws.ilogit(v[elements[i - 1]] - 1))
        return self.define(variable, law, arguments, first=1)

    def observe(self, elements: list[str]) -> None:
        missing = self.random.choice(elements) if len(elements) > 1 and self.random.random() < 0.25 else None
        self.program.known |= set(elements) - {missing}

    def add_monitors(self) -> None:
        """Bounded functions of the unknowns, whose means have errors that can be trusted whatever the tails."""
        names = [node.name for node in self.program.unknowns]
        pairs = [(name, name) for name in self.random.sample(names, 2)] + [tuple(self.random.sample(names, 2))]
        for factors in [*((name,) for name in names), *pairs]:
            self.add_monitor(factors)

    def add_monitor(self, factors: tuple[str, ...]) -> None:
        name = f"m[{len(self.program.monitors) + 1}]"
        text = " * ".join(f"{each} / (1 + abs({each}))" for each in factors)
        value = Expression(text, lambda values, _i: math.prod(values[x] / (1 + abs(values[x])) for x in factors))
        self.program.lines.append(f"{name} <- {text}")
        self.program.monitors.append(name)
        self.add_node(Node(name, None, (value,), 0))


def count_states(program: Program) -> float:
    return math.prod(len(node.law.support) if node.law and node.law.support else math.inf for node in program.unknowns)


def generate(seed: int) -> Program:
    """Those with even seeds have few enough states to enumerate."""
    random = Random(f"program {seed}")
    is_finite = seed % 2 == 0
    while True:
        try:
            program = Builder(random, is_finite).build()
        except (ArithmeticError, ValueError):  # a draw so extreme that a later parameter is out of range
            continue
        if max(map(abs, program.truth.values())) < 50 and (not is_finite or count_states(program) <= MOST_STATES):
            random.shuffle(program.lines)
            return program
