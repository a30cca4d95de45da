"""Compiled code as frames, the collector, warnings and `inspect` see it."""

import copy
import gc
import inspect
import sys
import warnings
import weakref

from support import Mortal, attempt, each


def case_a_finished_frame_stands_on_its_last_line():
    def leak():
        frames.append(sys._getframe(1))

    def after_pass(flag):
        leak()
        if flag:
            pass
        else:
            flag = 1

    def after_loop(flag):
        leak()
        for flag in range(flag):
            flag += 1

    def after_break(flag):
        leak()
        while True:
            break

    def after_try(flag):
        leak()
        try:
            flag = 1 / flag
        except ZeroDivisionError:
            pass

    def after_expression(flag):
        leak()
        del flag

    frames = []
    for function in (after_pass, after_loop, after_break, after_try, after_expression):
        function(0), function(1)
    print([frame.f_lineno - frame.f_code.co_firstlineno for frame in frames])


def case_a_finalizer_sees_the_line_that_runs():
    class Watcher:
        def __del__(self):
            frame = sys._getframe(1)
            print(frame.f_code.co_name, frame.f_lineno - frame.f_code.co_firstlineno)

    def function():
        held = Watcher()
        held = None
        held = [Watcher()]
        held[0] = 1
        Watcher()
        held = Watcher()
        del held
        for held in [1, Watcher()]:
            held = 2
        try:
            raise KeyError(Watcher())
        except KeyError:
            held = 3
        (
            Watcher(),
            held,
        )[1]
        with memoryview(b"") as held:
            held = Watcher()
        return 1

    function()


def case_what_the_collector_sees():
    def generator(argument):
        for item in [argument]:
            yield item

    target = Mortal("target")
    running = generator(target)
    next(running)
    print(target in gc.get_referents(running), running in gc.get_referrers(target), gc.is_tracked(running))
    reference = weakref.ref(running, lambda _: print("gone"))
    target.cycle = running
    del running, target
    gc.collect()
    print(reference())


def case_methods_of_the_generator_types():
    def generator():
        yield 1

    async def coroutine():
        pass

    async def async_generator():
        yield 1

    for make in (generator, coroutine, async_generator):
        made = make()
        print(sorted(set(dir(made.__class__)) ^ set(dir(type(made)))), type(made), type(made).__module__)
        print([getattr(made, name).__doc__ for name in ("send", "throw", "close", "asend", "athrow", "aclose") if hasattr(made, name)])
        attempt(copy.copy, made)
        attempt(setattr, made, "other", 1)
        attempt(type(made))
        attempt(lambda: next(made))
        attempt(lambda: made.__class__[int])
        if make is coroutine:
            made.close()


def case_warnings_from_operators():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        each(lambda flag: ~flag, [True])
        attempt(lambda: 1 if NotImplemented else 0)
    print([(it.lineno, str(it.message)[:20]) for it in caught])


def case_the_names_that_a_function_uses():
    outer = 1

    def function():
        return outer, len, attempt, missing.attribute, [each for _ in outer]

    print(inspect.getclosurevars(function).nonlocals, function.__code__.co_names)


def case_the_source_of_what_is_defined():
    class Sample:
        def method(self):
            return lambda: 1

    for thing in (Sample.method, Sample().method(), Sample, sys._getframe()):
        attempt(lambda: inspect.getsourcelines(thing)[1])
    print(inspect.getmodule(sys._getframe()) is sys.modules[__name__])


def case_identity_of_constants():
    def function():
        return (1, "a b", 2.5), "name", 1000, b"x", "a b"

    first, second = function(), function()
    print([a is b for a, b in zip(first, second)], first[1] is sys.intern("".join(["na", "me"])))
    print(-0.0, 0.0, (0.0,), (-0.0,), (0,), (False,), -0j, 0j, -(0j))
