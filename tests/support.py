"""Runs the cases of one program in `programs/`, and lends them a few tools. It is always interpreted.

python support.py NAME [CASE...]   prints what each function `case_*` of the module prints or raises
python support.py --leaks NAME     prints the cases that keep references or memory each time they run
"""

import contextlib
import faulthandler
import gc
import importlib
import io
import itertools
import os
import sys
import traceback
import warnings


def describe(error, seen=()):
    """An exception with its exact traceback, its cause, its context and its members."""
    places = []
    entry = error.__traceback__
    while entry:
        code = entry.tb_frame.f_code
        if code.co_filename != __file__:
            _, last_line, start, end = next(itertools.islice(code.co_positions(), entry.tb_lasti // 2, None))
            name = os.path.basename(code.co_filename)
            places.append(f"{name}:{code.co_qualname}:{entry.tb_lineno}.{start}-{last_line}.{end}")
        entry = entry.tb_next
    text = f"{type(error).__name__}({str(error)!r}) at {places[:20]}"
    seen = (*seen, id(error))
    related = [("cause", error.__cause__), ("hidden" if error.__suppress_context__ else "context", error.__context__)]
    for relation, other in related + [("member", member) for member in getattr(error, "exceptions", ())]:
        if other is not None and id(other) not in seen:
            text += f" <{relation} {describe(other, seen)}>"
    return text + "".join(f" <note {note}>" for note in getattr(error, "__notes__", ()))


def attempt(function, /, *arguments, **keywords):
    """Prints what a call gives or raises."""
    try:
        print(repr(function(*arguments, **keywords)))
    except BaseException as error:
        print(describe(error))


def each(function, *columns):
    """Attempts a call with every combination of arguments."""
    for arguments in itertools.product(*columns):
        attempt(function, *arguments)


def note(value):
    """Shows when an expression is evaluated."""
    print("evaluated", repr(value))
    return value


def drive(awaitable):
    """Runs a coroutine to its end with no event loop, and prints what it yields."""
    steps = awaitable.__await__()
    try:
        while True:
            print("yielded", steps.send(None))
    except StopIteration as stop:
        return stop.value


class Mortal:
    """Shows when it is released."""

    def __init__(self, name):
        self.name = name

    def __repr__(self):
        return f"Mortal({self.name!r})"

    def __del__(self):
        print("released", self.name)


def leaks(case):
    def totals():
        gc.collect()
        sys._clear_type_cache()
        return sys.gettotalrefcount(), sys.getallocatedblocks()

    samples = []
    for _ in range(6):
        with contextlib.redirect_stdout(io.StringIO()):
            attempt(case)
            gc.collect()
        samples.append(totals())
    # Caches fill in the first rounds. A leak shows in every one.
    growth = [(after[0] - before[0], after[1] - before[1]) for before, after in itertools.pairwise(samples[2:])]
    return tuple(map(min, zip(*growth, strict=True)))


def main():
    faulthandler.enable()
    # The interpreter gives these as it imports the source, and Pyrolith as it builds it.
    warnings.simplefilter("ignore", SyntaxWarning)
    sys.stdout.reconfigure(line_buffering=True, encoding="utf-8", errors="backslashreplace")
    sys.unraisablehook = lambda failure: print("unraisable", describe(failure.exc_value))
    sys.modules["support"] = sys.modules[__name__]
    counts_leaks = sys.argv[1] == "--leaks"
    name, *chosen = sys.argv[1 + counts_leaks :]
    sys.path[0] = os.getcwd()
    with contextlib.redirect_stdout(io.StringIO() if counts_leaks else sys.stdout):
        module = importlib.import_module(name)
    print(os.path.splitext(module.__spec__.origin)[1])
    baseline = leaks(lambda: None) if counts_leaks else None
    for name in chosen or [name for name in vars(module) if name.startswith("case_")]:
        if counts_leaks:
            references, blocks = leaks(getattr(module, name))
            if references > baseline[0] or blocks > baseline[1]:
                print(f"{name} keeps {references - baseline[0]} references and {blocks - baseline[1]} blocks")
            continue
        print("==", name)
        try:
            getattr(module, name)()
        except BaseException:
            print("the case failed:", traceback.format_exc())


if __name__ == "__main__":
    main()
