"""A seeded generator of loops over arrays and lists, which become typed nests. `run_arrays.py` calls them."""

import random

RUNNER = "run_arrays.py"
PROGRAMS_IN_MODULE = 20

PRELUDE = """\
import cmath
import math
import numpy as np
from math import sqrt
from run_arrays import meddle

SCALE = 3
MASK = 0xFFFFFFFFFFFFFFFF
SINGLE = np.float32
"""

INTEGERS = ["0", "1", "1", "2", "2", "3", "-1", "7", "100", "255", "256", "70000", "SCALE", "True"]
LARGE = ["2147483647", "9007199254740993", "6364136223846793005", "9223372036854775807", "14695981039346656037"]
FLOATS = ["0.5", "2.0", "0.1", "-0.0", "1e30", "1e300", "math.inf", "np.nan", "1.5"]
ARITHMETIC = ["+", "+", "+", "-", "-", "*", "*", "/", "//", "%"]
COMPARISONS = ["<", "<=", "==", "!=", ">", ">="]
OF_ONE = """abs abs int float bool round sqrt math.floor math.ceil math.fabs math.sin math.log math.tanh
    math.isnan math.isinf math.radians math.degrees math.gamma math.isqrt math.trunc cmath.exp np.sqrt
    np.abs np.exp np.sin np.log np.floor np.ceil np.isnan np.isfinite np.sign np.float64 SINGLE np.int64
    np.int32 np.uint8 np.int8 np.uint64 np.bool_ - - + ~""".split()
OF_TWO = "min max min max np.minimum np.maximum np.hypot math.atan2 math.pow math.hypot math.gcd math.log".split()
ITEMS = ["0", "1", "-1", "i", "i", "i", "i", "j", "j", "i - 1", "i + 1", "j - i", "k[j]", "i % 3"]


