"""Runs generated programs interpreted and compiled, and reduces the first one that differs.

Usage: compare.py programs|arrays FIRST_SEED COUNT [OPTION...], where the options are those of `pyrolith build`.
"""

import ast
import difflib
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent)]

import arrays  # noqa: E402
import programs  # noqa: E402
from harness import pyrolith, run  # noqa: E402

FAMILIES = {"programs": programs, "arrays": arrays}
CPU_SECONDS = {".py": 2, ".so": 10}

endless = set()


def reports(family, folder, python, suffix):
    done = run(python, HERE / family.RUNNER, "generated", str(CPU_SECONDS[suffix]), cwd=folder, status=None)
    origin, *parts = done.stdout.split("== ")
    assert origin.strip() == suffix and (done.returncode == 0 or suffix == ".so"), done.stderr
    return [part.splitlines() for part in parts]


def difference(family, batch, options, python):
    """The first of these programs that differs, and how."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "generated.py").write_text(family.module(batch))
        expected = reports(family, folder, python, ".py")
        assert len(expected) == len(batch)
        pyrolith("build", "generated.py", "--no-cache", *options, python=python, cwd=folder)
        found = reports(family, folder, python, ".so") + [["crashed"]] * len(batch)
    for lines, before, after in zip(batch, expected, found, strict=False):
        if before[-1:] == ["endless"] and after != ["crashed"]:
            endless.add(before[0])
        elif before != after:
            return lines, list(difflib.unified_diff(before, after, "interpreted", "compiled", n=0, lineterm=""))
    return None


def smaller(lines):
    """The function without each of its statements in turn."""
    for node in ast.walk(ast.parse("\n".join(lines))):
        if isinstance(node, ast.stmt) and node.lineno > 3 and lines[node.lineno - 1].strip() != "pass":
            yield [*lines[: node.lineno - 1], " " * node.col_offset + "pass", *lines[node.end_lineno :]]


def first_difference(seeds, options, python=sys.executable, family=programs):
    """A report of the first program that differs, as small as it can be made, or None."""
    for start in range(0, len(seeds), family.PROGRAMS_IN_MODULE):
        batch = [family.program(seed) for seed in seeds[start : start + family.PROGRAMS_IN_MODULE]]
        found = difference(family, batch, options, python)
        while found:
            attempts = (difference(family, [lines], options, python) for lines in smaller(found[0]))
            if not (reduced := next(filter(None, attempts), None)):
                return "\n".join([*found[0], *found[1][:12]])
            found = reduced
    return None


if __name__ == "__main__":
    first, count = map(int, sys.argv[2:4])
    if report := first_difference(range(first, first + count), sys.argv[4:], family=FAMILIES[sys.argv[1]]):
        sys.exit(report)
    print(f"no difference in {count - len(endless)} programs; {len(endless)} more did not end in the interpreter")
