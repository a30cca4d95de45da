"""Generates loop nests over memoryviews, and compares their optimized builds with those at -O0.

Usage: nests.py FIRST_SEED COUNT [OPTION...], where the options are those of `pyrolith build`.
"""

import random
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent)]

from harness import pyrolith, run  # noqa: E402

NESTS_IN_MODULE = 50
LEVELS = ("avx512", "avx2", "sse2")
TYPES = {"double": "d", "float": "f", "int": "i", "long": "l", "short": "h", "unsigned char": "B"}


class Nest:
    """Its indices stay within the margin that `run_nests.py` leaves, so that unchecked ones do no harm."""

    def __init__(self, seed):
        self.seed, self.dice = seed, random.Random(seed)
        self.item = self.dice.choice([*TYPES, "double", "double", "int"])
        self.is_float = self.item in ("double", "float")
        # A tame nest is likely to be reordered, and a wild one to be nearly fit for it.
        self.wildness = self.dice.choice([0.0, 0.0, 0.05, 0.15, 0.4])
        self.open, self.assigned = [], []

    def chance(self, probability):
        return self.dice.random() < probability

    def is_wild(self):
        return self.chance(self.wildness)

    def index(self, natural):
        other = self.dice.choice(self.open)
        if self.is_wild():
            odd = [f"{natural} + {other}", f"2 * {natural}", f"n - 1 - {natural}", f"{natural} - {other}", "shift"]
            return self.dice.choice([*odd, f"{natural} + shift", other, "0", "-1", f"{natural} // 2"])
        return self.dice.choice([natural] * 8 + [f"{natural} + 1", f"{natural} + 1", f"{natural} - 1"])

    def item_of(self, grids, rows, counters):
        if len(counters) < 2 or self.chance(0.2):
            return f"{self.dice.choice(rows)}[{self.index(counters[-1])}]"
        first, second = counters[-2:] if self.chance(0.85) else counters[:-3:-1]
        return f"{self.dice.choice(grids)}[{self.index(first)}, {self.index(second)}]"

    def read(self):
        counters = self.dice.sample(self.open, min(2, len(self.open)))
        counters.sort(key="ikjl".index)
        return self.item_of("abc" if self.is_wild() else "ab", "xy" if self.is_wild() else "x", counters)

    def target(self):
        counters = self.open[-2:] if self.is_wild() else self.open[:2]
        if len(counters) == 2 and not self.is_wild():
            return (
                f"c[{counters[0]}, {counters[1]}]" if self.dice.random() < 0.9 else f"c[{counters[1]}, {counters[0]}]"
            )
        return self.item_of("ac" if self.is_wild() else "c", "y", counters)

    def condition(self):
        counter = self.dice.choice(self.open)
        on_counter = [f"{counter} > 0", f"{counter} + 1 < n", f"{counter} != shift", f"{counter} & 1", "shift > 0"]
        test = self.dice.choice(on_counter) if self.chance(0.4) else f"{self.value(1)} < {self.value(0)}"
        return f"{test} {self.dice.choice(['and', 'or'])} {self.condition()}" if self.chance(0.15) else test

    def value(self, depth):
        if depth == 0 or self.chance(0.2):
            variables = ["t", "u", "total"] if self.is_wild() else self.assigned
            leaves = [*variables, "scale", "3", f"<{self.item}>{self.dice.choice(self.open)}"]
            return self.read() if self.chance(0.65) else self.dice.choice(leaves)
        left, right = self.value(depth - 1), self.value(depth - 1)
        forms = [f"({left} {op} {right})" for op in "++-*"]
        forms += [f"min({left}, {right})", f"({left} if {self.condition()} else {right})", f"mix({left}, {right})"]
        own = [f"({left} / 4)", f"({left} / scale)"] if self.is_float else [f"({left} ^ {right})", f"({left} // 3)"]
        return self.dice.choice(forms + own)

    def statement(self):
        kind = self.dice.random()
        if kind < 0.15:
            before = list(self.assigned)
            lines = [f"if {self.condition()}:", *indented(self.statement())]
            self.assigned = list(before)
            if self.chance(0.4):
                lines += ["else:", *indented(self.statement())]
            self.assigned = before
            return lines
        if kind < 0.22 and (len(self.open) > 2 or self.is_wild()):
            return [f"if {self.condition()}:", f"    {self.dice.choice(['break', 'break', 'continue'])}"]
        if kind < 0.4:
            name = self.dice.choice("tu")
            line = f"{name} {'+=' if name in self.assigned and self.chance(0.7) else '='} {self.value(2)}"
            self.assigned.append(name)
            return [line]
        if kind < 0.5 and (not self.is_float or self.is_wild()):
            return [self.dice.choice(["total += {}", "total += {}", "best = max(best, {})"]).format(self.value(1))]
        return [f"{self.target()} {self.dice.choice(['=', '=', '+=', '-='])} {self.value(2)}"]

    def loop(self, depth):
        counter, stop = "ijkl"[len(self.open)], self.dice.choice("nm" if len(self.open) < 2 else "mp")
        ranges = [f"range({stop})"] * 3 + [f"range(1, {stop})"] * 3 + [f"range(1, {stop} - 1)"]
        ranges += [f"range({stop} - 1, 0, -1)", f"reversed(range(1, {stop}))", f"range(1, {stop}, 2)"]
        if self.open:
            ranges += [f"range({self.open[-1]}, {stop})", f"range({self.open[-1]} + 1)"]
        if self.is_wild():
            ranges = [f"range(shift, {stop})", f"range({stop}, shift, -3)", "range(3)", f"range(-2, {stop} + 2)"]
        before, body = list(self.assigned), []
        self.open.append(counter)
        is_perfect = depth > 1 and self.chance(0.7 if len(self.open) == 1 else 0.2)
        if depth > 1:
            if not is_perfect:
                body += [f"t = {self.value(1)}"] if self.chance(0.6) else self.statement()
                self.assigned += ["t"] * body[0].startswith("t =")
            body += self.loop(depth - 1)
        for _ in range(0 if is_perfect else self.dice.randint(1, 2)):
            body += self.statement()
        self.open.pop()
        self.assigned = before
        return [f"for {counter} in {self.dice.choice(ranges)}:", *indented(body)]

    def source(self):
        item, dense = self.item, self.chance(0.3)
        grid, row = (f"{item}[:, ::1]", f"{item}[::1]") if dense else (f"{item}[:, :]", f"{item}[:]")
        counter = self.dice.choice(["Py_ssize_t", "Py_ssize_t", "int"])
        results = self.dice.choice(["total, best"] * 4 + ["total, i", "i, j, k", "t, u"])
        lines = [
            f"@cython.boundscheck({self.chance(0.6)})",
            f"@cython.wraparound({self.chance(0.6)})",
            f"def nest_{self.seed}({grid} a, {grid} b, {grid} c, {row} x, {row} y, {item} scale,",
            f"        {counter} n, {counter} m, {counter} p, {counter} shift):",
            f'    "{TYPES[item]} {"dense" if dense else "any"}"',
            f"    cdef {counter} i = 0, j = 0, k = 0, l = 0",
            f"    cdef {item} t = 1, u = 2, total = 0, best = 0",
            *indented(self.loop(self.dice.choice([1, 1, 2, 2, 2, 3, 3, 3, 4]))),
            f"    return {results}",
        ]
        return "\n".join(lines).replace("mix(", f"mix_{TYPES[item]}(") + "\n"