class Writer:
    def __init__(self, seed):
        self.seed = seed
        self.dice = random.Random(seed)
        self.names = ["s", "t", "u"]
        self.has_complex = self.dice.random() < 0.1
        self.has_lists = self.dice.random() < 0.25
        self.has_bits = self.dice.random() < 0.3
        self.is_helper = False

    def pick(self, *weighted):
        weights, makers = zip(*weighted, strict=True)
        return self.dice.choices(makers, weights)[0]()

    def index(self):
        return self.dice.choice(ITEMS)

    def item(self):
        return self.pick(
            (8, lambda: f"{self.dice.choice('ab')}[{self.index()}]"),
            (2, lambda: f"m[{self.index()}, {self.index()}]"),
            (1, lambda: f"m[{self.index()}][{self.index()}]"),
            (1, lambda: f"k[{self.index()}]"),
            (0.4, lambda: f"m[{self.dice.choice([':, j', 'i, 1:', '::-1, 0', 'j, :i'])}][{self.index()}]"),
            (0.3, lambda: f"a[{self.dice.choice(['1:', ':-1', '::2', 'i::-1', 'j:i', '-9:9'])}][{self.index()}]"),
            (6 * self.has_lists, lambda: self.dice.choice([f"xs[{self.index()}]", "o.x", "o.y"])),
        )

    def place(self):
        return self.pick((1, lambda: self.dice.choice(self.names)), (1, self.item))

    def literal(self):
        return self.dice.choice(
            self.pick(
                (10, lambda: INTEGERS),
                (1, lambda: LARGE),
                (5, lambda: FLOATS),
                (5 * self.has_complex, lambda: ["1j", "(0.5 - 2j)"]),
            )
        )

    def hashed(self, inner):
        modulus = self.dice.choice(["& MASK", "& 0xFFFFFFFF", "% 1000000007", "% 2**64", "% (SCALE << 59)", "% 2**61"])
        start = self.dice.choice([f"int({inner()})", "h", "h"])
        return self.dice.choice(
            [
                f"(({start} * {self.dice.choice(LARGE)} + i) {modulus})",
                f"(({start} ^ (h << {self.dice.choice(['13', 'i', '63'])})) {modulus})",
                f"(h ^ (h >> {self.dice.choice(['7', 'i', '63'])}))",
            ]
        )

    def number(self, depth=2):
        if depth == 0:
            return self.pick((7, self.place), (2, self.literal), (1, lambda: self.dice.choice("ij")))

        def inner():
            return self.number(self.dice.randrange(depth))

        return self.pick(
            (20, lambda: f"({inner()} {self.dice.choice(ARITHMETIC)} {inner()})"),
            (12 * self.has_bits, lambda: f"({inner()} {self.dice.choice('&|^')} {inner()})"),
            (
                5 * self.has_bits,
                lambda: f"({inner()} {self.dice.choice(['<<', '>>'])} {self.dice.choice(['1', '7', '33', 'i'])})",
            ),
            (3 * self.has_bits, lambda: self.hashed(inner)),
            (2, lambda: f"(({inner()}) ** {self.dice.choice(['2', '2', '3', '0.5', '-1.5', 'j'])})"),
            (7, lambda: f"{self.dice.choice(OF_ONE)}({inner()})"),
            (3, lambda: f"{self.dice.choice(OF_TWO)}({inner()}, {inner()})"),
            (2, lambda: f"({inner()} {self.dice.choice(COMPARISONS)} {inner()})"),
            (1.5, lambda: f"({inner()} if {self.condition()} else {inner()})"),
            (0.5, lambda: f"({inner()} {self.dice.choice(['and', 'or'])} {inner()})"),
            (
                1,
                lambda: self.dice.choice(
                    ["len(a)", "m.shape[1]", "m.size", "len(m[i])", "m.T[0, 1]", "divmod(i, 3)[1]"]
                ),
            ),
            (
                5 * self.has_complex,
                lambda: f"({inner()} + 1j){self.dice.choice(['.real', '.imag', '.conjugate()', '**2'])}",
            ),
            (2 * self.has_complex, lambda: f"complex({inner()}, {inner()})"),
            (3 * (not self.is_helper), lambda: f"helper_{self.seed}(a, b, m, k, xs, o, {inner()}, {self.index()})"),
        )

    def condition(self):
        return self.pick(
            (10, lambda: f"{self.number(1)} {self.dice.choice(COMPARISONS)} {self.number(0)}"),
            (2, lambda: f"i {self.dice.choice(COMPARISONS)} {self.dice.choice(['j', '2', '4'])}"),
            (2, self.place),
            (1, lambda: f"0 <= {self.place()} < {self.number(0)}"),
            (1, lambda: f"{self.place()} in (0, 2, 0.5)"),
            (1, lambda: f"not {self.place()} {self.dice.choice(['and', 'or'])} j"),
        )

    def header(self, counter):
        value = self.dice.choice(self.names)
        return self.dice.choice(
            [
                f"for {counter} in range(4):",
                f"for {counter} in range(len(a)):",
                f"for {counter} in range(1, m.shape[0] - 1):",
                f"for {counter} in range(4, -1, -1):",
                f"for {counter} in range(0, 5, SCALE - 1):",
                f"for {counter} in reversed(range(1, 5, 2)):",
                f"for {counter}, {value} in enumerate({self.dice.choice(['a', 'b', 'm[1]', 'a[1:]', 'xs'])}):",
                f"for {counter}, ({value}, u) in enumerate(zip(a, b), 1):",
                f"for {value} in {self.dice.choice(['a', 'm[0]', 'xs', '(1, 2.5)'])}:",
                f"for {counter}, {value} in zip(k, {self.dice.choice(['a', 'xs'])}, strict={self.seed % 3 > 0}):",
                f"for {counter} in k:",
            ]
        )

    def statement(self, depth, is_in_loop):
        def nested(head, is_in_loop):
            return [head, *indented(self.block(depth - 1, is_in_loop))]

        return self.pick(
            (10, lambda: [f"{self.place()} = {self.number()}"]),
            (7, lambda: [f"{self.place()} {self.dice.choice(ARITHMETIC)}= {self.number(1)}"]),
            (2, lambda: [f"{self.place()}, {self.place()} = {self.place()}, {self.number(1)}"]),
            (3 * self.has_bits, lambda: [f"h = {self.hashed(self.place)}"]),
            (1 * self.has_bits, lambda: ["h *= 1099511628211", "h &= MASK"]),
            (0.7, lambda: ["a, b = b, a"]),
            (1, lambda: [f"row = m[{self.index()}]", f"row[j] = {self.number(1)}"]),
            (0.5, lambda: [f"pair = ({self.number(1)}, i)", "u = pair[0]"]),
            (2 * self.has_lists, lambda: [f"o.log.append({self.dice.choice([self.number(1), '(i, s)'])})"]),
            (0.4, lambda: [f"if i == {self.dice.randrange(4)}:", "    meddle(a, xs)"]),
            (4 * (depth > 0), lambda: nested(f"if {self.condition()}:", is_in_loop)),
            (1 * (depth > 0), lambda: nested(f"if {self.condition()}:", is_in_loop) + nested("else:", is_in_loop)),
            (4 * (depth > 0), lambda: nested(self.header("j"), True)),
            (
                1 * is_in_loop,
                lambda: [f"if {self.condition()}:", "    " + self.dice.choice(["break", "continue", "return s"])],
            ),
        )

    def block(self, depth, is_in_loop):
        return [line for _ in range(self.dice.randint(1, 3)) for line in self.statement(depth, is_in_loop)]

    def start(self):
        return (
            f"t, u, j, h = {self.dice.choice(['0', '0.0', '1', 's', 'a[0]'])}, {self.dice.choice(['2', '0.5'])}, 1, 5"
        )

    def program(self):
        self.is_helper = True
        again = ["if i > 0:", f"    s = helper_{self.seed}(a, b, m, k, xs, o, s, i - 1)"]
        helper = [
            self.start(),
            *self.block(1, False),
            *again * (self.dice.random() < 0.2),
            f"return {self.number(1)}",
        ]
        self.is_helper = False
        made = self.dice.choice(
            ["float", "np.float32", "np.int64", "np.int32", "np.uint8", "np.uint64", "bool", "complex"]
        )
        head = self.dice.choice([[self.header("i")]] * 5 + [["while i < 4:", "    i += 1"]])
        body = [self.start(), "i = 0", *[f"b = np.ones(6, {made})"] * (self.dice.random() < 0.3)]
        return [
            f"def case_{self.seed}(a, b, m, k, xs, o, s):",
            *indented([*body, *head, *indented(self.block(2, True)), "return locals()"]),
            f"def helper_{self.seed}(a, b, m, k, xs, o, s, i):",
            *indented(helper),
        ]


