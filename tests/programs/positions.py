"""The line and columns that each failing construct reports, when it spans several lines."""

import sys

from support import attempt, drive


class Bad:
    def fail(self, *_):
        raise KeyError

    __bool__ = __iter__ = __hash__ = __eq__ = __contains__ = __format__ = __len__ = __aiter__ = fail


class FailsLater:
    def __iter__(self):
        return self

    __aiter__ = __enter__ = __iter__

    async def __aenter__(self):
        pass

    __next__ = __anext__ = __exit__ = __aexit__ = Bad.fail


bad, later = Bad(), FailsLater()


def attempt_all(functions):
    for function in functions.values():
        attempt(function)


def case_expressions():
    for function in (
        lambda: (1 +
                 bad),
        lambda: (bad
                 .missing),
        lambda: (bad
                 .fail(1,
                       2)),
        lambda: (bad
                 .fail(*(),
                       **{})),
        lambda: (bad
                 [0]),
        lambda: (bad
                 [1:
                  2]),
        lambda: (1 <
                 2 ==
                 bad),
        lambda: (1 and
                 bad and
                 2),
        lambda: (not
                 bad),
        lambda: (1 if
                 bad else 2),
        lambda: (1 if not
                 bad else 2),
        lambda: (1 if 0 or
                 bad else 2),
        lambda: (1 if 0 <
                 bad else 2),
        lambda: [1,
                 *bad],
        lambda: {1,
                 bad},
        lambda: {1: 2,
                 **bad},
        lambda: print(1,
                      *bad),
        lambda: print(end=1,
                      **{"end": 2}),
    ):
        attempt(function)


def case_comprehensions():
    for function in (
        lambda: [x for x in
                 bad],
        lambda: [x for x in
                 later],
        lambda: [y for x in "a" for y in
                 bad],
        lambda: [y for x in "a" for y in
                 later],
        lambda: [x for x in "a" if
                 bad],
        lambda: [x for x,
                 y in "a"],
        lambda: {bad
                 for x in "a"},
        lambda: {bad:
                 1 for x in "a"},
        lambda: list(x for x in
                     later),
        lambda: (x for x in
                 bad),
    ):
        attempt(function)


def case_statements():
    def for_start():
        for x in (
                bad):
            pass

    def for_next():
        for x in (
                later):
            pass

    def for_range():
        for x in range(
                bad):
            pass

    def while_test():
        while (
                bad):
            pass

    def if_test():
        if 0:
            pass
        elif (
                bad):
            pass

    def with_enter():
        with later as x, \
                bad:
            pass

    def with_exit():
        with (
                later):
            pass

    def with_return():
        with later:
            return 1

    def assertion():
        assert (
            0), "message"

    def augmented():
        (bad
         .missing) += 1

    def augmented_operator():
        x = 1
        x += (
            bad)

    def unpacking():
        a, (b,
            c) = 1, 2

    def deletion():
        del (bad
             .missing)

    def handler():
        try:
            1 / 0
        except (
                bad):
            pass

    def decorator():
        @repr
        @bad.fail
        def function():
            pass

    def bases():
        @repr
        class Class(
                bad):
            pass

    def importing():
        from sys import (path,
                         missing)

    def matching():
        match bad:
            case (None |
                  1):
                pass

    attempt_all(locals())


def case_asynchronous_statements():
    async def for_start():
        async for x in (
                bad):
            pass

    async def for_next():
        async for x in (
                later):
            pass

    async def with_exit():
        async with (
                later):
            pass

    async def awaiting():
        await (
            bad)

    for function in dict(locals()).values():
        attempt(drive, function())


def case_the_line_on_which_a_call_ended():
    def falls_off():
        frames.append(sys._getframe())
        x = 1

    def returns_early():
        frames.append(sys._getframe())
        if frames:
            return
        x = 1

    def passes():
        frames.append(sys._getframe())
        pass

    def raises_through_finally():
        frames.append(sys._getframe())
        try:
            1 / 0
        finally:
            x = 1

    frames = []
    for function in (falls_off, returns_early, passes, raises_through_finally):
        attempt(function)
    print([frame.f_lineno for frame in frames])
    frames.clear()
