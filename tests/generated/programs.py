"""A seeded generator of small functions that are hostile to the optimizer's guesses."""

import random

PRELUDE = """\
import math
from math import sin
from hostile import Noisy, Plain, meddle, note

shared = 3


def helper(first, second):
    return first * second - 1


class Pair:
    def __init__(self, x, y):
        self.x = x
        self.y = y

    def total(self):
        return self.x + self.y

    def __getitem__(self, index):
        return self.y if index else self.x
"""

LITERALS = ["0", "1", "2", "3", "-1", "7", "255", "1000", "1073741823", "4611686018427387904", "0.5", "2.0", "-0.0"]
OPERATORS = ["+", "+", "-", "-", "*", "*", "/", "//", "%", "&", "|", "^"]
COMPARISONS = ["<", "<=", "==", "!=", ">", ">="]
UNARY_CALLS = ["abs", "int", "float", "math.sqrt", "sin", "math.exp", "math.log"]


class Writer:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.names = ["a", "b", "c"]

    def pick(self, *weighted):
        weights, makers = zip(*weighted, strict=True)
        return self.dice.choices(makers, weights)[0]()

    def index(self):
        return self.dice.choice(["0", "1", "-1", "i", "i", "i + 1", "i - 2", "a", "len(xs) - 1", "i % 2"])

    def place(self):
        return self.pick(
            (8, lambda: self.dice.choice(self.names)),
            (4, lambda: f"o.{self.dice.choice('xxyz')}"),
            (4, lambda: f"xs[{self.index()}]"),
            (1, lambda: f"d[{self.dice.choice(['0', 'i', '2', repr('k')])}]"),
            (1, lambda: "shared"),
        )

    def number(self, depth=2):
        if depth == 0:
            return self.pick((6, self.place), (2, lambda: self.dice.choice(LITERALS)), (1, lambda: "i"))

        def inner():
            return self.number(self.dice.randrange(depth))

        return self.pick(
            (24, lambda: f"({inner()} {self.dice.choice(OPERATORS)} {inner()})"),
            (2, lambda: f"({inner()} {self.dice.choice(['<<', '>>'])} {self.dice.choice(['1', '33', '62', 'i - 1'])})"),
            (2, lambda: f"(({inner()}) ** {self.dice.choice(['2', '0.5', '-1', '-1.5'])})"),
            (2, lambda: f"({self.dice.choice('-~')}{inner()})"),
            (4, lambda: f"{self.dice.choice(UNARY_CALLS)}({inner()})"),
            (3, lambda: f"{self.dice.choice(['min', 'max', 'helper'])}({inner()}, {inner()})"),
            (1, lambda: f"Pair({inner()}, {inner()}){self.dice.choice(['.total()', '.x', '[i]'])}"),
            (1, lambda: f"({inner()} if {self.condition()} else {inner()})"),
            (1, lambda: f"note({inner()})"),
            (1, lambda: f"len({self.dice.choice(['xs', 'd', 'xs[i:]', 'a'])})"),
            (1, lambda: f"sum(v * {self.dice.choice(LITERALS)} for v in xs[:3])"),
            (1, self.meddle),
        )

    def meddle(self):
        return f"meddle({self.dice.randrange(12)}, o, xs)"

    def condition(self):
        return self.pick(
            (8, lambda: f"{self.number(1)} {self.dice.choice(COMPARISONS)} {self.number(self.dice.randrange(2))}"),
            (1, lambda: f"0 <= {self.number(0)} < {self.number(0)}"),
            (1, lambda: f"not {self.number(1)}"),
            (1, lambda: f"isinstance({self.place()}, {self.dice.choice(['int', 'float', '(Plain, Noisy)'])})"),
            (1, lambda: f"type({self.place()}) is int"),
            (1, lambda: f"{self.place()} in xs"),
        )

    def slice(self):
        return self.dice.choice([":i", "i:", "1:i + 1", "::-1", "i::-1", "-2:", ":", "::2"])

    def simple(self):
        return self.pick(
            (8, lambda: f"{self.place()} = {self.number()}"),
            (8, lambda: f"{self.place()} {self.dice.choice(OPERATORS[:9])}= {self.number(self.dice.randrange(3))}"),
            (3, lambda: f"{self.place()} = {self.place()}"),
            (2, lambda: f"{self.place()}, {self.place()} = {self.number(1)}, {self.place()}"),
            (2, lambda: f"kept.append({self.place()})"),
            (2, lambda: f"note({self.condition()})"),
            (1, lambda: f"{self.place()} = Noisy({self.dice.randrange(100)})"),
            (1, lambda: f"xs[{self.slice()}] = xs[{self.slice()}][:4]"),
            (1, lambda: f"kept.append([v + {self.number(0)} for v in xs[{self.slice()}]])"),
            (1, lambda: f"{self.place()} = d.get({self.number(0)}, 1)"),
            (1, self.meddle),
        )

    def loop(self):
        return self.dice.choice(
            [
                "for i in range(3):",
                "for i in range(3):",
                "for i in range(2, -2, -1):",
                "for c in range(1073741822, 1073741826):",
                "for b in xs[:3]:",
                "for i, c in enumerate(xs[:3]):",
                "for a, b in zip(xs, (1, 2.0, 3)):",
            ]
        )

    def statement(self, depth):
        def block(head):
            return [head, *(f"    {line}" for line in self.statements(depth - 1, self.dice.randint(1, 3)))]

        def guarded():
            return ["try:", f"    {self.simple()}", "except Exception as error:", "    note(error)"]

        return self.pick(
            (4, lambda: [self.simple()]),
            (5, guarded),
            (2 * (depth > 0), lambda: block(f"if {self.condition()}:")),
            (2 * (depth > 0), lambda: block(self.loop())),
        )

    def statements(self, depth, count):
        return [line for _ in range(count) for line in self.statement(depth)]


def program(seed):
    """The lines of one function."""
    writer = Writer(seed)
    body = ["global shared", f"i, c, kept = 1, {writer.dice.choice(LITERALS)}, []"]
    if writer.dice.random() < 0.15:
        body += ["def peek():", "    return c"]
    body += [writer.loop(), *(f"    {line}" for line in writer.statements(1, writer.dice.randint(2, 4)))]
    body.append("return a, b, c, kept")
    return [f"def program_{seed}(a, b, o, xs, d):", *(f"    {line}" for line in body)]


def module(programs):
    return "\n\n".join([PRELUDE, *("\n".join(lines) + "\n" for lines in programs)])