def indented(lines):
    return [f"    {line}" for line in lines]


def module(sources):
    helpers = [
        f"cdef inline {item} mix_{code}({item} a, {item} b):\n    if a > b:\n        return a - b\n    return a + 1\n"
        for item, code in TYPES.items()
    ]
    return "\n".join(["cimport cython", *helpers, *sources])


def reports(folder, level=None):
    done = run(sys.executable, HERE / "run_nests.py", cwd=folder, env={"PYROLITH_CPU": level}, status=None)
    return done.stdout.split("== ")[1:]


def first_difference(seeds, options, remarks=None):
    """A report of the first nest that differs, or None. The remarks are added to a list, if one is given."""
    for start in range(0, len(seeds), NESTS_IN_MODULE):
        sources = [Nest(seed).source() for seed in seeds[start : start + NESTS_IN_MODULE]]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "nests.pyx").write_text(module(sources))
            pyrolith("build", "nests.pyx", "--no-cache", "-O0", "--backend", "cranelift", cwd=folder)
            expected = reports(folder)
            assert len(expected) == len(sources)
            said = pyrolith("build", "nests.pyx", "--no-cache", "--remarks", *options, cwd=folder)
            said = (said.stdout + said.stderr).splitlines()
            if remarks is not None:
                remarks += said
            for level in LEVELS if any("vectorised" in line for line in said) else [None]:
                found = reports(folder, level) + ["crashed"] * len(sources)
                for source, before, after in zip(sources, expected, found, strict=False):
                    pairs = zip(before.splitlines(), [*after.splitlines(), "crashed"], strict=False)
                    if lines := next((pair for pair in pairs if pair[0] != pair[1]), None):
                        return "\n".join([source, f"-O0: {lines[0]}", f"{level or 'optimized'}: {lines[1]}"])
    return None


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    remarks = []
    if report := first_difference(range(first, first + count), sys.argv[3:], remarks):
        sys.exit(report)
    kernels, versions = (
        sum(any(word in it for word in words) for it in remarks)
        for words in [("vectorised for", "at a time"), ("made once",)]
    )
    print(f"no difference in {count} nests, which gave {kernels} kernels and {versions} versions without checks")
