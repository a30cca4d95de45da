"""Shows how the time and the memory of a build grow with its source.

    python benchmarks/scaling.py target/release/pyrolith [FLAG...]

Each shape is built at two sizes, a factor of ten apart, so linear growth shows as a ratio of ten or less.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path


def function(lines: int) -> str:
    statements = ["a = g(x, {0}) + b", "if a > {0}: b = a.real", "for i in x: b += i * {0}", "x[{0}] = [a, b]"]
    return "def f(g, x, b):\n" + "".join(f"    {statements[n % 4].format(n)}\n" for n in range(lines))


def variables(count: int) -> str:
    return "def f(v0):\n" + "".join(f"    v{n + 1} = v{n}.next or {n}\n" for n in range(count))


def generator(lines: int) -> str:
    return "def f(x):\n" + "".join(f"    x = x + (yield x * {n})\n" for n in range(lines))


def handlers(count: int) -> str:
    return "def f(g):\n" + "".join(f"    try: g({n})\n    except OSError as e: g(e)\n" for n in range(count))


def constants(entries: int) -> str:
    return "table = {" + "".join(f"'key{n}': {n},\n" for n in range(entries)) + "}\n"


def literal(entries: int) -> str:
    return "table = [" + "".join(f"f({n}),\n" for n in range(entries)) + "]\n"


def elifs(branches: int) -> str:
    return "def f(x):\n    if x: pass\n" + "".join(f"    elif x == {n}: return x + {n}\n" for n in range(branches))


def definitions(count: int) -> str:
    return "".join(f"def f{n}(x):\n    return x.a{n} + {n}\n" for n in range(count))


SHAPES: list[tuple[str, Callable[[int], str], int]] = [
    ("lines in a function", function, 20_000),
    ("variables in a function", variables, 20_000),
    ("yields in a generator", generator, 10_000),
    ("handlers in a function", handlers, 10_000),
    ("constants in a dict", constants, 100_000),
    ("calls in a list", literal, 100_000),
    ("elifs in a chain", elifs, 2_000),
    ("functions in a module", definitions, 2_000),
]


def build(text: str) -> tuple[float, float]:
    """The CPU seconds and the peak MiB of one build."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "large.py")
        source.write_text(text)
        process = subprocess.Popen(
            [sys.argv[1], "build", source, "--no-cache", "--python", sys.executable, *sys.argv[2:]]
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit("the build failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    # The first build may compile the runtime.
    build("")
    for name, make, size in SHAPES:
        small, large = build(make(size // 10)), build(make(size))
        times = f"{small[0]:6.2f} s {large[0]:6.2f} s {large[0] / small[0]:5.1f}x"
        memory = f"{small[1]:5.0f} MiB {large[1]:5.0f} MiB {large[1] / small[1]:5.1f}x"
        print(f"{size:7,} {name:24} {times}   {memory}", flush=True)


if __name__ == "__main__":
    main()
