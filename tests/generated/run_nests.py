"""Calls each function of the module `nests` on many kinds of views, and prints what it did to their memory."""

import random
import sys
import zlib

import numpy as np

sys.path.insert(0, "")
import nests  # noqa: E402

TRIALS = 12
SIDE = 48
PITCH = 2 * SIDE + 3
# Wide enough for any index that a generated nest computes, on either side.
MARGIN = 3 * SIDE * 2 * PITCH
AREA = 2 * SIDE * PITCH


def view(memory, dice, place, dimensions, side, is_dense, is_odd):
    start, strides = MARGIN + place * AREA, [side, 1]
    if is_odd and dice.random() < 0.4:
        start = MARGIN + dice.choice([0, 0, 1, -1, 7, side, side + 1]) + dice.choice([0, 2, 4]) * AREA
    if not is_dense:
        strides = dice.choice([[PITCH, 1], [side, 1]])
        if is_odd and dice.random() < 0.3:
            strides = dice.choice([[1, PITCH], [-PITCH, 1], [PITCH, -1], [2 * PITCH, 2], [0, 1], [3, 1], [PITCH, 0]])
    strides = [stride * memory.itemsize for stride in strides[-dimensions:]]
    return np.lib.stride_tricks.as_strided(memory[start:], [side] * dimensions, strides)


def trial(function, dice, memory, is_dense, is_odd):
    side = dice.choice([SIDE, 33, 16, 1]) if is_odd and dice.random() < 0.3 else SIDE
    views = [view(memory, dice, place, 2 if place < 3 else 1, side, is_dense, is_odd) for place in range(5)]
    lengths = [
        dice.choice([0, 1, 5, side, side + 1]) if is_odd and dice.random() < 0.2 else dice.randrange(13, 46)
        for _ in "nm"
    ]
    numbers = [dice.choice([2, 2, 3, 0] if is_odd else [2, 3]), *lengths, dice.randrange(0, 7), dice.randrange(-2, 3)]
    try:
        outcome = repr(function(*views, *numbers))
    except (IndexError, ZeroDivisionError) as error:
        outcome = f"{error!r} at line {error.__traceback__.tb_next.tb_lineno}"
    if memory.dtype.kind == "f":
        # Which of two NaNs a sum gives is not defined.
        memory[np.isnan(memory)] = np.nan
    return f"{numbers} {[it.strides for it in views]} {outcome} {zlib.crc32(memory)}"


def main():
    contents = np.random.default_rng(0).random(2 * MARGIN + 5 * AREA) * 9
    for name, function in vars(nests).items():
        if name.startswith("nest_"):
            dice, (code, layout) = random.Random(name), function.__doc__.split()
            print("==", name, flush=True)
            for number in range(TRIALS):
                print(trial(function, dice, contents.astype(code), layout == "dense", number % 2))


main()
