"""Runs generated functions of Cython source as Cython builds them and as Pyrolith does, and reduces what differs.

Usage: compare_typed.py {numbers,typedefs,objects,lifetimes} FIRST_SEED COUNT [--all] [--emitted | OPTION...]

The options are those of `pyrolith build`, and `typedefs` needs `--emitted`.
`--all` lists every difference as it is, and does not reduce the first.
"""

import collections
import random
import sys
from dataclasses import dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent)]

from typed import compilers, lifetimes, numbers, objects, typedefs, values  # noqa: E402
from typed.code import Case  # noqa: E402

# The families of functions, what a module of them starts with, and how many it holds.
SUBJECTS = {
    "numbers": (numbers.FAMILIES, values.HEADER, 500),
    "typedefs": (typedefs.FAMILIES, typedefs.HEADER, 250),
    "objects": (objects.FAMILIES, objects.HEADER, 120),
    "lifetimes": (lifetimes.FAMILIES, lifetimes.HEADER, 40),
}


@dataclass
class Difference:
    case: Case
    cython: str
    pyrolith: str

    def __str__(self):
        call = f"f({self.case.calls[0]}): Cython {self.cython}, Pyrolith {self.pyrolith}"
        return f"# seed {self.case.seed}\n{self.case.text('')}{call}\n"


def generate(families, seed):
    turn, position = divmod(seed, len(families))
    family = families[position]
    serial = turn * families.count(family) + families[:position].count(family)
    return Case(seed, *family(random.Random(seed), serial))


def compare(cases, header, options, tally):
    """For each case that differs, its first call that does."""
    compared = []
    for case, expected in zip(cases, compilers.from_cython(cases, header), strict=True):
        defined = [] if isinstance(expected, str) else [it for it in zip(case.calls, expected, strict=True) if it[1]]
        if defined:
            calls, outcomes = zip(*defined, strict=True)
            compared.append((replace(case, calls=calls), outcomes))
        tally["functions" if defined else "functions left out"] += 1
        tally.update({"calls": len(defined), "calls left out": len(case.calls) - len(defined)})
    found = compilers.from_pyrolith([case for case, _ in compared], header, options)
    for (case, expected), outcomes in zip(compared, found, strict=True):
        if isinstance(outcomes, str):
            yield Difference(case, expected[0], outcomes)
            continue
        differing = (row for row in zip(case.calls, expected, outcomes, strict=True) if row[1] != row[2])
        if row := next(differing, None):
            yield Difference(replace(case, calls=row[:1]), *row[1:])


def differences(subject, seeds, options, tally):
    families, header, size = SUBJECTS[subject]
    for start in range(0, len(seeds), size):
        yield from compare([generate(families, seed) for seed in seeds[start : start + size]], header, options, tally)


def reduced(difference, header, options):
    """All the smaller forms of a function share a module, so each round costs one build."""
    while smaller := sorted(difference.case.smaller(), key=lambda case: len(case.text(""))):
        if not (found := next(compare(smaller, header, options, collections.Counter()), None)):
            break
        difference = found
    return difference


def first_difference(subject, seeds, options, tally):
    """A report of the first function that differs, as small as it can be made, or None."""
    found = next(differences(subject, seeds, options, tally), None)
    return found and str(reduced(found, SUBJECTS[subject][1], options))


def main(subject, first, count, *flags):
    seeds, tally = range(int(first), int(first) + int(count)), collections.Counter(differences=0)
    options = [flag for flag in flags if flag != "--all"]
    if "--all" in flags:
        reports = differences(subject, seeds, options, tally)
    else:
        reports = filter(None, [first_difference(subject, seeds, options, tally)])
    for report in reports:
        tally["differences"] += 1
        print(report, flush=True)
    print(", ".join(f"{count} {what}" for what, count in tally.items()))
    return tally["differences"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
