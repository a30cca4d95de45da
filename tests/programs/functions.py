"""Definitions, calls, closures and what can be seen of a function."""

import copy
import functools
import inspect
import pickle
import types

from support import Mortal, attempt, each, note

counter = 0


def everything(a, b=2, /, c=3, *d, e, f=6, **g):
    """The text.

    It is indented.
    """
    return a, b, c, d, e, f, g


def case_binding_arguments():
    functions = [
        everything,
        lambda: (),
        lambda a: a,
        lambda a, b, c: (a, b, c),
        lambda a, c=1: (a, c),
        lambda a, /: a,
        lambda *, a, e=1: (a, e),
        lambda *a: a,
        lambda **a: a,
    ]
    calls = [
        lambda f: f(),
        lambda f: f(1),
        lambda f: f(1, 2, 3),
        lambda f: f(1, 2, 3, 4, e=5),
        lambda f: f(a=1),
        lambda f: f(1, a=1, e=2),
        lambda f: f(1, c=2, b=3),
        lambda f: f(1, cc=2),
        lambda f: f(*[1], **{"".join("e"): 2}),
    ]
    each(lambda call, function: call(function), calls, functions)


def case_starred_calls():
    show = lambda *a, **k: (a, k)
    print(show(note(1), *note("ab"), x=note(2), *note([3]), **note({"y": 4}), z=note(5)))
    each(lambda a: show(*a), [1, "ab", None])
    each(lambda a: show(0, *a), [1, "ab"])
    each(lambda a: show(x=1, **a), [1, {"x": 2}, {1: 2}, types.MappingProxyType({"y": 1})])
    each(lambda a: a(), [1, None, int])
    keywords = {"a": 1}
    (lambda **k: k.clear())(**keywords)
    print(keywords)


def case_defaults():
    def function(a=note([]), *, b=note(1)):
        a.append(b)
        return a

    print(function(), function(), function.__defaults__, function.__kwdefaults__)
    function.__defaults__, function.__kwdefaults__ = (["new"],), {"b": 2}
    attempt(function)
    function.__defaults__ = None
    attempt(function)


def case_decorators():
    def tag(name):
        print("made", name)
        return lambda function: print("applied", name) or function

    @tag(1)
    @[tag][0](2)
    def function(a=note("default")):
        pass

    def failing():
        @tag(3)
        @note(None)
        def function():
            pass

    print(function.__code__.co_firstlineno)
    attempt(failing)


def case_closures():
    def outer(argument):
        local = 1

        def middle():
            def inner():
                nonlocal local, argument
                local += 1
                argument += local
                return local, argument

            return inner

        return middle(), lambda: local

    step, read = outer(10)
    print(step(), step(), read(), step.__code__.co_freevars, outer.__code__.co_cellvars, step.__qualname__)
    read.__closure__[0].cell_contents = 50
    print(step())
    del read.__closure__[0].cell_contents
    attempt(read), attempt(step)


def case_empty_cells():
    def early():
        read = lambda: late
        attempt(read)
        print(late)
        late = 1

    def deleted(a):
        def remove():
            nonlocal a
            del a

        remove()
        attempt(remove)
        del a

    attempt(early), attempt(deleted, 1)


def case_globals():
    global counter, made, len
    counter = 1
    counter += 1

    def made():
        return counter, len("ab")

    print(made(), made.__qualname__)
    len = lambda _: "shadowed"
    globals()["counter"] = 7
    print(made())
    del len, counter
    attempt(made)
    counter = 0
    print(made())
    del made

    def remove():
        global made
        del made

    attempt(remove)


def case_introspection():
    code = everything.__code__
    print(type(everything), inspect.signature(everything), repr(everything.__doc__), everything.__module__)
    print(code.co_varnames, code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
    print(everything.__globals__ is globals(), code.co_filename == __file__)
    print(pickle.loads(pickle.dumps(everything)) is everything, copy.deepcopy(everything) is everything)
    print((lambda: 0).__name__, (lambda: "text").__doc__, inspect.getsource(everything).splitlines()[0])


def case_code_can_be_replaced():
    def function(a):
        return "own", a

    for index in range(3):
        print(function(index))
        function.__code__ = [eval("lambda a: ('interpreted', a)"), lambda a: ("compiled", a)][index % 2].__code__
    clone = types.FunctionType((lambda a: (counter, a)).__code__, {"counter": "other"}, "clone", (5,))
    print(clone())


def case_called_from_elsewhere():
    print(sorted("bca", key=lambda c: -ord(c)), functools.reduce(lambda a, b: a * b, range(1, 30)))
    print(functools.partial(everything, 1, e=2)(3), eval("[f(n, e=n) for n in range(100)][-1]", {"f": everything}))

    @functools.cache
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    print(fibonacci(60))


def case_recursion():
    def depth(n):
        return n and 1 + depth(n - 1)

    def forever():
        forever()

    print(depth(900))
    try:
        forever()
    except RecursionError as error:
        print(type(error))


def case_arguments_are_released():
    def function(a, *b, c, **d):
        print("body")

    function(Mortal("a"), c=1)
    function(1, Mortal("b"), c=1)
    attempt(lambda: function(Mortal("refused")))
    attempt(lambda: function(Mortal("first"), 1 / 0))
