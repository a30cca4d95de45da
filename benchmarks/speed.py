"""Measures run time, build time and module size side by side. The first contender is the baseline.

--python must have pyperformance, numpy, setuptools and the peers named. Use an optimised
(PGO and LTO) CPython: against a plain build every compiler looks better than it is.
A contender whose result differs from the baseline's fails that workload.
Beside the names in CONTENDERS, NAME=EXE stands for another interpreter.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import math
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import compilers

HERE = Path(__file__).resolve().parent
PEER_BUILDS = HERE.parent / "target" / "peer-builds"
PEER_CFLAGS = "-O3 -g0 -DNDEBUG -fno-strict-overflow"


@dataclass(frozen=True)
class Contender:
    compiler: str | None = None
    flags: str = ""
    c_flags: str = ""
    python: str | None = None
    setup: str = ""
    """Code that puts other kernels into the module."""
    is_exact: bool = True


IN_PLACE = f"import sys; sys.path.append({str(HERE)!r}); import rival_kernels; rival_kernels.use_"
CONTENDERS = {
    "cpython": Contender(),
    **{name: Contender(name) for name in compilers.NAMES},
    "cranelift": Contender("pyrolith", "--backend cranelift"),
    "c": Contender("pyrolith", "--backend c"),
    "no-mlir": Contender("pyrolith", "--no-mlir"),
    "checked": Contender("pyrolith", "-X boundscheck=True,wraparound=True"),
    "cython-native": Contender("cython", c_flags="-march=native -ffp-contract=off"),
    "numba": Contender("cython", setup=IN_PLACE + "numba(m)"),
    "njit": Contender(setup=IN_PLACE + "njit(m)"),
    "blas": Contender("cython", setup=IN_PLACE + "blas(m)", is_exact=False),
}


def contender_of(text: str) -> tuple[str, Contender]:
    name, _, python = text.partition("=")
    if not python and name not in CONTENDERS:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(CONTENDERS)}, or write NAME=EXE")
    return name, Contender(python=compilers.program(python)) if python else CONTENDERS[name]


@dataclass
class Entry:
    """One contender on one workload."""

    folder: Path
    build_seconds: float = 0.0
    kibibytes: int = 0
    seconds: float = math.inf
    peak_kibibytes: float = math.inf
    fault: str = ""


def locate(source: str, python: str, list_folder: Path) -> tuple[Path, str]:
    """Returns a workload's source file and the file name that it is built under."""
    kind, _, name = source.partition(":")
    if kind == "file":
        return list_folder / name, Path(name).name
    module = {"stdlib": name, "pyperformance": "pyperformance"}[kind]
    found = Path(subprocess.check_output([python, "-c", f"import {module} as m; print(m.__file__)"], text=True).strip())
    if kind == "stdlib":
        return found, f"copy_of_{name}.py"
    return found.parent / "data-files" / "benchmarks" / f"bm_{name}" / "run_benchmark.py", f"bm_{name}.py"


def prepare(name: str, original: Path, file_name: str, options: argparse.Namespace, scratch: Path) -> Entry:
    """Builds the workload. Peers' builds are kept between runs; Pyrolith's never are."""
    key = hashlib.sha256(original.read_bytes() + options.python.encode()).hexdigest()[:12]
    contender = options.contenders[name]
    is_ours = contender.compiler == "pyrolith"
    entry = Entry((scratch if is_ours else PEER_BUILDS) / name / f"{file_name}-{key}")
    record = entry.folder / "build-seconds"
    if not record.exists():
        entry.folder.mkdir(parents=True, exist_ok=True)
        if (original.parent / "data").is_dir():
            shutil.copytree(original.parent / "data", entry.folder / "data", dirs_exist_ok=True)
        source = Path(shutil.copy(original, entry.folder / file_name))
        before = sum(os.times()[2:4])
        try:
            if contender.compiler:
                os.environ["CFLAGS"] = f"{PEER_CFLAGS} {contender.c_flags}".strip()
                flags = ("--no-cache", *shlex.split(f"{options.flags} {contender.flags}")) if is_ours else ()
                compilers.Compiler(contender.compiler, options.python, flags).build(source)
        except compilers.BuildError as error:
            entry.fault = f"not built: {error}"
            return entry
        record.write_text(str(sum(os.times()[2:4]) - before))
    entry.build_seconds = float(record.read_text())
    for module in entry.folder.glob("*.so"):
        subprocess.run(["strip", module], check=True)
        entry.kibibytes += module.stat().st_size // 1024
    return entry


def warm_runtime_cache(options: argparse.Namespace, scratch: Path) -> None:
    """The runtime is built once per interpreter, and should not count against the first workload."""
    (scratch / "empty.py").touch()
    with contextlib.suppress(compilers.BuildError):  # each workload will report it
        compilers.Compiler("pyrolith", options.python, tuple(shlex.split(options.flags))).build(scratch / "empty.py")


