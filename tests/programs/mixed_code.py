"""Compiled code among interpreted code, which `exec` supplies."""

import asyncio
import functools
import sys
import threading
import types

from support import attempt, drive

INTERPRETED = """
def call(function, *arguments):
    for _ in range(100):
        result = function(*arguments)
    return result

def use(kind):
    for n in range(100):
        instance = kind(n)
        total = instance.method(1) + instance.double + instance[2] + kind.shared()
    return total

def ping(pong, n):
    return n and pong(n - 1) + 1

def relay(generator):
    return (yield from generator)

def consume(generator):
    return [item for item in generator]

async def wait(awaitable):
    return await awaitable

async def gather(iterable):
    return [item async for item in iterable]
"""
exec(INTERPRETED, space := {})
interpreted = types.SimpleNamespace(**space)


class Point:
    def __init__(self, x):
        self.x = 100 // (x - 200)

    def method(self, y, z=3):
        return self.x + y + z

    @property
    def double(self):
        return self.x * 2

    def __getitem__(self, index):
        return index

    @classmethod
    def shared(cls):
        return 1


def case_specialised_calls_reach_compiled_bodies():
    print(interpreted.use(Point), interpreted.call(lambda a, b=2: a + b, 1))
    attempt(interpreted.call, Point, 200)
    attempt(interpreted.call, Point.method)


def case_recursion_through_both():
    def pong(n):
        return n and interpreted.ping(pong, n - 1) + 1

    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(30_000)
    try:
        print(pong(20_000))
    finally:
        sys.setrecursionlimit(limit)
    try:
        pong(-1)
    except RecursionError:
        print("too deep")


def case_deep_recursion_on_a_small_stack():
    def depth(n):
        return n and depth(n - 1) + 1

    def nested(n):
        if n:
            yield from nested(n - 1)
        yield n

    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(60_000)
    size = threading.stack_size(1 << 20)
    thread = threading.Thread(target=lambda: print(depth(50_000), sum(nested(300))))
    thread.start()
    thread.join()
    threading.stack_size(size)
    sys.setrecursionlimit(limit)


def case_generators_across_the_border():
    def generator():
        try:
            received = yield 1
            yield received
        except KeyError:
            return "caught"

    def relay(inner):
        return (yield from inner)

    for running in (interpreted.relay(generator()), relay(interpreted.relay(generator()))):
        print(next(running), running.send(2))
        attempt(running.throw, KeyError())
    print(interpreted.consume(generator()))


def case_coroutines_across_the_border():
    @types.coroutine
    def pause():
        return (yield "paused")

    async def inner():
        await pause()
        return 1

    async def outer():
        return await interpreted.wait(inner())

    async def count():
        for n in range(3):
            await asyncio.sleep(0)
            yield n

    print(drive(outer()), drive(interpreted.wait(pause())), asyncio.run(interpreted.gather(count())))


def case_code_objects_move_between_functions():
    def compiled(a, b=1):
        return "compiled", a, b

    plain = eval("lambda a, b=2: ('interpreted', a, b)")
    compiled.__code__, plain.__code__ = plain.__code__, compiled.__code__
    print(compiled(0), plain(0), interpreted.call(compiled, 0), interpreted.call(plain, 0))
    plain.__code__ = plain.__code__.replace(co_name="renamed", co_varnames=("x", "y"))
    print(plain(y=1, x=2), functools.partial(plain, 1)())
