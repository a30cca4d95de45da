"""A seeded generator of small functions that are hostile to the optimizer's guesses."""

import random

RUNNER = "hostile.py"
PROGRAMS_IN_MODULE = 50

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
JOIN = "'-'.join"
UNARY_CALLS = ["abs", "int", "float", "math.sqrt", "sin", "math.exp", "math.log"]


class Writer:
    def __init__(self, seed):
        self.seed = seed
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
            (2, lambda: f"t{self.dice.choice(['.x', '.y', '[i]', '[0]'])}"),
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
            (3, lambda: self.consumed(["sum", "sum", "min", "max", "any", "all"])),
            (1, self.meddle),
            (5, lambda: f"leaf_{self.seed}({inner()}, o, xs{self.dice.choice(['', ', c', ', b=a'])})"),
            (4, lambda: f"{self.thing()}.bump_{self.seed}({inner()})"),
            (4, lambda: self.thing() + self.dice.choice([f".size_{self.seed}", ".x", ".y", "[i]"])),
        )

    def consumed(self, consumers):
        item = self.dice.choice(["v", "v", f"v * {self.number(0)}", f"v < {self.number(0)}", "(v, 1)", "v / 3", "o.x"])
        source = self.dice.choice(["xs", "xs", "xs[i:]", "(a, b)", "range(3)", "range(300, i, -100)"])
        condition = self.dice.choice(["", "", " if v", f" if v > {self.number(0)}"])
        return f"{self.dice.choice(consumers)}({item} for v in {source}{condition})"

    def thing(self):
        return self.pick(
            (4, lambda: "t"),
            (3, lambda: f"{self.dice.choice(['Thing', 'Part'])}_{self.seed}({self.place()})"),
            (2, lambda: f"({self.thing()} + {self.thing()})"),
            (1, lambda: f"Thing_{self.seed}.make_{self.seed}({self.place()})"),
        )

    def meddle(self):
        return f"meddle({self.dice.randrange(18)}, o, xs)"

    def condition(self):
        return self.pick(
            (8, lambda: f"{self.number(1)} {self.dice.choice(COMPARISONS)} {self.number(self.dice.randrange(2))}"),
            (1, lambda: f"0 <= {self.number(0)} < {self.number(0)}"),
            (1, lambda: f"not {self.number(1)}"),
            (1, lambda: f"isinstance({self.place()}, {self.dice.choice(['int', 'float', '(Plain, Noisy)'])})"),
            (1, lambda: f"type({self.place()}) is int"),
            (1, lambda: f"{self.place()} in xs"),
            (1, lambda: f"{self.thing()} < {self.thing()}"),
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
            (1, lambda: f"note({self.consumed(['list', 'tuple', 'sorted', 'set', JOIN])})"),
            (1, lambda: f"{self.place()} = Noisy({self.dice.randrange(100)})"),
            (1, lambda: f"xs[{self.slice()}] = xs[{self.slice()}][:4]"),
            (1, lambda: f"kept.append([v + {self.number(0)} for v in xs[{self.slice()}]])"),
            (1, lambda: f"{self.place()} = d.get({self.number(0)}, 1)"),
            (2, lambda: f"t {self.dice.choice(['=', '=', '+='])} {self.thing()}"),
            (1, lambda: f"{self.place()}, {self.place()} = t.both_{self.seed}()"),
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


class CalmWriter(Writer):
    """Writes loops that seldom raise or call, and so run in their fast versions."""

    def index(self):
        return self.dice.choice(["0", "1", "-1", "i % 3", "i & 1"])

    def number(self, depth=2):
        if depth == 0:
            return super().number(0)
        left, right = (self.number(self.dice.randrange(depth)) for _ in range(2))
        return self.pick(
            (12, lambda: f"({left} {self.dice.choice('++--*')} {right})"),
            (2, lambda: f"({left} {self.dice.choice(['%', '//', '/'])} 7)"),
            (1, lambda: f"({left} if {self.condition()} else {right})"),
            (2, lambda: super(CalmWriter, self).number(1)),
        )

    def simple(self):
        return self.pick(
            (6, lambda: f"{self.dice.choice(self.names)} {self.dice.choice(['=', '+=', '-='])} {self.number(2)}"),
            (2, lambda: f"{self.place()} {self.dice.choice(['=', '+='])} {self.number(1)}"),
            (2, super().simple),
        )

    def loop(self):
        return self.dice.choice(
            ["for i in range(6):", "for i in range(6):", "while (i := i + 1) < 7:", "for b in xs[:]:"]
        )

    def statement(self, depth):
        def branch():
            last = self.dice.choice([self.simple(), self.simple(), "break", "continue", "note(a, b, c)", "return a, c"])
            otherwise = self.dice.choice([[], ["else:", f"    {self.simple()}"]])
            return [f"if {self.condition()}:", f"    {self.simple()}", f"    {last}", *otherwise]

        return self.pick((6, lambda: [self.simple()]), (3, branch), (1, lambda: super(CalmWriter, self).statement(0)))


class LeafWriter(Writer):
    """Writes the small functions that a caller can run with no frame."""

    places = ()

    def place(self):
        return self.dice.choice(self.places)

    def number(self, depth=2):
        if depth == 0:
            return self.pick((4, self.place), (1, lambda: self.dice.choice(LITERALS)))
        left, right = (self.number(self.dice.randrange(depth)) for _ in range(2))
        return self.pick(
            (8, lambda: f"({left} {self.dice.choice(OPERATORS[:9])} {right})"),
            (1, lambda: f"{self.dice.choice(['min', 'helper'])}({left}, {right})"),
            (1, lambda: f"({left} if {self.condition()} else {right})"),
            (3, lambda: left),
        )

    def condition(self):
        return f"{self.place()} {self.dice.choice(COMPARISONS)} {self.number(0)}"

    def simple(self):
        return f"{self.place()} {self.dice.choice(['=', '=', '+=', '*='])} {self.number(1)}"

    def body(self, places, indent):
        self.places = places.split()
        lines = []
        for _ in range(self.dice.randrange(4)):
            lines += self.pick(
                (4, lambda: [self.simple()]),
                (1, lambda: [f"if {self.condition()}:", f"    {self.simple()}"]),
                (1, lambda: [f"if {self.condition()}:", f"    return {self.number(1)}"]),
            )
        return f"\n{' ' * indent}".join([*lines, f"return {self.number()}"])

    def of(self, places):
        self.places = places.split()
        return self.number(1)


def callees(seed):
    leaf = LeafWriter(seed)
    slots = leaf.dice.random() < 0.3
    return f"""
def leaf_{seed}(a, o, xs, b={leaf.dice.choice(LITERALS)}):
    {leaf.body("a b a b o.x o.y xs[0] xs[1]", 4)}

class Thing_{seed}:
    {'__slots__ = ("x", "y")' if slots else "z = 1"}
    __repr__ = Plain.__repr__
    def __init__(self, x, y=2):
        self.x = x
        self.y = {leaf.of("x y self.x")}
    def __add__(self, other):
        return Thing_{seed}({leaf.of("self.x other.x")}, {leaf.of("self.y other.y")})
    def __lt__(self, other):
        return {leaf.of("self.x other.y")} < other.x
    def __getitem__(self, index):
        {leaf.body("index self.x self.y", 8)}
    def __setitem__(self, index, value):
        {leaf.body("index value self.x self.y", 8)}
    def bump_{seed}(self, a):
        {leaf.body("a self.x self.y", 8)}
    def both_{seed}(self):
        return {leaf.of("self.x self.y")}, self.x
    @property
    def size_{seed}(self):
        {leaf.body("self.x self.y", 8)}
    @classmethod
    def make_{seed}(cls, x):
        return cls(x, y={leaf.of("x")})

class Part_{seed}(Thing_{seed}):
    {"__slots__ = ()" if slots else "z = 2"}
    def __init__(self, x):
        super().__init__({leaf.of("x")}, x)
    def bump_{seed}(self, a):
        return super().bump_{seed}({leaf.of("a self.y")})
""".splitlines()


def program(seed):
    """The lines of one function, and of what it calls."""
    writer = (CalmWriter if seed % 2 else Writer)(seed)
    body = ["global shared", f"i, c, kept = 1, {writer.dice.choice(LITERALS)}, []"]
    body.append(f"t = {writer.dice.choice(['Thing', 'Part'])}_{seed}(1)")
    if writer.dice.random() < 0.15:
        body += ["def peek():", "    return c"]
    body += [writer.loop(), *(f"    {line}" for line in writer.statements(1, writer.dice.randint(2, 4)))]
    body.append("return a, b, c, t, kept")
    return [f"def program_{seed}(a, b, o, xs, d):", *(f"    {line}" for line in body), *callees(seed)]


def module(programs):
    return "\n\n".join([PRELUDE, *("\n".join(lines) + "\n" for lines in programs)])
