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

# Enough for a free list to fill at one block a round.
MOST_ROUNDS = 300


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


def growth(case):
    """The references and the blocks that one run adds."""

    def totals():
        gc.collect()
        sys._clear_type_cache()
        return getattr(sys, "gettotalrefcount", int)(), sys.getallocatedblocks()

    before = totals()
    with contextlib.redirect_stdout(io.StringIO()):
        attempt(case)
        gc.collect()
    return [new - old for new, old in zip(totals(), before, strict=True)]


def leak(case):
    """Caches and free lists fill in the first rounds, and a leak shows in every one."""
    baseline = [growth(lambda: None) for _ in range(3)][-1]
    growth(case)
    least = [sys.maxsize, sys.maxsize]
    for _ in range(MOST_ROUNDS):
        least = [min(old, new - idle) for old, new, idle in zip(least, growth(case), baseline, strict=True)]
        if max(least) <= 0:
            return None
    return least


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
    for name in chosen or [name for name in vars(module) if name.startswith("case_")]:
        if counts_leaks:
            if kept := leak(getattr(module, name)):
                print("{} keeps {} references and {} blocks".format(name, *kept))
            continue
        print("==", name)
        try:
            getattr(module, name)()
        except BaseException:
            print("the case failed:", traceback.format_exc())


if __name__ == "__main__":
    main()
