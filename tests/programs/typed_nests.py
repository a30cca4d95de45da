"""Loops that run with nothing boxed, and all that makes them hand back to the generic code."""

import array
import math
import random
import signal
import sys
import threading

from support import Mortal, attempt, each

MASK = 2**64 - 1


def weigh(values, total):
    for index, value in enumerate(values):
        part = value * index if index % 3 else -value
        total += part / (4 - index)
    return total


def case_variables_at_an_error():
    for values in [[1, 2, 3], [1.5, 2, True], [1, 2, 3, 4, 5], [1, 2**70, 3], [1.0, "a"], bytes(9), [1j, 2]]:
        try:
            print(weigh(values, 0))
        except (ZeroDivisionError, TypeError) as error:
            print(repr(error), sorted(error.__traceback__.tb_next.tb_frame.f_locals.items()))


def count_up(count, steps):
    for step in range(steps):
        if step * 3 % 4:
            count += 1000
    return count


def case_a_counter_near_its_limit():
    each(count_up, [0, True, 0.5, 2**62 - 10**6, 2**63 - 10**6, -(2**63), 2**80], [0, 3000])


def mix(data, state):
    for byte in data:
        state = ((state ^ byte) * 1099511628211) & MASK
        state ^= state >> 29
        state = (state * 6364136223846793005 + byte) % (2**61 - 1)
    return state


def case_products_past_a_word():
    each(mix, [b"", bytes(range(99)), array.array("b", [-3, 4]), [2**64, 1]], [0, -5, MASK, MASK + 1])


def squares(values):
    found = []
    for value in values:
        found.append((value + 0.0) ** 2)
    return found


def case_squares_round_as_pow_does():
    dice = random.Random(1)
    values = [math.ldexp(dice.random(), dice.randrange(-40, 40)) for _ in range(20000)]
    print(squares(values) == [math.pow(value, 2) for value in values])
    each(squares, [[1e200], [math.nan, -0.0, 1e-200, math.inf]])


def spread(buffer, value):
    for index in range(1, 6):
        buffer[index], buffer[index - 1] = buffer[index - 1] + value, index * 2


def case_a_store_that_fails_follows_those_before_it():
    for value in [1, 100, 0.5]:
        for buffer in [bytearray(6), bytearray(4), array.array("b", [99] * 6), array.array("f", [1] * 6), [0] * 6]:
            attempt(spread, buffer, value)
            print(list(buffer))
    each(spread, [bytes(6), memoryview(bytes(6)), (0,) * 6], [1])


class Lagged:
    def __init__(self):
        self.place, self.past = 0, array.array("d", [0.5, 0.25, 0.125])

    def draw(self, limit):
        place, past = self.place, self.past
        past[place] = (past[place] * 7 + 0.1) % 1
        self.place = (place + 1) % 3
        return past[place] / limit


def draws(source, count):
    total = 0.0
    for limit in range(count, -1, -1):
        total += source.draw(1) * source.draw(limit)


def case_the_stores_of_an_inlined_call_are_made_once():
    source = Lagged()
    attempt(draws, source, 40)
    print(source.place, source.past)


def overwrite(items):
    last = Mortal("last")
    for index in range(len(items)):
        last = index * 2
        stored = items[index] = last + 1
    print("done", stored)


def case_what_is_replaced_is_released_at_once():
    overwrite([1, Mortal("item"), 2.5, (Mortal("member"),)])


def grow(items):
    for item in items:
        if item * 2 < 40:
            items.append(item * 2 + 1)
    return items


def case_a_list_that_grows():
    each(grow, [[1], [0.5, 19]])


def dot(left, right):
    total = 0
    for x, y in zip(left, right, strict=True):
        total += x * y
    return total


def case_a_strict_zip():
    each(dot, [[1, 2], [1, 2.5, 3], b"abc"], [[3, 4], [2**70, 1, 1], (1, 2, 3)])


def ways(left, step):
    return 1 if left <= 0 else ways(left - step, step) + ways(left - 2 * step, step)


def case_recursion():
    each(ways, [12, 12.5, "a"], [1, 2.0])
    try:
        ways(10 * sys.getrecursionlimit(), 1)
    except RecursionError:
        print("too deep")


def spin(flags):
    total = 0
    for index in range(2**59):
        total = (total + index * 3) % 1000
        if flags[0]:
            return


def case_signals_and_threads_get_their_turn():
    flags = [0]
    timer = threading.Timer(0.001, flags.__setitem__, [0, 1])
    timer.start()
    spin(flags)
    timer.join()
    flags = bytearray(1)
    before = signal.signal(signal.SIGALRM, lambda *_: flags.__setitem__(0, 1))
    signal.setitimer(signal.ITIMER_REAL, 0.001)
    spin(flags)
    signal.signal(signal.SIGALRM, before)
    print(flags)
