"""Calls each case of a module from `arrays.py` with many kinds of arguments, and prints all that can be seen of that.

Usage: run_arrays.py MODULE CPU_SECONDS
"""

import array
import importlib
import random
import signal
import sys
import types
import warnings
from pathlib import Path

import numpy as np

CALLS = 24
DTYPES = ["f8"] * 6 + ["f4", "i8", "i8", "i4", "u1"] * 2 + ["i1", "i2", "u2", "u4", "u8", "?", "c16", "f2", ">f8", "q"]
MILD = [0, 1, 2, 3, 5, 1.5, 0.1, 7, 4]
WILD = [-1, -2.5, -0.0, 127, 200, 255, 2**31 - 1, 2**53 + 1, 2**63 - 1, 3e38, 1e308, 1e-310, np.inf, -np.inf, np.nan]
SCALARS = [
    int,
    int,
    float,
    float,
    np.float64,
    np.float32,
    np.int64,
    np.int32,
    np.uint8,
    np.uint64,
    bool,
    np.bool_,
    complex,
]


class Endless(BaseException):
    pass


class Subclass(np.ndarray):
    def __getitem__(self, key):
        return super().__getitem__(key) + 1


def meddle(values, items):
    """Resizes what a loop may be going through."""
    if type(values) is np.ndarray and values.base is None and values.flags.carray and not meddle.has_views:
        values.resize(len(values) + (1 if len(values) < 8 else -3), refcheck=False)
    elif isinstance(values, (array.array, bytearray)) and len(values) < 8:
        values.append(1)
    items[:] = [*items, 1][:8]


def numbers(dice, count, is_wild):
    return [dice.choice(WILD if is_wild and dice.random() < 0.3 else MILD) for _ in range(count)]


def make_array(dice, shape, dtype, is_wild):
    values = np.array(numbers(dice, int(np.prod(shape)), is_wild))
    if np.dtype(dtype).kind in "iu":
        values = np.array([int(value) % 2**64 for value in np.nan_to_num(values)], "u8")
    made = values.astype(dtype).reshape(shape).copy()
    layout = dice.random()
    if layout < 0.1:
        return np.repeat(made, 2, -1)[..., ::-2]
    if layout < 0.15:
        return np.asfortranarray(made)
    if layout < 0.17:
        return made.view(Subclass)
    made.flags.writeable = layout > 0.2
    return made


def arguments(dice):
    is_wild, dtype = dice.random() < 0.4, dice.choice(DTYPES)
    a, b, m = (
        make_array(dice, shape, dtype if dice.random() < 0.8 else dice.choice(DTYPES), is_wild)
        for shape in [(dice.choice([6] * 12 + [0, 1, 4]),), (6,), (6, 6)]
    )
    other = dice.random()
    if other < 0.1:
        a = a[:]
        b = dice.choice([a, a[::-1], m[1], m[:, 2]])
    elif other < 0.2:
        a = dice.choice([bytearray, bytes, lambda it: memoryview(bytearray(it)), list])([1, 2, 3, 0, 200, 5])
    elif other < 0.3:
        a = array.array(dice.choice("bBhHiIlLqQfd"), [1, 2, 3, 0, 100, 5])
    k = np.array([dice.randrange(-1, 5) for _ in range(6)], dice.choice(["i8", "i8", "i4", "i1"]))
    s = dice.choice(SCALARS)(dice.choice(MILD)) if dice.random() < 0.8 else dice.choice(WILD)
    x, y = numbers(dice, 2, is_wild)
    return a, b, m, k, numbers(dice, 6, is_wild), Holder(x, y), s


def long_arguments(dice):
    """Few of the items make NumPy report something."""
    dtype, length = dice.choice(["f8", "f8", "f8", "i8", "f4", "u1"]), dice.choice([19, 34, 35, 70, 131, 1060])
    a, b = (np.array(numbers(dice, length, False)).astype(dtype) + 1 for _ in range(2))
    for _ in range(dice.randrange(3)):
        a[dice.choice([-2, -3, 17, 16, dice.randrange(length)])] = make_array(dice, (9,), dtype, True).max()
    return a, dice.choice([b] * 10 + [a, a[::-1]]), None, None, None, None, dice.choice(SCALARS)(dice.choice(MILD))


class Holder:
    def __init__(self, x, y):
        self.x, self.y, self.log = x, y, []


def shown(value):
    """A NaN's sign and payload are the processor's choice."""
    if isinstance(value, np.ndarray):
        plain = value.view(np.ndarray)
        return f"{value.dtype.char}{value.strides}{value.flags.writeable}{value.base is None}{plain.tolist()}"
    if isinstance(value, dict):
        return {name: shown(item) for name, item in sorted(value.items())}
    if isinstance(value, (list, tuple, memoryview)):
        return [type(value).__name__, *map(shown, value)]
    if isinstance(value, Holder):
        return shown([value.x, value.y, value.log])
    return f"{type(value).__name__}:{value!r}"


def call(function, dice):
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        passed = (long_arguments if function.__doc__ else arguments)(dice)
    errors = dice.choice([{}] * 4 + [{"all": "ignore"}, {"all": "raise"}, {"over": "ignore"}, {"invalid": "raise"}])
    with np.errstate(**errors), warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter(dice.choice(["always"] * 4 + ["error"]))
        try:
            print(shown(function(*passed)))
        except Exception as error:
            print(repr(error))
            place = error.__traceback__
            while place := place.tb_next:
                print(place.tb_lineno - function.__code__.co_firstlineno, shown(dict(place.tb_frame.f_locals)))
    print(shown(passed), [(str(it.message), it.lineno - function.__code__.co_firstlineno) for it in warned])


def give_up(*_):
    raise Endless


def main(name, seconds):
    sys.path.insert(0, "")
    module = importlib.import_module(name)
    source = Path(name + ".py").read_text()
    print(Path(module.__spec__.origin).suffix)
    signal.signal(signal.SIGVTALRM, give_up)
    for case, function in list(vars(module).items()):
        if case.startswith("case_") and isinstance(function, types.FunctionType):
            print("==", case, flush=True)
            text = source.split(f"def {case}(")[1].split("def case_")[0]
            # A view of an array that has moved would read freed memory, in the interpreter too.
            module.meddle.has_views = "a[1:]" in text
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
            try:
                for number in range(CALLS):
                    call(function, random.Random(f"{case} {number}"))
            except Endless:
                print("endless")
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
