"""What generated programs work on and report to. This stays interpreted, and is the same for both runs."""

import builtins
import contextlib
import math
import random
import signal
import sys
import traceback

events = []


def show(value):
    if type(value) is int and value.bit_length() > 200:
        return f"int#{hash(value)}"
    if type(value) in (list, tuple):
        return f"{type(value).__name__}({', '.join(map(show, value))})"
    if type(value) is set:
        return f"set{sorted(map(show, value))}"
    if type(value) is dict:
        return show(list(value.items()))
    if isinstance(value, BaseException):
        places = [
            f"{at.name}:{at.lineno}:{at.colno}-{at.end_colno}" for at in traceback.extract_tb(value.__traceback__)
        ]
        return f"{type(value).__name__}({str(value)[:80]}) at {places}"
    return "callable" if callable(value) else f"{type(value).__name__}:{value!r}"


def note(*values):
    events.append(show(values))
    return values[0]


class Whole(int):
    def __add__(self, other):
        return note("Whole.add", other) and 7

    def __lt__(self, other):
        return note("Whole.lt", other) and []


class Real(float):
    def __rmul__(self, other):
        return note("Real.rmul", other) and 0.5


class Row(list):
    def __getitem__(self, index):
        return note("Row.getitem", index) and 3


class Noisy:
    """Tells when it dies, and who is running then."""

    def __init__(self, name):
        self.name = name

    def __repr__(self):
        return f"Noisy({self.name})"

    def __del__(self):
        note("died", self.name)

    def __add__(self, other):
        return Noisy(self.name + 1)

    __radd__ = __sub__ = __mul__ = __neg__ = lambda self, other=None: self + other

    def __index__(self):
        return note(1, "index")


class Plain:
    z = 2.5

    def __repr__(self):
        return show([getattr(self, name, None) for name in "xyz"])


class Other(Plain):
    y = property(lambda self: note(4, "y"), lambda self, value: note("set y", value))


class Slotted:
    __slots__ = ("x", "y", "z")
    __repr__ = Plain.__repr__


class Frozen(Plain):
    def __setattr__(self, name, value):
        note("setattr", name, value)
        object.__setattr__(self, name, value)


SMALL = [0, 1, 2, 3, -1, -2, 5, 7, 256, 257, 1000, -6]
EDGES = [sign * (2**power + step) for power in (30, 31, 53, 60, 62, 63) for step in (-1, 0, 1) for sign in (1, -1)]
FLOATS = [0.5, 1.0, -1.5, 3.25, 100.0, 0.1, 2.0]
ODD_FLOATS = [0.0, -0.0, math.nan, math.inf, -math.inf, 1e308, 5e-324, 2.0**53, 1e19]


def fresh(number):
    """An equal number that nothing else holds, so that its box may be reused."""
    return number * 1 if type(number) in (int, float) else number


def value(dice, mood):
    if mood == "hostile" and dice.random() < 0.4:
        return dice.choice([lambda: Whole(2), lambda: Real(1.5), lambda: True, lambda: None, lambda: Noisy(0)])()
    pools = {"ints": [SMALL], "floats": [FLOATS], "edges": [SMALL, EDGES], "odd": [FLOATS, ODD_FLOATS]}
    return fresh(dice.choice(dice.choice(pools.get(mood, [SMALL, EDGES, FLOATS, ODD_FLOATS]))))


def meddle(which, target, items):
    """Changes what compiled code may think it knows."""
    frame = sys._getframe(1)
    seed = frame.f_code.co_qualname.partition(".")[0].removeprefix("program_")
    leaf, thing, part = (frame.f_globals[f"{name}_{seed}"] for name in ("leaf", "Thing", "Part"))
    match which:
        case 0:
            frame.f_globals["abs"] = lambda number: note(number, "abs")
        case 1:
            frame.f_globals["shared"] = 0.75
        case 2:
            Plain.x = property(lambda self: note(9, "x"), lambda self, value: note("set x", value))
        case 3 if type(target) is Plain:
            target.__class__ = Other
        case 4:
            note(getattr(target, "__dict__", None))
        case 5:
            del items[-1:]
        case 6:
            note(frame.f_lineno, dict(frame.f_locals))
        case 7 if sys.version_info >= (3, 13):
            frame.f_locals["a"] = 12.5
        case 8:
            builtins.min = max
        case 9:
            math.sqrt = lambda number: note(number, "sqrt")
        case 10:
            Plain.z = 3
        case 11:
            frame.f_globals["helper"] = lambda first, second: note(second, "helper")
        case 12:
            leaf.__defaults__ = (0.25,)
        case 13:
            leaf.__code__ = (lambda a, o, xs, b: a).__code__
        case 14:
            setattr(thing, f"bump_{seed}", lambda self, a: note(a, "bump"))
        case 15:
            thing.__del__ = lambda self: note("died", self)
        case 16:
            part.__radd__ = lambda self, other: note(self, "radd")
        case 17:
            thing.__iadd__ = lambda self, other: note(self, "iadd")
    return 1


@contextlib.contextmanager
def restored(module):
    saved = dict(vars(module)), builtins.min, math.sqrt
    try:
        yield
    finally:
        vars(module).clear()
        vars(module).update(saved[0])
        builtins.min, math.sqrt, Plain.z = saved[1], saved[2], 2.5
        if "x" in vars(Plain):
            del Plain.x


def exercise(module, name):
    """Calls a function in each mood, and gives all that happened."""
    dice = random.Random(name)
    events.clear()
    for mood in ["ints", "floats", "ints", "edges", "odd", "mixed", "hostile", "hostile", "floats"]:
        target = dice.choice([Plain, Plain, Slotted, Frozen] if mood == "hostile" else [Plain, Plain, Slotted])()
        target.x, target.y, target.z = (value(dice, mood) for _ in range(3))
        items = (Row if mood == "hostile" and dice.random() < 0.3 else list)(value(dice, mood) for _ in range(4))
        table = {key: value(dice, mood) for key in (0, 1, 2.0, -1, "k")}
        # An interpreted caller keeps the arguments of a compiled function alive, so this one always does.
        numbers = [value(dice, mood), value(dice, mood)]
        with restored(module):
            try:
                note(getattr(module, name)(*numbers, target, items, table))
            except Exception as error:
                note(error)
            note(mood, target, list(items), table, module.shared)
        del numbers, target, items, table
    return events


def exercise_within(seconds, module, name):
    """A few programs square an int in a loop, and would never end."""
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return exercise(module, name)
    except KeyboardInterrupt:
        if signal.getitimer(signal.ITIMER_VIRTUAL)[0]:
            raise
        return ["endless"]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


if __name__ == "__main__":
    sys.modules["hostile"] = sys.modules[__name__]
    sys.path.insert(0, "")
    module = __import__(sys.argv[1])
    print(module.__spec__.origin[-3:])
    for name in [name for name in vars(module) if name.startswith("program_")]:
        print(f"== {name}", *exercise_within(float(sys.argv[2]), module, name), sep="\n", flush=True)