def measure(workload: dict[str, str], options: argparse.Namespace, scratch: Path) -> dict[str, Entry]:
    original, file_name = locate(workload["source"], options.python, options.list.parent)
    entries = {name: prepare(name, original, file_name, options, scratch) for name in options.contenders}
    expected = None
    for name, entry in list(entries.items()) * options.runs:
        if entry.fault:
            continue
        contender = options.contenders[name]
        suffix = ".so" if contender.compiler else ".py"
        code = [f"{workload.get('setup', '')}\n{contender.setup}", workload["run"], workload.get("result", "value")]
        done = subprocess.run(
            [contender.python or options.python, str(HERE / "run_workload.py"), Path(file_name).stem, suffix, *code],
            cwd=entry.folder,
            env={**os.environ, "PYTHONPATH": str(entry.folder), "PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            entry.fault = f"exit status {done.returncode}: {compilers.first_error(done.stderr)}"
            continue
        seconds, peak, digest = done.stdout.split()[-3:]
        expected = expected or digest
        entry.seconds = min(entry.seconds, float(seconds))
        entry.peak_kibibytes = min(entry.peak_kibibytes, int(peak))
        entry.fault = "" if digest == expected or not contender.is_exact else "a different result"
    return entries


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("list", type=Path, help="a table of workloads, such as lists/python-speed.toml")
    parser.add_argument(
        "--contenders", nargs="+", type=contender_of, default=[contender_of("cpython"), contender_of("pyrolith")]
    )
    parser.add_argument("--python", type=compilers.program, default=sys.executable)
    parser.add_argument("--flags", default="", help="more arguments for Pyrolith")
    parser.add_argument("--only", nargs="+", metavar="WORKLOAD")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the speed-ups, with matplotlib")
    parser.add_argument("--runs", type=int, default=15, help="interleaved; the fastest counts")
    floors = parser.add_argument_group("floors for the last contender, as ratios to the baseline")
    floors.add_argument("--at-least", type=float, default=0.0, help="geometric mean of the speed-ups")
    floors.add_argument("--none-below", type=float, default=0.0, help="each speed-up")
    floors.add_argument("--builds-faster", type=float, default=0.0, help="total CPU time of the builds")
    floors.add_argument("--size-within", type=float, default=math.inf, help="total stripped size")
    options = parser.parse_args()
    options.contenders = dict(options.contenders)
    return options


def summarise(name: str, pairs: list[tuple[Entry, Entry]], workloads: int, options: argparse.Namespace) -> bool:
    """Prints one contender's figures from its (baseline, own) entries, and tells whether it meets the floors."""
    if not pairs:
        print(f"{name}: no workload ran")
        return False
    speedups = [base.seconds / own.seconds for base, own in pairs]
    mean = statistics.geometric_mean(speedups)
    line = f"{name}: geometric mean {mean:.2f}x, least {min(speedups):.2f}x, on {len(pairs)} of {workloads} workloads"
    builds_faster = size = 0.0
    if pairs[0][0].kibibytes and pairs[0][1].kibibytes:
        builds_faster = sum(base.build_seconds for base, _ in pairs) / sum(own.build_seconds for _, own in pairs)
        size = sum(own.kibibytes for _, own in pairs) / sum(base.kibibytes for base, _ in pairs)
        line += f"; builds {builds_faster:.1f}x faster, at {size:.2f}x the size"
    memory = max((own.peak_kibibytes - own.kibibytes) / (base.peak_kibibytes - base.kibibytes) for base, own in pairs)
    print(f"{line}; peak memory at most {memory:.2f}x")
    fast = mean >= options.at_least and min(speedups) >= options.none_below
    return len(pairs) == workloads and fast and builds_faster >= options.builds_faster and size <= options.size_within


def main() -> int:
    options = parse_options()
    workloads = tomllib.loads(options.list.read_text())
    names = options.only or list(workloads)
    baseline, *others = options.contenders
    pairs: dict[str, list[tuple[Entry, Entry]]] = {name: [] for name in others}
    speedups: dict[str, dict[str, float]] = {name: {} for name in others}
    print(f"speed-up over {baseline} (build CPU s, stripped KiB)")
    with tempfile.TemporaryDirectory() as scratch:
        if any(contender.compiler == "pyrolith" for contender in options.contenders.values()):
            warm_runtime_cache(options, Path(scratch))
        for name in names:
            entries = measure(workloads[name], options, Path(scratch))
            base = entries[baseline]
            cells = [f"{name:20} {base.seconds:6.3f} s ({base.build_seconds:.2f}, {base.kibibytes})"]
            for other in others:
                own = entries[other]
                if fault := base.fault or own.fault:
                    cells.append(f"{other} FAILS: {fault[:80]}")
                    continue
                pairs[other].append((base, own))
                speedups[other][name] = base.seconds / own.seconds
                cells.append(f"{other} {base.seconds / own.seconds:5.2f}x ({own.build_seconds:.2f}, {own.kibibytes})")
            print(*cells, sep="   ", flush=True)
    verdicts = [summarise(other, pairs[other], len(names), options) for other in others]
    if options.chart:
        import chart

        chart.draw(speedups, names, baseline, options.chart)
    return 0 if verdicts[-1] else 1


if __name__ == "__main__":
    sys.exit(main())
