"""Raising, handling, `finally`, `with` and `except*`."""

import sys

from support import Mortal, attempt, describe, each, note

EXITS = ["fall", "break", "continue", "return", "raise"]


def fail(error):
    raise error


def case_raising():
    class Odd(Exception):
        def __new__(cls):
            return 1

    def chained(error, cause):
        raise note(error) from note(cause)

    def bare():
        raise

    each(fail, [KeyError, KeyError(1), 1, int, None, Odd, UnicodeDecodeError])
    each(chained, [KeyError, 1], [None, OSError, OSError(1), 2])
    attempt(bare)
    try:
        fail(KeyError)
    except KeyError:
        attempt(bare)


def case_matching():
    def handle(error, kind):
        try:
            fail(error)
        except note(kind) as caught:
            return "first", caught
        except (OSError, ValueError):
            return "second"
        except:
            return "bare"

    each(handle, [KeyError, ValueError, KeyboardInterrupt], [KeyError, LookupError, (), (OSError, KeyError), 1, (int,)])


def case_the_name_is_unbound_afterwards():
    def handle(how):
        error = "before"
        for _ in "a":
            try:
                try:
                    raise KeyError(Mortal(how))
                except KeyError as error:
                    if how == "break":
                        break
                    if how == "continue":
                        continue
                    if how == "raise":
                        raise OSError from None
                    if how == "del":
                        del error
            except OSError:
                print("outer")
        return error

    each(handle, EXITS + ["del"])


def case_every_way_through_finally():
    def run(body, final):
        for index in range(2):
            try:
                if body == "break":
                    break
                if body == "continue":
                    continue
                if body == "return":
                    return Mortal("result")
                if body == "raise":
                    raise KeyError
            except OSError:
                print("never")
            else:
                print("else")
            finally:
                print("finally", index, repr(sys.exception()))
                if final == "break":
                    break
                if final == "continue":
                    continue
                if final == "return":
                    return "final"
                if final == "raise":
                    raise ValueError
            print("after")
        return repr(sys.exception())

    each(run, EXITS, EXITS)


def case_a_returned_variable_is_read_before_finally():
    def run():
        x = Mortal("returned")
        try:
            try:
                return x
            finally:
                x = "changed"
        finally:
            del x

    attempt(run)


def case_the_handled_exception_is_restored():
    try:
        fail(KeyError(1))
    except KeyError:
        try:
            fail(OSError(2))
        except OSError as inner:
            print(describe(inner), repr(sys.exception()))
        print(sys.exc_info()[:2])
        attempt(lambda: 1 / 0)
    print(sys.exc_info())


def case_tracebacks_of_reraising():
    def again(how):
        try:
            fail(KeyError)
        except KeyError as error:
            if how == "bare":
                raise
            if how == "named":
                raise error
            raise error.with_traceback(None)
        finally:
            note(how)

    each(again, ["bare", "named", "fresh"])


def case_positions_in_long_expressions():
    def run(a, b, c):
        return (
            a.real
            + b[
                0
            ]
            + c
            .strip()
            .missing(
                1,
            )
        )

    each(run, [None, 1], [[], ["a"], [1]], [1, "a"])


class Manager:
    def __init__(self, name, result=None, fails=""):
        self.name, self.result, self.fails = name, result, fails

    def __enter__(self):
        print("enter", self.name)
        return 1 / 0 if self.fails == "enter" else self.name

    def __exit__(self, kind, error, traceback):
        print("exit", self.name, kind, traceback and traceback.tb_lineno, repr(sys.exception()))
        return 1 / 0 if self.fails == "exit" else self.result

    def __del__(self):
        print("released", self.name)


def case_every_way_through_with():
    def run(how, result, fails):
        for _ in "a":
            with Manager("a") as a, Manager("bc", result, fails) as (b, c):
                if how == "break":
                    break
                if how == "continue":
                    continue
                if how == "return":
                    return note(a + b + c)
                if how == "raise":
                    raise KeyError
            print("after")

    each(run, EXITS, [None, 1], ["", "enter", "exit"])


def case_bad_managers():
    class OnlyEnter:
        def __enter__(self):
            print("never")

    class OnlyExit:
        def __exit__(self, *details):
            pass

    class Undecided:
        def __bool__(self):
            raise OSError

    class Static:
        __enter__ = staticmethod(lambda: "ab")
        __exit__ = classmethod(lambda cls, *details: print(len(details)))

    def run(manager):
        with manager as (a, b):
            raise KeyError

    each(run, [1, OnlyEnter(), OnlyExit(), Static()])
    attempt(lambda: run(Manager("abc")))
    attempt(lambda: run(Manager("ab", Undecided())))


def case_groups():
    def run(make, how):
        try:
            if make:
                raise make()
        except* KeyError as keys:
            print("keys", describe(keys))
            if how == "again":
                raise
            if how == "new":
                raise TypeError
        except* (OSError, LookupError) as others:
            print("others", repr(others), repr(sys.exception()))
        else:
            print("else")
        finally:
            print("finally")

    nested = lambda: ExceptionGroup("a", [KeyError(1), ExceptionGroup("b", [OSError(), KeyError(2), ValueError()])])
    each(run, [None, KeyError, ValueError, nested, lambda: ExceptionGroup("c", [KeyError()])], ["", "again", "new"])

    def bad(kind):
        try:
            raise KeyError
        except* kind:
            pass

    each(bad, [ExceptionGroup, 1, (KeyError, BaseExceptionGroup)])


def case_a_traceback_keeps_the_variables():
    def inner(argument):
        local, number = Mortal("local"), argument + 1
        raise KeyError

    try:
        inner(1)
    except KeyError as error:
        print(error.__traceback__.tb_next.tb_frame.f_locals)
    print("handled")