class VectorWriter(Writer):
    """Writes a loop over long arrays whose iterations may be independent, so that it runs in vectors."""

    def __init__(self, seed):
        super().__init__(seed)
        self.names = []
        self.is_in_place = self.dice.random() < 0.3

    def number(self, depth=2):
        if depth == 0:
            items = ["a[i]", "a[i - 1]", "a[i + 1]", *["b[i]"] * 2 * self.is_in_place]
            return self.dice.choice([*items, *items, *self.names * 2, "2", "100", self.dice.choice(["0.5", "s"])])
        left, right = (self.number(self.dice.randrange(depth)) for _ in range(2))
        return self.pick(
            (10, lambda: f"({left} {self.dice.choice('++--**/')} {right})"),
            (1, lambda: f"{self.dice.choice(['abs', 'np.sqrt', '-'])}({left})"),
            (1, lambda: f"{self.dice.choice(['min', 'max'])}({left}, {right})"),
        )

    def program(self):
        body = []
        for name in "tu"[: self.dice.randrange(3)]:
            body.append(f"{name} = {self.number()}")
            self.names.append(name)
        for _ in range(self.dice.randint(1, 2)):
            test = f"if {self.number(0)} {self.dice.choice(COMPARISONS)} {self.number(1)}:"
            store = f"b[i] {self.dice.choice(['=', '+='][: 1 + self.is_in_place])} {self.number()}"
            body += self.dice.choice([[store], [store], [test, "    " + store], [test, "    h += 1"]])
        bounds = self.dice.choice(["1, len(a) - 1", "1, len(a) - 1", "len(a) - 2, 0, -1", "len(a)"])
        return [
            f"def case_{self.seed}(a, b, m, k, xs, o, s):",
            *indented(["'long'", "h = 0", f"for i in range({bounds}):", *indented(body), "return locals()"]),
        ]


def indented(lines):
    return ["    " + line for line in lines]


def program(seed):
    return (VectorWriter if seed % 5 == 4 else Writer)(seed).program()


def module(batch):
    return PRELUDE + "".join("\n\n" + "\n".join(lines) + "\n" for lines in batch)
